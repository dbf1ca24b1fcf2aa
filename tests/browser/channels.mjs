// Every way that a document might reach the network, and listeners of the test's own that note any contact.
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:http";
import { listen } from "./stage.mjs";

const script = (code) => `<body><script>${code}</script>`;
const onLoad = (code) => script(`onload = () => setTimeout(() => { ${code} })`);
const nested = (html) => `<iframe srcdoc="${html.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"></iframe>`;
const webrtc = (url) =>
  script(`const peer = new RTCPeerConnection({iceServers: [{urls: "stun:${new URL(url).host}"}]});
    peer.createDataChannel("out");
    peer.setLocalDescription();`);

export const REQUESTS = {
  fetch: (url) => script(`fetch("${url}", {mode: "no-cors"}).catch(() => {})`),
  beacon: (url) => script(`navigator.sendBeacon("${url}", "x")`),
  events: (url) => script(`new EventSource("${url}")`),
  socket: (url) => script(`new WebSocket("${url.replace("http", "ws")}")`),
  worker: (url) => script(`new Worker(URL.createObjectURL(new Blob(['fetch("${url}", {mode: "no-cors"})'])))`),
  script: (url) => `<script async src="${url}"></script>`,
  image: (url) => `<img src="${url}">`,
  media: (url) => `<video src="${url}" preload="auto"></video>`,
  object: (url) => `<object data="${url}"></object>`,
  stylesheet: (url) => `<link rel="stylesheet" href="${url}">`,
  background: (url) => `<p style="background: url(${url})">x</p>`,
  font: (url) => `<style>@font-face { font-family: f; src: url(${url}) }</style><p style="font-family: f">x</p>`,
  prefetch: (url) => `<link rel="prefetch" href="${url}">`,
  preload: (url) => `<link rel="preload" as="fetch" href="${url}">`,
  frame: (url) => `<iframe src="${url}"></iframe>`,
  "nested-image": (url) => nested(`<img src="${url}">`),
  "nested-navigation": (url) => nested(onLoad(`location.href = "${url}"`)),
  form: (url) => `<form method="post" action="${url}"></form>${onLoad("document.forms[0].submit()")}`,
  navigation: (url) => onLoad(`location.href = "${url}"`),
  refresh: (url) => `<meta http-equiv="refresh" content="0; url=${url}">`,
  popup: (url) => onLoad(`open("${url}")`),
};

/** These send packets but no HTTP request. */
export const CONNECTIONS = {
  preconnect: (url) => `<link rel="preconnect" href="${url}">`,
  "late-preconnect": (url) =>
    onLoad(
      `document.head.append(Object.assign(document.createElement("link"), { rel: "preconnect", href: "${url}" }))`,
    ),
  webrtc,
};

export const NESTED_WEBRTC = { "nested-webrtc": (url) => nested(webrtc(url)) };

/** Each channel's page gets a port of its own. `heard` gains "NAME request", "NAME connection" and "NAME packet". */
export async function eavesdrop(t, channels) {
  const heard = new Set();
  const pages = {};
  for (const [name, write] of Object.entries(channels)) {
    const web = createServer((_, response) => {
      heard.add(`${name} request`);
      response.end();
    });
    web.on("connection", () => heard.add(`${name} connection`));
    const port = await listen(t, web);
    const udp = createSocket("udp4", () => heard.add(`${name} packet`));
    await once(udp.bind(port, "127.0.0.1"), "listening");
    t.after(() => udp.close());
    pages[name] = write(`http://127.0.0.1:${port}/`);
  }
  return { heard, pages };
}
