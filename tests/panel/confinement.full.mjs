// What a document in the panel can and cannot reach.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, symlinkSync, truncateSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { BLUE, GREEN, Panel, page, RED } from "./panel.mjs";
import { stage } from "./stage.mjs";

const it = stage();
const navigate = (url) => it.gateway.invoke("canvas.navigate", { url });

/** A script that paints the page green if it can read just the first of the addresses. */
const readsOnlyFirst = (...urls) => `<script>
  const reads = ${JSON.stringify(urls)}.map((url) => fetch(url).then((reply) => reply.ok, () => false));
  Promise.all(reads).then(([first, ...others]) => paint(first && !others.includes(true)));
</script>`;

test("a hosted document comes by a fresh scoped URL, and reads only its own folder and the libraries", async () => {
  const { gateway, screen } = it;
  const other = gateway.host("secret");
  gateway.files.set("/api/status", "secret").set("/app/libraries/chart.js", "const library = 1;");
  const reads = readsOnlyFirst("own.txt", other, "/api/status", "/app/libraries/..%2f..%2fapi/status");
  const path = gateway.host(page(BLUE, reads));
  gateway.files.set(path.replace("index.html", "own.txt"), "mine");
  await navigate(path);
  await screen.showsColour(GREEN);
  const scoped = `/__openclaw__/cap/${gateway.capability}`;
  assert.deepEqual(gateway.requests, [scoped + path, scoped + path.replace("index.html", "own.txt")]);
  await navigate(gateway.host(page(BLUE)));
  await screen.showsColour(BLUE);
  assert.notEqual(`/__openclaw__/cap/${gateway.capability}`, scoped);
  await navigate(
    gateway.host(page(BLUE, '<script src="/app/libraries/chart.js"></script><script>paint(library)</script>')),
  );
  await screen.showsColour(GREEN);
});

test("a document has no bridge, and cannot connect, leave, open, download or close", async (t) => {
  const { gateway, screen, panel } = it;
  let connections = 0;
  const outside = createServer((socket) => socket.destroy(void connections++)).listen(0, "127.0.0.1");
  t.after(() => outside.close());
  await once(outside, "listening");
  const url = `http://127.0.0.1:${outside.address().port}/`;
  const attempts = `<link rel="preconnect" href="${url}"><link rel="stylesheet" href="${url}"><img src="${url}" alt="">
    <iframe hidden src="${url}"></iframe><script src="${url}"></script><form action="${url}"></form>
    <a download="saved.txt" href="data:text/plain,saved"></a>
    <script>
      const attempts = [
        () => fetch("${url}"), () => new WebSocket("${url.replace("http", "ws")}"), () => navigator.sendBeacon("${url}"),
        () => open("${url}"), () => alert("hello"), () => document.forms[0].submit(), () => close(),
        () => fetch("pegboard-panel://frame/close"), () => document.querySelector("a").click(),
        ...["${url}", "about:blank", "other.html", "pegboard-panel://frame/close"].map((to) => () => location.assign(to)),
      ];
      onclick = async ({ isTrusted }) => {
        if (!isTrusted) return;
        for (const attempt of attempts) {
          try { await attempt(); } catch {}
          await new Promise((resolve) => setTimeout(resolve, 100));
        }
        paint(!window.ipc && !window.webkit?.messageHandlers && !window.RTCPeerConnection);
      };
    </script>`;
  await navigate(gateway.host(page(BLUE, attempts)));
  await screen.showsColour(BLUE);
  const [window] = screen.windows();
  screen.click(window.x + 200, window.y + 200);
  await screen.showsColour(GREEN);
  assert.equal(connections, 0);
  assert.deepEqual(screen.windows(), [window]);
  assert.ok(!readdirSync(panel.home, { recursive: true }).some((name) => name.includes("saved")));
});

test("openclaw-canvas:// stays inside its session's folder", async () => {
  const { screen, panel } = it;
  const secret = panel.save("other/secret.html", page(RED));
  const escapes = ["link.html", "up/other/secret.html", "..%2fother/secret.html", "%2e%2e/other/secret.html"];
  panel.save("main/a b/own.txt", "mine");
  panel.save("main/index.html", page(BLUE, readsOnlyFirst("a b/own.txt", ...escapes, "//other/secret.html")));
  symlinkSync(secret, join(panel.folder, "canvas/main/link.html"));
  symlinkSync("..", join(panel.folder, "canvas/main/up"));
  await navigate(it.gateway.host(page(BLUE)));
  await screen.showsColour(BLUE);
  await navigate("openclaw-canvas://main");
  await screen.showsColour(GREEN);
  for (const path of [...escapes, "../other/secret.html", "..%5cother/secret.html", "%252e%252e/other", secret]) {
    await assert.rejects(navigate(`openclaw-canvas://main/${path}`), { code: "INVALID_REQUEST" }, path);
  }
  for (const session of ["..", "%2e%2e", "", "main%2f..%2fother"]) {
    await assert.rejects(navigate(`openclaw-canvas://${session}/identity.json`), /session's name/);
  }
  truncateSync(panel.save("main/huge.html", ""), 33 << 20);
  await assert.rejects(navigate("openclaw-canvas://main/huge.html"), /larger than 32 MiB/);
  await screen.showsColour(GREEN);
});

test("other addresses and commands are refused with the reason, and the document stays", async () => {
  const { gateway, screen, panel } = it;
  await navigate(gateway.host(page(BLUE)));
  for (const url of [
    `http://127.0.0.1:${gateway.port}/`,
    `file://${panel.folder}/identity.json`,
    "javascript:1",
    "/",
  ]) {
    await assert.rejects(navigate(url), /shows only a path under/);
  }
  await assert.rejects(navigate("/__openclaw__/canvas/%2e%2e/a2ui/"), /leads out/);
  await assert.rejects(navigate("/__openclaw__/canvas/documents/gone/index.html"), /answered 404/);
  await assert.rejects(navigate(undefined), /say what to show/);
  for (const command of ["canvas.a2ui.push", "canvas.a2ui.reset", "canvas.eval"]) {
    await assert.rejects(gateway.invoke(command, {}), /has no command/);
  }
  await screen.showsColour(BLUE);
});

test("the token of this machine's gateway goes neither to another program on its port nor to a given address", async (t) => {
  const { gateway, screen } = it;
  const panel = new Panel(screen);
  t.after(() => panel.stop());
  panel.save("../../pegboard/token", "of this machine");
  const before = gateway.connects.length;
  await panel.start(["--port", String(gateway.port)]).says(/not Pegboard/);
  await panel.halt();
  await panel.start(["--gateway", gateway.url]).says(/not paired.*PEGBOARD_TOKEN/);
  assert.deepEqual(await panel.exited, [1, null]);
  assert.equal(gateway.connects.length, before);
});
