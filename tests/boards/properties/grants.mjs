// Whatever happens to a board, each right that a widget gains was given by someone who may give it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { html, website } from "../../support/content.mjs";
import { ifPossible, walks } from "./walk.mjs";

const ORIGIN = "https://site.test";
const DECLARATIONS = [{ tools: ["health"] }, { tools: ["health", "prompt"] }, { netOrigins: ["https://api.test"] }];
const COPIES = ["undo", "redo", "restore", "widget.duplicate"];

const covers = (held, wanted) => held?.bytes === wanted.bytes && wanted.reach.every((it) => held.reach.includes(it));

/** By name: each widget's bytes, what it asks to reach, and whether it may. */
async function read(board) {
  const [{ widgets, revision }, file] = await Promise.all([board.call("get"), board.call("export")]);
  const describe = ({ name, declared = {}, grantState, acceptedOrigin, viewTicket }, index) => {
    const bytes = file.widgets[index].content.html;
    const isAllowed = grantState === "granted" || acceptedOrigin !== undefined;
    assert.equal(Boolean(viewTicket), isAllowed, `${name} has a ticket exactly when it is allowed`);
    return [name, { name, bytes, reach: Object.values(declared).flat(), isAllowed, isSite: bytes === undefined }];
  };
  return { widgets: new Map(widgets.map(describe)), revision, file };
}

/** What a person has said, and the session's mode. */
class Consent {
  mode = "guarded";
  /** Names, bytes and the origin, each until a person allows it again. */
  refused = new Set();
  hasAcceptedOrigin = false;
  everGranted = [];

  record(widget, isYes) {
    if (widget.isSite) this.hasAcceptedOrigin = isYes;
    for (const subject of subjectsOf(widget)) this.refused[isYes ? "delete" : "add"](subject);
  }

  /** Why `widget` may have become allowed by this method, if it may. No reviewer model is set up, so none says yes. */
  reasonFor(widget, method, decided) {
    if (widget.isSite ? this.hasAcceptedOrigin : method === "allow" && covers(decided, widget)) return "a person";
    if (this.mode !== "full" || subjectsOf(widget).some((subject) => this.refused.has(subject))) return;
    if (method === "widget.put") return "Full access, for a put";
    const hadIt = this.everGranted.some((earlier) => covers(earlier, widget));
    if (COPIES.includes(method) && hadIt) return "Full access, for a copy";
  }
}

const subjectsOf = ({ isSite, name, bytes }) => (isSite ? [ORIGIN] : [`name ${name}`, `bytes ${bytes}`]);

export function grantProperties(shared, seeds) {
  const cases = ["a person", "Full access, for a put", "Full access, for a copy", "revoke", "reject", "import", "mode"];
  test("no sequence of changes leaves a widget with bytes or reach that nobody with the right accepted", async () => {
    // It could not decide anything itself, so nothing that it does counts as a person's yes.
    const writer = await shared.gateway.connect({ scopes: ["operator.read", "operator.write"] });
    await walks({ seeds, cases }, async (pick, saw) => {
      const [board, consent] = [await shared.board(), new Consent()];
      let now = await read(board);
      let file = now.file;
      for (let step = 0; step < 80; step++) {
        const name = pick("w", "w-2", ...now.widgets.keys());
        const target = now.widgets.get(name);
        const write = (method, params) => [
          method,
          () => writer.call(`board.${method}`, { sessionKey: board.key, ...params }),
        ];
        const decide = (method, isYes, work) => [method, () => work().then(() => consent.record(target, isYes))];
        const put = write("widget.put", { name, content: html(pick(..."abc")), declared: pick(...DECLARATIONS) });
        const setMode = async (mode) => {
          await shared.gateway.call("sessions.patch", { key: board.key, permissionMode: mode });
          consent.mode = mode;
        };
        const accept = () => board.call("origin.accept", { origin: ORIGIN });
        const decisions = [
          decide("allow", true, target?.isSite ? accept : () => board.decide(name, "granted")),
          decide("reject", false, () => board.decide(name, "rejected")),
          decide("revoke", false, () => board.call("widget.revoke", { name })),
        ];
        const additions = [
          write("widget.put", { name: "site", content: website(`${ORIGIN}/${pick(1, 2)}`) }),
          write("widget.duplicate", { name }),
          write("widget.duplicate", { name: "w" }),
          write("import", { board: file }),
        ];
        const [method, act] = pick(
          put,
          put,
          put,
          ...(target ? decisions : []),
          ...(now.widgets.size < 5 ? additions : []),
          ["mode", () => setMode(pick("full", "full", "full", "guarded", "workspace", "read-only"))],
          write("update", { ops: [{ kind: "widget_remove", name }] }),
          write("undo"),
          write("redo"),
          write("restore", { revision: Math.max(1, now.revision - pick(1, 2, 4, 8)) }),
        );
        if (!(await ifPossible(act().then(() => true)))) continue;
        saw(method);

        const before = now;
        now = await read(board);
        file = pick(file, now.file);
        const said = `step ${step}, ${method} of ${name} in ${consent.mode}`;
        if (["reject", "revoke"].includes(method)) assert.ok(!now.widgets.get(name).isAllowed, said);
        for (const widget of [...now.widgets.values()].filter(({ isAllowed }) => isAllowed)) {
          assert.ok(!(widget.isSite && consent.refused.has(ORIGIN)), `${said}: a refused website loads`);
          const held = before.widgets.get(widget.name);
          if (held?.isAllowed && covers(held, widget)) continue;
          const reason = consent.reasonFor(widget, method, widget.name === name ? target : undefined);
          assert.ok(reason, `${said}: nobody allowed ${JSON.stringify(widget)}`);
          saw(reason);
          consent.everGranted.push(widget);
        }
      }
    });
  });
}
