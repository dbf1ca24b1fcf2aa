// Signing in and out, the welcome, and working through a proxy.
import assert from "node:assert/strict";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { test } from "node:test";
import { blankPage, board, card, inside, openBoard, signInLink, until } from "../support/browser.mjs";
import { Gateway } from "../support/gateway.mjs";
import { answerDialog, button, choose, listen, setStage } from "./stage.mjs";

const stage = setStage();

const tokensOf = async (kind) =>
  (await stage.gateway.call("tokens.list")).tokens.filter((token) => token.kind === kind);
const signInForm = (page) => page.getByLabel("Sign-in link or token");

test("the first sign-in finds a welcome board, and one agent token however often it looks", async () => {
  const page = await openBoard(stage.browser, stage.gateway);
  assert.equal(page.url(), `${stage.gateway.origin}/`);
  await button(inside(page, "sample-revenue"), "Trend").click();
  await card(page, "sample-report").getByRole("img").waitFor();
  await button(inside(page, "talk-back"), "Send a notice").click();
  await inside(page, "talk-back").getByText("Sent.").waitFor();

  const line = async (client, text) => {
    await button(board(page), client).click();
    return board(page).locator("code", { hasText: text }).textContent();
  };
  const { url, headers } = JSON.parse(await line("Cursor", "mcpServers")).mcpServers.pegboard;
  assert.equal(url, `${stage.gateway.origin}/mcp?session=agent:main:main`);
  const token = headers.Authorization.slice("Bearer ".length);
  assert.equal((await stage.gateway.invoke("dashboard", { action: "read" }, { token })).status, 200);

  // The link is spent, and the browser is signed in already.
  await page.goto("about:blank");
  await page.goto(await signInLink(stage.gateway));
  assert.ok((await line("Codex", "codex mcp add")).includes(token));
  assert.ok((await line("VS Code", "code --add-mcp")).includes(token));
  assert.equal((await tokensOf("browser")).length, 1);
  const [agent, ...others] = await tokensOf("agent");
  assert.deepEqual(others, []);

  await page.getByRole("link", { name: "People" }).click();
  await button(page, `Revoke ${agent.name}`).click();
  await answerDialog(page, "Revoke");
  assert.equal((await stage.gateway.invoke("dashboard", { action: "read" }, { token })).status, 401);
  await page.goBack();
  assert.ok(!(await line("Cursor", "mcpServers")).includes(token));
});

test("the welcome leaves a main board that is in use alone", async (t) => {
  const gateway = await Gateway.start();
  t.after(() => gateway.stop());
  const main = { sessionKey: "agent:main:main" };
  await gateway.call("board.widget.put", { ...main, name: "mine", content: { kind: "html", html: "Mine" } });
  const page = await openBoard(stage.browser, gateway);
  const welcome = page.getByRole("link", { name: "Welcome" });
  await welcome.waitFor();
  await inside(page, "mine").getByText("Mine").waitFor();
  await welcome.click();
  await card(page, "talk-back").waitFor();
  assert.equal((await gateway.call("board.get", main)).widgets.length, 1);
});

test("a pasted link works once, a pasted token works, and signing out revokes", async () => {
  const page = await blankPage(stage.browser);
  const paste = async (text) => {
    await signInForm(page).fill(text);
    await button(page, "Sign in").click();
  };
  await page.goto(`${stage.gateway.origin}/settings`);
  await paste("not-a-token");
  await page.getByText("does not accept that token").waitFor();

  const link = await signInLink(stage.gateway);
  const before = await tokensOf("browser");
  await paste(` ${link} `);
  await button(page, "Sign out").click();
  await signInForm(page).waitFor();
  assert.deepEqual(await tokensOf("browser"), before);
  await paste(link);
  await page.getByText("Could not sign in").waitFor();

  const { token } = await stage.gateway.call("tokens.create", { name: "reader", scopes: ["operator.read"] });
  await paste(token);
  await page.getByRole("link", { name: "Main" }).click();
  await board(page).waitFor();
  await stage.gateway.call("tokens.revoke", { name: "reader" });
  await signInForm(page).waitFor();
});

test("tickets are renewed before they run out, with no reload", async () => {
  const { key, saved } = await stage.show({ notes: `<input aria-label="Notes">` });
  const page = await blankPage(stage.browser);
  let reads = 0;
  page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => (reads += payload.includes("board.get"))));
  await page.clock.install();
  await page.goto(await signInLink(stage.gateway, key));
  await inside(page, "notes").getByLabel("Notes").fill("kept");
  const before = reads;
  await page.clock.fastForward((await saved("notes")).viewTicketTtlMs * 0.75);
  await until(() => reads > before);
  assert.equal(await inside(page, "notes").getByLabel("Notes").inputValue(), "kept");
});

/** A reverse proxy under another name and port, which passes on the Host that it was asked for. */
function proxyTo(port, forwards) {
  const proxy = createServer((incoming, response) => {
    if (!forwards(incoming.url)) return response.writeHead(404).end("Not found");
    const { url: path, method, headers } = incoming;
    const relay = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    incoming.pipe(request({ host: "127.0.0.1", port, path, method, headers }, relay));
  });
  return proxy.on("upgrade", ({ url, headers }, socket) => {
    const upstream = connect(port, "127.0.0.1");
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${url} HTTP/1.1\r\n${lines.join("")}\r\n`);
    for (const end of [socket, upstream]) end.on("error", () => {});
    socket.pipe(upstream).pipe(socket);
  });
}

test("widgets work through one proxied port, or name the route that is missing", async (t) => {
  const { key } = await stage.show({
    hello: `<body><script>openclaw.state.emit(1).then(() => document.body.append(openclaw.host.controlUiBaseUrl))</script>`,
  });
  let blocked = "/__openclaw__/";
  const origin = `http://boards.test:${await listen(
    t,
    proxyTo(stage.gateway.port, (path) => !path.startsWith(blocked)),
  )}`;
  const page = await blankPage(stage.browser);
  await page.goto((await signInLink(stage.gateway, key)).replace(stage.gateway.origin, origin));
  await card(page, "hello").getByText("must forward /__openclaw__/board/").waitFor();
  blocked = "nothing";
  await choose(page, "Options for hello", "Reload");
  await inside(page, "hello").getByText(origin).waitFor();
});

test("a page that is signed in already voids a link's code", async () => {
  const page = await openBoard(stage.browser, stage.gateway);
  await page.getByRole("link", { name: "Settings" }).waitFor();
  await page.goto("about:blank");
  const isVoided = new Promise((resolve) =>
    page.on("websocket", (socket) => {
      let id;
      socket.on("framesent", ({ payload }) => {
        if (payload.includes("auth.link.void")) id = JSON.parse(payload).id;
      });
      socket.on("framereceived", ({ payload }) => id && JSON.parse(payload).id === id && resolve());
    }),
  );
  const link = await signInLink(stage.gateway);
  await page.goto(link);
  await isVoided;
  const body = JSON.stringify({ code: link.split("#code=")[1] });
  assert.equal((await stage.gateway.fetch("/auth/sign-in", { method: "POST", body })).status, 401);
});
