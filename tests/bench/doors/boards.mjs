// The features of a board. See doors.bench.mjs for a feature's fields.
import { html, put, website } from "../../support/content.mjs";
import { ledger, scripted, surface, table } from "../documents.mjs";

const dashboard = (action, args) => ["dashboard", { action, ...args }];

/** `as` gives a content's arguments to `show_widget`, and its kind and text on the command line. */
async function putting(stage, content, as) {
  const sessionKey = await stage.session({ permissionMode: "full" });
  return {
    sessionKey,
    expect: "figures",
    rpc: () => ["board.widget.put", { sessionKey, name: "figures", content: content() }],
    tool() {
      const made = content();
      if (made.props)
        return dashboard("widget_put", { name: "figures", pluginKind: made.pluginKind, props: made.props });
      return ["show_widget", { title: "Figures", name: "figures", kind: as, widget_code: made.html ?? made.source }];
    },
    lacksPeerTool: !content().props,
    cli() {
      const made = content();
      const input = made.html ?? made.source ?? JSON.stringify(made.props);
      return [["widget", "put", "--session", sessionKey, "--name", "figures", "--kind", as], input];
    },
  };
}

/** The last widget goes to the front. */
function moves({ size }) {
  let count = 0;
  return () => ({ name: `w${size.widgets - 1 - (count++ % size.widgets)}`, position: 0 });
}

async function framing(stage) {
  const sessionKey = await stage.session();
  let path;
  async function putAnew() {
    await put(stage.gateway, sessionKey, "w", html(scripted(stage.size.bytes)));
    path = (await stage.gateway.widget(sessionKey, "w")).frameUrl;
  }
  await putAnew();
  return { putAnew, expect: "<output>", http: () => [path], hasPeerHttp: true };
}

export const BOARD_FEATURES = [
  ["Put HTML", "bytes", "both", (stage) => putting(stage, () => html(table(stage.size.bytes)), "html")],
  ["Put HTML with a script", "bytes", "both", (s) => putting(s, () => html(scripted(s.size.bytes)), "html")],
  ["Put a report", "rows", "both", (stage) => putting(stage, () => ledger(stage.size.rows), "report")],
  ["Put A2UI", "lines", "both", (stage) => putting(stage, () => surface(stage.size.lines), "a2ui")],
  [
    "Put a website",
    null,
    "both",
    (stage) => putting(stage, () => website(`https://example.com/${crypto.randomUUID()}`), "session:website"),
  ],
  [
    "Read a board",
    "widgets",
    "both",
    ({ full: sessionKey }) => ({
      sessionKey,
      expect: "w1",
      rpc: () => ["board.get", { sessionKey }],
      tool: () => dashboard("read"),
      cli: () => [["widget", "list", "--session", sessionKey]],
      peerCli: () => ["gateway", "call", "board.get", "--params", JSON.stringify({ sessionKey })],
    }),
  ],
  ["Fetch a frame", "bytes", "both", framing],
  [
    "Fetch a frame just put",
    "bytes",
    "both",
    async (stage) => {
      const frame = await framing(stage);
      return { ...frame, before: frame.putAnew };
    },
  ],
  [
    "Move a widget",
    "widgets",
    "both",
    (stage) => {
      const [sessionKey, next] = [stage.full, moves(stage)];
      return {
        sessionKey,
        expect: "w1",
        rpc: () => ["board.update", { sessionKey, ops: [{ kind: "widget_move", ...next() }] }],
        tool: () => dashboard("widget_move", next()),
      };
    },
  ],
  [
    "Undo",
    "widgets",
    "ours",
    ({ gateway, full: sessionKey, size }) => {
      let revision;
      return {
        sessionKey,
        expect: "w1",
        async before() {
          const params = { sessionKey, name: `w${size.widgets >> 1}`, content: html(table(3000)) };
          ({ revision } = await gateway.call("board.widget.put", params));
        },
        rpc: () => ["board.undo", { sessionKey, revision }],
        tool: () => dashboard("undo", { revision }),
      };
    },
  ],
  [
    "A board's history",
    "widgets",
    "ours",
    ({ full: sessionKey }) => ({
      sessionKey,
      expect: "revision",
      rpc: () => ["board.history", { sessionKey }],
      tool: () => dashboard("history"),
    }),
  ],
  [
    "Export a board",
    "widgets",
    "ours",
    ({ full: sessionKey }) => ({
      expect: "<table>",
      rpc: () => ["board.export", { sessionKey }],
      cli: () => [["board", "export", "--session", sessionKey]],
    }),
  ],
  [
    "Import a board",
    "widgets",
    "ours",
    async (stage) => {
      const board = await stage.call("board.export", { sessionKey: stage.full });
      let sessionKey;
      return {
        expect: "widget",
        async before() {
          if (sessionKey) await stage.call("sessions.delete", { key: sessionKey });
          sessionKey = await stage.session();
        },
        rpc: () => ["board.import", { sessionKey, board }],
        cli: () => [["board", "import", "--session", sessionKey], JSON.stringify(board)],
      };
    },
  ],
  ["The gallery", "sessions", "ours", () => ({ expect: "agent:main:", rpc: () => ["board.list"] })],
  ["The palette", "sessions", "ours", () => ({ expect: "Revenue", rpc: () => ["board.find", { search: "rev" }] })],
];
