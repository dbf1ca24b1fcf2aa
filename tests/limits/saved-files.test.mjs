// Files as people save them give the same result as clean ones, or a message that names the cause.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { text, v09 } from "../bundled/a2ui.mjs";
import { gistsOf, keyAt, scratch } from "../openclaw/support.mjs";
import { selfSigned } from "../support/certificate.mjs";
import { html, put } from "../support/content.mjs";
import { Conversation } from "../support/conversation.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { chain, jsonl, SESSIONS, user, writeFiles } from "../support/openclaw-state.mjs";

const WORDS = "Café crème";
const resaved = (clean) => `\ufeff\r\n${clean.replaceAll("\n", "\r\n\r\n")}\r\n`;
const UNREADABLE = [(clean) => Buffer.from(`\ufeff${clean}`, "utf16le"), (clean) => Buffer.from(clean, "latin1")];
const EMPTY_COMPONENT = Buffer.from("\0asm\r\0\x01\0", "latin1");
const MANIFEST = `id = "menu"\nname = "${WORDS}"\nversion = "1.0.0"\napi = "*"\n`;

let gateway;
before(async () => {
  gateway = await Gateway.start();
});
after(() => gateway.stop());

async function prints(args, options) {
  const { code, stdout, stderr } = await gateway.cli(args, options);
  if (code !== 0) throw new Error(stderr);
  return stdout;
}

/** The words of a board's file, after a command has put something on a new board. */
async function onBoard(...args) {
  const sessionKey = await gateway.session();
  await prints([...args, "--session", sessionKey]);
  const { widgets } = await gateway.call("board.export", { sessionKey });
  return JSON.stringify(widgets).replace(/(\\[rn])+/g, "");
}

/** What a gateway that starts in this folder says about it. It has the operator's token unless the folder holds one. */
async function served(stateDir, token) {
  const own = new Gateway();
  rmSync(own.stateDir, { recursive: true });
  Object.assign(own, { stateDir }, token && { token, extraEnv: { PEGBOARD_TOKEN: "" } });
  try {
    await own.serve();
    const { stdout } = await own.cli(["call", "mcp.servers.list"], { env: own.extraEnv });
    return JSON.stringify([JSON.parse(stdout), /listening on https?/.exec(own.output)]);
  } finally {
    await own.halt();
  }
}

let imports = 0;
async function imported(folder) {
  const name = `saved-${++imports}`;
  const { problems } = JSON.parse(await prints(["import", "openclaw", folder, "--json", "--name", name]));
  if (problems.length > 0) throw new Error(problems.join("\n"));
  const { sessions } = await gateway.call("sessions.list");
  const titles = sessions.filter(({ key }) => key === keyAt(name)).map(({ displayName }) => displayName);
  return JSON.stringify([titles, await gistsOf(gateway, keyAt(name))]);
}

const { key, cert } = selfSigned();
const index = JSON.stringify({ "agent:main:main": { sessionId: "s", label: WORDS, updatedAt: 1 } }, null, 2);
const transcript = jsonl(chain([user(WORDS), user("More")]));
const widget = { name: "w", tabId: "t", sizeW: 6, sizeH: 2, content: html(WORDS) };
const board = { format: "pegboard-board", version: 1, tabs: [{ tabId: "t", title: "T" }], widgets: [widget] };
const report = { blocks: [{ type: "text", text: WORDS }] };
const putAs = (kind) => (_, file) => onBoard("widget", "put", file, "--kind", kind);

/** The file's name, its clean text, what reads it and tells the result, and the files beside it. */
const FILES = [
  ["config.toml", `[mcp.servers.menu]\ncommand = "${WORDS}"\n`, (folder) => served(folder)],
  ["token", `${WORDS}\n`, (folder) => served(folder, WORDS)],
  ["privkey.pem", `# ${WORDS}\n${key}`, (folder) => served(folder), { "fullchain.pem": cert }],
  [
    "plugin.toml",
    MANIFEST,
    async (path) => (await gateway.call("plugins.inspect", { source: { from: "path", path } })).name,
    { "plugin.wasm": EMPTY_COMPONENT },
  ],
  [
    "plugin.toml",
    MANIFEST,
    async (folder) => {
      const path = join(folder, "à emporter.tar.gz");
      await prints(["plugin", "pack", folder, "--out", path]);
      return (await gateway.call("plugins.inspect", { source: { from: "path", path } })).name;
    },
    { "plugin.wasm": EMPTY_COMPONENT, "assets/plat du jour é.txt": "" },
  ],
  ["menu.html", `<h1>${WORDS}</h1>\n<script>\nlet a = 1;\n</script>\n`, putAs("html")],
  ["menu.jsonl", v09([text("root", WORDS)]), putAs("a2ui")],
  ["report.json", JSON.stringify(report, null, 2), putAs("report")],
  ["board.json", JSON.stringify(board, null, 2), (_, file) => onBoard("board", "import", file)],
  [`${SESSIONS}/sessions.json`, index, imported, { [`${SESSIONS}/s.jsonl`]: transcript }],
  [`${SESSIONS}/s.jsonl`, transcript, imported, { [`${SESSIONS}/sessions.json`]: index }],
];

for (const [name, clean, read, beside] of FILES) {
  test(`${name} reads the same with a mark, CRLF and blank lines, and another encoding is named`, async (t) => {
    const save = (content) => {
      const folder = scratch(t, { ...beside, [name]: content });
      return { outcome: read(folder, join(folder, name)), now: () => readFileSync(join(folder, name)) };
    };
    const expected = await save(clean).outcome;
    assert.match(expected, /Café crème|listening on/);
    assert.equal(await save(resaved(clean)).outcome, expected);
    for (const content of UNREADABLE.map((encode) => encode(clean))) {
      const { outcome, now } = save(content);
      await assert.rejects(outcome, new RegExp(`${name}(:\\d+)?: it is not UTF-8 text`));
      assert.deepEqual(now(), content);
    }
  });
}

test("OpenClaw's own settings in another encoding are named, not passed over", async (t) => {
  for (const name of ["openclaw.json", ".env"]) {
    const folder = scratch(t, { [name]: UNREADABLE[0]("{}") });
    await assert.rejects(prints(["attach", "--from", folder]), new RegExp(`${name}: it is not UTF-8 text`));
  }
});

test("a file's mark does not reach a widget or spoil a body when a program sends it on", async () => {
  const sessionKey = await gateway.session();
  await put(gateway, sessionKey, "w", html(`\ufeff${WORDS}`));
  assert.equal((await gateway.call("board.export", { sessionKey })).widgets[0].content.html, WORDS);
  const body = resaved(JSON.stringify({ tool: "dashboard", args: { action: "read" }, sessionKey }, null, 2));
  const headers = { authorization: `Bearer ${gateway.token}` };
  assert.equal((await gateway.fetch("/tools/invoke", { method: "POST", headers, body })).status, 200);
});

test("a state folder, a workspace and a backup may have spaces and accents in their paths", async (t) => {
  const model = await Model.start();
  const [own, workspace] = [new Gateway(), scratch(t, { "liste d’été.txt": WORDS })];
  rmSync(own.stateDir, { recursive: true });
  own.stateDir = join(scratch(t), "état 100% #1?");
  writeFiles(own.stateDir, { "config.toml": `${model.config}workspace = ${JSON.stringify(workspace)}\n` });
  await own.serve();
  t.after(() => Promise.all([own.halt(), model.stop()]));

  const chat = await Conversation.start(own, "full");
  const tools = [
    { name: "read", args: { path: "liste d’été.txt" } },
    { name: "exec", args: { command: "cat liste*" } },
  ];
  model.script({ tools }, "Done.");
  await chat.ask("Read it");
  const results = (await chat.lines()).filter((line) => line.startsWith("toolResult"));
  assert.deepEqual(
    results.map((line) => line.includes(WORDS)),
    [true, true],
  );

  const [backup, restored] = [join(workspace, "copie de sûreté.tar.gz"), join(scratch(t), "état rétabli")];
  for (const args of [
    ["backup", backup],
    ["restore", backup, "--state-dir", restored],
  ]) {
    const { code, stderr } = await own.cli(args);
    assert.equal(code, 0, stderr);
  }
  await own.halt();
  own.stateDir = restored;
  await own.serve();
  assert.equal((await chat.lines()).at(-1), "assistant: Done.");
});
