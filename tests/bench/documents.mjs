// Widgets' contents of a given size. No two calls give the same bytes, so no cache can answer for them.
import { createHash } from "node:crypto";
import { jsonl } from "../bundled/a2ui.mjs";
import { report } from "../support/content.mjs";

export const KB = 1024;

const digits = (seed) => createHash("sha256").update(String(seed)).digest("hex");
const row = (seed) => `<tr><td class="name">${digits(seed).slice(0, 20)}</td><td>${digits(seed).slice(-4)}</td></tr>`;
const ROWS = 8192;
const ROW_BYTES = row(0).length;
const POOL = Array.from({ length: ROWS }, (_, seed) => row(seed)).join("");
const POINTS = Array.from({ length: ROWS }, (_, seed) => `{ name: "${digits(seed).slice(0, 8)}", value: ${seed} },\n`);

let serial = 0;

/** Exactly `bytes` of HTML, up to 256 KB. */
export function table(bytes) {
  const [head, tail] = [`<h1>Report ${++serial}</h1><table>`, "</table>"];
  const rows = Math.floor((bytes - head.length - tail.length) / ROW_BYTES);
  const first = (serial * 61) % (ROWS - rows);
  return (head + POOL.slice(first * ROW_BYTES, (first + rows) * ROW_BYTES)).padEnd(bytes - tail.length) + tail;
}

/** About `bytes` of HTML as models write it: half markup, and half a script that loops over its data. */
export function scripted(bytes) {
  const points = POINTS.slice(0, bytes / 2 / POINTS.at(-1).length).join("");
  return `${table(bytes / 2)}<output></output><script>const points = [${points}];
    let total = 0;
    for (const { value } of points) total += value;
    document.querySelector("output").textContent = total;
  </script>`;
}

/** An A2UI v0.8 surface, which both gateways read: a column of lines of text. */
export function surface(lines) {
  serial++;
  const texts = Array.from({ length: lines }, (_, line) => ({
    id: `line-${line}`,
    component: { Text: { text: { literalString: `Report ${serial}, line ${line}` } } },
  }));
  const root = { id: "root", component: { Column: { children: { explicitList: texts.map(({ id }) => id) } } } };
  const source = jsonl(
    { surfaceUpdate: { surfaceId: "main", components: [root, ...texts] } },
    { beginRendering: { surfaceId: "main", root: "root" } },
  );
  return { kind: "registered", contentKind: "a2ui", source };
}

/** A native report: tables of up to 40 rows. */
export function ledger(rows) {
  const block = (first) => ({
    type: "table",
    title: `Report ${++serial}`,
    columns: ["Region", "Orders"],
    rows: Array.from({ length: Math.min(40, rows - first) }, (_, n) => [`Region ${first + n}`, String(serial + n)]),
  });
  return report(...Array.from({ length: Math.ceil(rows / 40) }, (_, n) => block(n * 40)));
}
