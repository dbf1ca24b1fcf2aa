// A gateway whose browser may reach two sites of the test's own, and agents and people to use it.
import assert from "node:assert/strict";
import { after } from "node:test";
import { serve } from "../stream/support.mjs";
import { Gateway } from "../support/gateway.mjs";
import { until } from "../support/waiting.mjs";

const COOKIE = `<title>Jar</title><p id=jar></p><button onclick="document.cookie = 'who=' + Math.random(); show()">Sign in</button>
  <script>const show = () => jar.textContent = "cookie: " + (document.cookie || "none"); show()</script>`;

/** Call once at the top of a file. `other` is another site, so Chromium gives its frames a process of their own. */
export async function setUp(settings = "") {
  const pages = { "/jar": COOKIE };
  const site = await serve(pages);
  const other = `http://localhost:${site.port}`;
  const gateway = await Gateway.start({
    config: `[browser]\nallow_private = ["${site.origin}", "${other}"]\n${settings}`,
  });
  after(async () => {
    await gateway.stop();
    site.stop();
  });
  const stage = {
    gateway,
    site,
    other,
    /** Serves one more page, and returns its path. */
    page(html) {
      const path = `/${Object.keys(pages).length}`;
      pages[path] = html;
      return path;
    },
    pin(sessionKey, path, { name = "app", ...props } = {}) {
      const content = { kind: "plugin", pluginKind: "browser:dashboard", props: { url: site.origin + path, ...props } };
      return gateway.call("board.widget.put", { sessionKey, name, content, placement: { size: "full" } });
    },
    remove: (sessionKey, name) => gateway.call("board.update", { sessionKey, ops: [{ kind: "widget_remove", name }] }),
    /** A page that keeps a request open for as long as it lives. `has` waits until so many tabs show it. */
    counted() {
      const living = new Set();
      const line = stage.page((_, response) => living.add(response.on("close", () => living.delete(response))));
      const path = stage.page(
        `<input aria-label=Draft><script>onload = () => fetch("${line}?" + Math.random())</script>`,
      );
      return { path, has: (count) => until(() => living.size === count) };
    },
    /** A person with these scopes: their token, and a client. */
    async person(name, ...scopes) {
      const { token } = await gateway.call("tokens.create", { name, scopes });
      return { token, client: await gateway.connect({ token, scopes }) };
    },
    /** The tool, for an administrator unless there is a `token`. It resolves with the text. */
    agent(sessionKey, { token, dashboard = "app" } = {}) {
      const call = async (args) => {
        const { result, error } = await gateway.invoke("browser", { dashboard, ...args }, { sessionKey, token });
        if (error) throw new Error(error.message);
        return result.content;
      };
      const run = async (action, args) => (await call({ action, ...args }))[0].text;
      return {
        call,
        run,
        snapshot: (args) => run("snapshot", args),
        act: (kind, args) => run("act", { kind, ...args }),
        /** Goes to a new page that holds this. */
        async visit(html) {
          const seen = await run("navigate", { targetUrl: site.origin + stage.page(html) });
          return { seen, ref: (name) => refOf(seen, name) };
        },
      };
    },
    /** A new session with a page pinned as `app`. */
    async pinned(path, mode = "full") {
      const sessionKey = await gateway.session(mode);
      await stage.pin(sessionKey, path);
      return { sessionKey, subject: { sessionKey, widget: "app" }, ...stage.agent(sessionKey) };
    },
  };
  return stage;
}

/** The ref on the first line of a snapshot that has this name. */
export function refOf(snapshot, name) {
  const line = snapshot.split("\n").find((line) => line.includes(`${JSON.stringify(name)} [`));
  const ref = /\[((?:f\d+)*e\d+)\]/.exec(line)?.[1];
  assert.ok(ref, `no ref for ${name} in:\n${snapshot}`);
  return ref;
}

/** What stands between the marks for untrusted content, after the URL and title. */
export function contentOf(text) {
  return /<page-(\w+)>.*\nurl: .*\ntitle: .*\n?([\s\S]*)\n<\/page-\1>/.exec(text)[2];
}

/** Has an agent sign in at /jar, and resolves with its cookie. */
export async function signIn(agent) {
  await agent.act("click", { selector: "button" });
  const cookie = await cookieOf(agent);
  assert.match(cookie, /^who=/);
  return cookie;
}

export const cookieOf = async (agent) => /cookie: (.*)/.exec(await agent.run("text"))[1];

export const labels = (viewer) => viewer.state.buttons.map((button) => button.label);
