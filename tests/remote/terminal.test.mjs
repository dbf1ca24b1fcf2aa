// Terminals, on the wire and in the page.
import assert from "node:assert/strict";
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { answerDialog, button, choose } from "../browser/stage.mjs";
import { assertAccessible } from "../support/axe.mjs";
import { blankPage, launch, until } from "../support/browser.mjs";
import { Gateway } from "../support/gateway.mjs";
import { ended, isRunning } from "../support/waiting.mjs";
import { forwarder, linkThrough } from "./doors.mjs";

const size = { rows: 24, cols: 80 };
const env = { SHELL: "/bin/sh", SOME_API_KEY: "a-model-key" };
const JOB = "nohup sleep 600 >/dev/null 2>&1 & echo pids $$ $! end";
const pidsIn = (text) => /pids (\d+) (\d+) end/.exec(text)?.slice(1);

let gateway;
before(async () => {
  gateway = await Gateway.start({ env });
});
after(() => gateway.stop());

const enable = (enabled) => gateway.call("terminals.enable", { enabled });

async function open(client = gateway) {
  const { id } = await client.call("terminals.open", { sessionKey: await gateway.session(), size });
  let from = 0;
  const shell = {
    id,
    call: (action, params) => client.call(`terminals.${action}`, { id, ...params }),
    type: (line) => shell.call("write", { text: `${line}\n` }),
    /** Resolves with the output up to a match, or to the end and its reason. */
    async read(pattern) {
      for (const parts = []; ; ) {
        const { data, next, ending = "" } = await shell.call("read", { from });
        from = next;
        parts.push(Buffer.from(data, "base64"));
        const text = Buffer.concat(parts) + ending;
        if (ending || pattern?.test(text)) return text;
      }
    },
  };
  await shell.type(JOB);
  shell.pids = pidsIn(await shell.read(/pids \d+ \d+ end/));
  assert.ok(shell.pids.every(isRunning));
  return shell;
}

test("terminals are off until an administrator switches them on, which the audits show", async () => {
  const findings = async () => (await gateway.cli(["security", "audit"])).stdout;
  await assert.rejects(open(), /terminals are off/);
  assert.doesNotMatch(await findings(), /terminals are on/);
  await enable(true);
  await (await open()).call("close");
  assert.match(await findings(), /terminals are on/);
  const log = JSON.stringify(await gateway.call("audit.list"));
  for (const action of ["terminal.enabled", "terminal.opened"]) assert.ok(log.includes(action), action);
});

test("config.toml overrules the switch", async (t) => {
  const strict = await Gateway.start({ config: "terminal = false" });
  t.after(() => strict.stop());
  await assert.rejects(strict.call("terminals.enable", { enabled: true }), /config\.toml/);
  await assert.rejects(strict.call("terminals.open", { sessionKey: "main", size }), /terminals are off/);
});

test("a shell starts in the workspace with no secret, follows the size, and tells how it ended", async () => {
  await enable(true);
  const shell = await open();
  await assert.rejects(shell.call("resize", { size: { rows: 0, cols: 80 } }), /from 1 to 1000/);
  await shell.call("resize", { size: { rows: 31, cols: 97 } });
  await shell.type("pwd; env; stty size; printf '%s日本\\n' é; exit 3");
  const output = await shell.read();
  for (const part of [realpathSync(join(gateway.stateDir, "workspaces/main")), "31 97", "é日本", "with code 3"]) {
    assert.ok(output.includes(part), `${part} in ${output}`);
  }
  for (const secret of [gateway.token, env.SOME_API_KEY]) assert.ok(!output.includes(secret));
  await ended(...shell.pids);
});

test("a flood waits for its reader and loses nothing, and only its end is kept", async () => {
  await enable(true);
  const shell = await open();
  await shell.type("seq 100001 200000; touch flooded; exit");
  const peek = () => shell.call("read", { from: 0 });
  await until(async () => (await peek()).next >= 65_536);
  await (await open()).call("close");
  assert.ok((await peek()).next < 100_000);
  assert.equal(existsSync(join(gateway.stateDir, "workspaces/main/flooded")), false);
  assert.equal((await shell.read()).match(/\d{6}\r\n/g).length, 100_000);
  assert.equal(Buffer.from((await peek()).data, "base64").length, 256 * 1024);
});

test("a terminal is its credential's alone, and ends with its processes in every way", async () => {
  await enable(true);
  const { token } = await gateway.call("tokens.create", { name: "other", scopes: ["operator.admin"] });
  const [closed, theirs] = [await open(), await open(await gateway.connect({ token }))];
  await assert.rejects(gateway.call("terminals.read", { id: theirs.id, from: 0 }), /has ended/);
  await closed.call("close");
  await gateway.call("tokens.revoke", { name: "other" });
  await ended(...closed.pids, ...theirs.pids);

  for (const signal of ["SIGTERM", "SIGKILL"]) {
    const { pids } = await open();
    await gateway.restart(signal);
    await ended(...pids);
  }

  const all = await Promise.all(Array.from({ length: 8 }, () => open()));
  await assert.rejects(open(), /8 terminals are open/);
  await enable(false);
  assert.match(await all[0].read(), /switched off/);
  await ended(...all.flatMap(({ pids }) => pids));
});

test("the panel's shell survives rearranging, a lost connection and a reload, and ends with its tab", async (t) => {
  await enable(false);
  const browser = await launch(["--no-proxy-server"]);
  t.after(() => browser.close());
  const [door, page] = [await forwarder(t, gateway), await blankPage(browser)];
  const violations = [];
  page.on("console", (message) => message.text().includes("Content Security") && violations.push(message.text()));
  await page.goto(await linkThrough(door, gateway, await gateway.session()));
  await choose(page, "Add a view", "Terminal");
  await button(page, "Switch on…").click();
  await answerDialog(page, "Switch on");

  const [rows, input] = [page.locator(".xterm-rows"), page.getByRole("textbox", { name: "Terminal input" })];
  const shows = (pattern) => until(async () => pattern.exec(await rows.innerText()));
  const paste = async (line) => {
    await input.evaluate((element, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      element.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    }, line);
    await input.press("Enter");
  };
  await shows(/[$#]/);
  await paste(JOB);
  const pids = pidsIn((await shows(/pids \d+ \d+ end/))[0]);
  await paste(`printf '\\033[38;2;0;0;200m%s\\033[0m\\n' é"😀"`);
  const coloured = rows.getByText("é", { exact: false }).last();
  await until(async () => (await coloured.evaluate((span) => getComputedStyle(span).color)) === "rgb(0, 0, 200)");
  await assertAccessible(page, "Terminal");

  await paste("echo before $(stty size)");
  const [, before] = await shows(/before \d+ (\d+)/);
  await button(page, "Swap Dashboard and Terminal").click();
  await until(async () => {
    await paste("clear; echo after $(stty size) $$");
    return (await shows(new RegExp(`after \\d+ (\\d+) ${pids[0]}`)))[1] !== before;
  });

  const reconnected = page.waitForEvent("websocket");
  door.cut();
  await (await reconnected).waitForEvent("framesent", ({ payload }) => payload.includes("terminals.read"));
  await input.pressSequentially("echo back $$\n");
  await shows(new RegExp(`back ${pids[0]}`));
  await page.reload();
  await shows(new RegExp(`back ${pids[0]}`));

  await button(page, "Swap Terminal and Dashboard").click();
  await page.getByTitle("Close the Terminal tab").click();
  await ended(...pids);
  assert.deepEqual(violations, []);
});
