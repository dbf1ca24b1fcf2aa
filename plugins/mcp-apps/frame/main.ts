// Hosts an MCP app in a frame of its own. That has another opaque origin, so it never gets the bridge.
import "./frame.css";
import { limitHeight } from "./height";
import { bytesOf } from "./outward";
import { listen, page } from "./page";
import { type News, prelude, type Start } from "./prelude";
import { STORAGE_BYTES, savedItems, saveItems } from "./saved";
import { Session } from "./session";
import type { Launch } from "./types";

const data = document.getElementById("launch") as HTMLElement;
const launch: Launch = JSON.parse(data.textContent);
data.remove();

const frame = document.createElement("iframe");
frame.title = launch.run.definition.title ?? launch.run.definition.name;
frame.sandbox.add("allow-scripts", "allow-forms");
const session = new Session(frame, launch, { isFullscreen: false });
const secret = crypto.getRandomValues(new Uint32Array(4)).join();
/** False once the frame holds another document, which must not inherit the grant. */
let isHome = false;

async function start() {
  const packed = new Blob([bytesOf(launch.run.$packed)]).stream();
  const html = await new Response(packed.pipeThrough(new DecompressionStream("deflate-raw"))).text();
  const given: Start = { secret, items: savedItems(), quota: STORAGE_BYTES };
  frame.srcdoc = `<script>(${prelude})(${JSON.stringify(given).replaceAll("<", "\\u003c")})</script>${html}`;
  document.body.append(frame);
}

function hear(news: News) {
  if (news.type === "store") saveItems(news.items);
  else if (news.type === "open") page.open(news.url);
  else if (news.type === "save") page.save(news.name, news.file);
  else isHome = news.type === "arrived";
}

addEventListener("message", ({ source, data }) => {
  // A document that is leaving may no longer be named as the source.
  if (data?.secret === secret) hear(data.news);
  else if (isHome && source === frame.contentWindow && data?.jsonrpc === "2.0") session.peer.hear(data);
});
addEventListener("themechange", () => session.update());
addEventListener("resize", () => session.update());

let hasStarted = false;
limitHeight(undefined);
listen({
  onRoom(room) {
    session.room = room;
    limitHeight(room.maxHeight);
    session.update();
    if (!hasStarted) start();
    hasStarted = true;
  },
  onClosing: () => session.end(),
});
