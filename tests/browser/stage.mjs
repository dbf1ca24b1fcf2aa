// What the browser tests of one file share: a gateway, a browser, and short ways to put widgets and look at them.
import { once } from "node:events";
import { after, before } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { card, launch, openBoard } from "../support/browser.mjs";
import { Gateway } from "../support/gateway.mjs";

/** Names under `.test` lead to this machine, and no other name leads anywhere. */
export const LOCAL_NAMES = [
  "--no-proxy-server",
  "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** Call once at the top of a file. */
export function setStage() {
  const stage = {
    /** A new session with these HTML widgets (`{name: html}` or `{name: put parameters}`), open in the only page. */
    async show(widgets = {}, { mode, ...options } = {}) {
      await Promise.all(stage.browser.contexts().map((context) => context.close()));
      const key = await stage.gateway.session(mode);
      const put = (name, widget) => {
        const { html, ...rest } = typeof widget === "string" ? { html: widget } : widget;
        const content = { kind: "html", html };
        return stage.gateway.call("board.widget.put", { sessionKey: key, name, content, ...rest });
      };
      for (const [name, widget] of Object.entries(widgets)) await put(name, widget);
      return {
        key,
        put,
        page: await openBoard(stage.browser, stage.gateway, key, { ignoreHTTPSErrors: true, ...options }),
        update: (...ops) => stage.gateway.call("board.update", { sessionKey: key, ops }),
        saved: (name) => stage.gateway.widget(key, name),
        notices: async () => (await stage.gateway.call("sessions.notices", { key })).notices,
      };
    },
  };
  before(async () => {
    stage.browser = await launch(LOCAL_NAMES);
    stage.gateway = await Gateway.start();
  });
  after(() => Promise.all([stage.browser?.close(), stage.gateway?.stop()]));
  return stage;
}

export const pluginWidget = (pluginKind, props) => ({ content: { kind: "plugin", pluginKind, props } });
export const report = (...blocks) => pluginWidget("session:report", { blocks });
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });

export async function choose(page, menu, item) {
  await button(page, menu).click();
  await page.getByRole("menu").getByText(item, { exact: true }).click();
}

/** Presses a button of the open dialog, and waits for the dialog to go. */
export async function answerDialog(page, name) {
  await button(page.getByRole("dialog"), name).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

export const boxOf = (page, name) => card(page, name).boundingBox();

/** Listens on a free loopback port until the test ends. Resolves with the port. */
export async function listen(t, server) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket));
  t.after(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

export { selfSigned } from "../support/certificate.mjs";

/** The official MCP client, connected until the test ends. */
export async function connectAgent(t, url, token) {
  const client = new Client({ name: "browser-test", version: "1.0.0" });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  t.after(() => client.close());
  return client;
}
