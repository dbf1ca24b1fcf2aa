// The features of plugins, nodes and the gateway itself. See doors.bench.mjs for a feature's fields.
import { join } from "node:path";
import { build, folder, temporaryFolder } from "../../plugins/support.mjs";
import { html, put } from "../../support/content.mjs";
import { KB, table } from "../documents.mjs";

const component = await build("puppet");
let version = 0;

function installing({ size }) {
  const assets = Array.from({ length: size.assets }, (_, n) => [`assets/page-${n}.html`, table(12 * KB)]);
  let path;
  return {
    expect: "puppet",
    before() {
      path = folder(component, "puppet", { version: `1.0.${++version}`, files: Object.fromEntries(assets) });
    },
    cli: () => [["plugin", "install", path, "--yes"]],
  };
}

function switching({ gateway }) {
  return {
    expect: "website",
    before: () => gateway.call("plugins.setEnabled", { pluginId: "website", enabled: false }),
    rpc: () => ["plugins.setEnabled", { pluginId: "website", enabled: true }],
    cli: () => [["plugin", "enable", "website"]],
  };
}

async function taskTicket({ gateway, tasks }) {
  await put(gateway, tasks, "w", html("<p>Tasks</p>"), {
    declared: { tools: ["taskboard.cards", "taskboard.update"] },
  });
  return (await gateway.widget(tasks, "w")).viewTicket;
}

async function readingCards(stage) {
  const ticket = await taskTicket(stage);
  return {
    sessionKey: stage.tasks,
    expect: "Card 1",
    rpc: () => ["board.data.read", { ticket, bindingId: "taskboard.cards" }],
    tool: () => ["taskboard_list", {}],
  };
}

async function changingCard(stage) {
  const ticket = await taskTicket(stage);
  const card = () => ({ id: 1, note: crypto.randomUUID() });
  return {
    sessionKey: stage.tasks,
    expect: "",
    rpc: () => ["board.action", { ticket, action: "taskboard.update", params: { card: card() } }],
    tool: () => ["taskboard_update", { cards: [card()] }],
  };
}

function invokingNode({ nodes: [{ id: nodeId }], size }) {
  const params = () => ({ url: "https://example.com/", note: table(size.bytes) });
  return {
    expect: "example.com",
    rpc: () => [
      "node.invoke",
      { nodeId, command: "canvas.navigate", params: params(), idempotencyKey: crypto.randomUUID() },
    ],
  };
}

function backingUp() {
  const file = () => join(temporaryFolder(), "state.tar.gz");
  return {
    expect: ".tar.gz",
    cli: () => [["backup", file()]],
    peerCli: () => ["backup", "create", "--output", file()],
  };
}

export const GATEWAY_FEATURES = [
  [
    "Status",
    "sessions",
    "both",
    () => ({ expect: "ession", rpc: () => ["status"], http: () => ["/api/status"], cli: () => [["status"]] }),
  ],
  [
    "List the tools",
    null,
    "both",
    ({ tasks }) => ({ sessionKey: tasks, expect: "dashboard", rpc: () => ["tools.catalog"], tool: () => [] }),
  ],
  [
    "List plugins",
    null,
    "both",
    () => ({
      expect: "canvas",
      rpc: () => ["plugins.list"],
      cli: () => [["plugin", "list"]],
      peerCli: () => ["plugins", "list", "--json"],
    }),
  ],
  ["Switch a plugin on", "sessions", "ours", switching],
  ["Update a plugin", "assets", "ours", installing],
  ["A plugin's feed or tool", "cards", "ours", readingCards],
  ["A plugin's action or tool", "cards", "ours", changingCard],
  [
    "An MCP server's tool",
    "bytes",
    "ours",
    ({ tasks, size }) => ({
      sessionKey: tasks,
      expect: "shown",
      tool: () => ["probe__show", { table: table(size.bytes) }],
    }),
  ],
  [
    "List nodes",
    "nodes",
    "both",
    () => ({ expect: "Desk", rpc: () => ["node.list"], cli: () => [["nodes"]], peerCli: () => ["nodes", "status"] }),
  ],
  ["A node's command", "bytes", "both", invokingNode],
  [
    "The audit log",
    "page",
    "ours",
    ({ size }) => ({
      expect: "script-",
      rpc: () => ["audit.list", { search: "token", limit: size.page }],
      cli: () => [["audit", "--search", "token", "--limit", String(size.page)]],
    }),
  ],
  ["Backup", "messages", "both", backingUp],
];
