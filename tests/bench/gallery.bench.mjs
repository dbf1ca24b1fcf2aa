// Times the gallery and the command palette on 10,000 boards of three widgets each.
import assert from "node:assert/strict";
import { put } from "../support/content.mjs";
import { Gateway } from "../support/gateway.mjs";
import { medianMs } from "./timing.mjs";

const BOARDS = Number(process.argv[2] ?? 10_000);
const AT_ONCE = 50;
const GOAL_MS = 50;

const gateway = await Gateway.start();
const WORK = {
  "first page": () => gateway.call("board.list"),
  "last page, by title": () => gateway.call("board.list", { sort: "title", offset: BOARDS - 24 }),
  "search for a widget": () => gateway.call("board.list", { search: "churn 77" }),
  "palette, one letter": () => gateway.call("board.find", { search: "r" }),
  "palette, one widget": () => gateway.call("board.find", { search: "churn 77" }),
};

async function addBoard(number) {
  const { key } = await gateway.call("sessions.create", { label: `Region ${number}` });
  for (const name of ["revenue", "churn", "orders"])
    await put(gateway, key, name, undefined, { title: `${name} ${number}` });
}

try {
  for (let first = 0; first < BOARDS; first += AT_ONCE) {
    await Promise.all(Array.from({ length: Math.min(AT_ONCE, BOARDS - first) }, (_, index) => addBoard(first + index)));
  }
  assert.equal((await gateway.call("board.list")).totalCount, BOARDS);
  const rows = {};
  for (const [what, work] of Object.entries(WORK)) rows[what] = { ms: await medianMs(work), "goal, ms": GOAL_MS };
  console.table(rows);
  if (Object.values(rows).some(({ ms }) => ms > GOAL_MS)) process.exitCode = 1;
} finally {
  await gateway.stop();
}
