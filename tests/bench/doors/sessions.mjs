// The features of sessions and their agents. See doors.bench.mjs for a feature's fields.
import { put } from "../../support/content.mjs";
import { http } from "./doors.mjs";

function listing({ size, chat }) {
  const limit = size.sessions;
  return {
    sessionKey: chat,
    expect: "agent:main:",
    rpc: () => ["sessions.list", { limit }],
    tool: () => ["sessions", { action: "list" }],
    lacksPeerTool: true,
    http: () => [`/api/sessions?limit=${limit}`],
    cli: () => [["sessions", "--limit", String(limit)]],
    peerCli: () => ["sessions", "--json", "--limit", String(limit)],
  };
}

function renaming({ chat: key }) {
  const label = () => `Renamed ${crypto.randomUUID()}`;
  return {
    sessionKey: key,
    expect: key,
    rpc: () => ["sessions.patch", { key, label: label() }],
    tool: () => ["sessions", { action: "patch", label: label() }],
  };
}

function deleting(stage) {
  let key;
  return {
    expect: "deleted",
    async before() {
      key = await stage.session();
      await put(stage.gateway, key, "w");
    },
    rpc: () => ["sessions.delete", { key }],
    http: () => [`/api/session/${key}/delete`, {}],
  };
}

function events({ history: sessionKey, size }, search) {
  const limit = search ? 100 : size.page;
  const query = new URLSearchParams({ limit, ...(search && { search }) });
  const flags = [...query].flatMap(([name, value]) => [`--${name}`, value]);
  return {
    expect: "exec",
    rpc: () => ["events.list", { sessionKey, limit, search }],
    http: () => [`/api/events/${sessionKey}?${query}`],
    cli: () => [["events", "--session", sessionKey, ...flags]],
  };
}

async function deciding(stage) {
  const sessionKey = await stage.session();
  let [id, port] = [undefined, 1024];
  return {
    expect: "",
    async before() {
      await put(stage.gateway, sessionKey, "w", undefined, {
        declared: { netOrigins: [`https://api.test:${port++}`] },
      });
      ({ id } = (await stage.call("inbox.list")).items.find((item) => item.sessionKey === sessionKey));
    },
    rpc: () => ["inbox.decide", { id, decision: "granted" }],
    cli: () => [["approvals", "allow", id]],
  };
}

function downloading({ gateway }) {
  let path;
  return {
    expect: "Revenue",
    async before() {
      path = new URL(JSON.parse(await http(gateway, "/api/files/share", { path: "figures.md" })).url).pathname;
    },
    http: () => [path],
  };
}

const asking = (expect, method, params, more) => () => ({ expect, rpc: () => [method, params], ...more });
const reading = (expect, path) => (stage) => asking(expect, "files.read", { sessionKey: stage.chat, path })();

export const SESSION_FEATURES = [
  ["List sessions", "sessions", "both", listing],
  ["Rename a session", "sessions", "both", renaming],
  ["Delete a session", "sessions", "both", deleting],
  ["Chat history", "turns", "both", ({ chat }) => asking("north", "chat.history", { sessionKey: chat })()],
  [
    "A page of a long chat",
    "page",
    "ours",
    ({ history: sessionKey, size }) => asking("exec", "chat.history", { sessionKey, limit: size.page })(),
  ],
  ["A page of events", "page", "ours", (stage) => events(stage)],
  ["Search events", "messages", "ours", (stage) => events(stage, "exec")],
  ["Agents' cards", "sessions", "ours", asking("Region", "agents.cards")],
  ["Read a file", "fileBytes", "ours", reading("Revenue", "figures.md")],
  ["Read a folder", "files", "ours", reading("note-2.md", "notes")],
  ["Download a shared file", "fileBytes", "ours", downloading],
  ["The inbox", "requests", "ours", asking("asks-0", "inbox.list", {}, { cli: () => [["approvals"]] })],
  ["Allow a request", "requests", "ours", deciding],
  ["List schedules", "jobs", "both", asking("Job ", "cron.list", { limit: 200 }, { peerCli: () => ["cron", "list"] })],
  [
    "Change a schedule",
    "jobs",
    "both",
    ({ jobId: id }) => ({
      expect: id,
      rpc: () => ["cron.update", { id, patch: { description: crypto.randomUUID() } }],
    }),
  ],
  ["Usage by day", "sessions", "both", asking("totalTokens", "usage.cost")],
  ["Usage by session", "sessions", "both", asking("totalTokens", "sessions.usage")],
  [
    "Create a session",
    "sessions",
    "both",
    () => ({ expect: "agent:main:", rpc: () => ["sessions.create", { key: `agent:main:${crypto.randomUUID()}` }] }),
  ],
];
