// A gateway with the pilot, a plugin that lends its browser to a test, and pages for it to open.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { altered, build, installAs } from "../plugins/support.mjs";
import { Gateway } from "../support/gateway.mjs";

let component;

/** A loopback server of `pages`, by path. It keeps the paths that it was asked for. */
export async function serve(pages = {}) {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    const page = pages[request.url.split("?")[0]] ?? "";
    response.setHeader("content-type", "text/html; charset=utf-8");
    if (page instanceof Function) page(request, response);
    else response.end(`<!doctype html>${page}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return { server, port, asked, origin: `http://127.0.0.1:${port}`, stop: () => server.close().closeAllConnections() };
}

/** `browser` is config.toml from the `[browser]` heading on. */
export async function startWithPilot(browser, env) {
  component ??= await build("pilot");
  const gateway = await Gateway.start({ config: `[browser]\n${browser}\n`, env });
  return { gateway, pilot: await addPilot(gateway, "pilot") };
}

export async function addPilot(gateway, id, asks = "browser = true\nscratch = true") {
  // No two plugins may offer the same tool.
  const own = id === "pilot" ? component : altered(component, "parrot", id.padEnd(6, "_"));
  const plugin = await installAs(gateway, own, id, { asks });
  const call = (method, params) => gateway.call(`${id}.${method}`, params);
  const send = (tab, method, params = {}, rest = {}) => call("send", { tab, method, params, ...rest });
  return {
    ...plugin,
    /** Its tool, which answers with its argument `answer`. */
    tool: "parrot",
    open: (tab, url, profile) => call("open", { tab, url, profile }),
    close: (tab) => call("close", { tab }),
    tabs: () => call("tabs", {}),
    tab: async (name) => (await call("tabs", {})).find((tab) => tab.name === name),
    events: (tab, after, method) => call("events", { tab, after, method }),
    send,
    async evaluate(tab, expression, session) {
      const params = { expression, awaitPromise: true, returnByValue: true };
      return (await send(tab, "Runtime.evaluate", params, { session })).result?.value;
    },
    /** Resolves with what `stream.open` takes. The widget's tab has its name. */
    async pin(widget, url) {
      const sessionKey = await gateway.session();
      const content = { kind: "plugin", pluginKind: `${id}:screen`, props: { url } };
      await gateway.call("board.widget.put", { sessionKey, name: widget, content, placement: { size: "full" } });
      return { sessionKey, widget };
    },
  };
}

/** The live processes of this gateway's browsers, as `{pid, command}`. The main one has no `--type`. */
export function browsersOf(gateway) {
  const lines = execFileSync("ps", ["-Aww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
  const own = lines.filter((line) => line.includes(`--user-data-dir=${gateway.stateDir}`));
  return own.map((line) => ({ pid: Number.parseInt(line, 10), command: line }));
}

export const mainBrowserOf = (gateway) => browsersOf(gateway).find(({ command }) => !command.includes("--type="));
