// Times the usage reports, and a capped turn, on a ledger of a million calls: a year of 3 models in 50,000 sessions.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { rig } from "../agents/cron-support.mjs";
import { medianMs } from "./timing.mjs";

const CALLS = 1_000_000;
const FILL = `
  PRAGMA cache_size = -200000;
  WITH RECURSIVE calls (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM calls WHERE n + 1 < ${CALLS})
  INSERT INTO ledger SELECT NULL, 0, date('now', (n * 365 / ${CALLS} - 364) || ' days'), 'main', 'openai', 'model-' || (n % 3),
    'agent:main:s' || (n / 20), 'agent:main:s' || (n / 20), 0, 1000, 100, 0, 0, 3000000, 1500000, 0, 0, 4500000 FROM calls`;
const RUN_SQL = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";

const { gateway, say, stop } = await rig('[usage]\ndaily_usd = 1e6\nsession_usd = 1e6\ntime_zone = "UTC"\n');
let turns = 0;
const WORK = {
  "usage.status": () => gateway.call("usage.status"),
  "usage.cost, 30 days": () => gateway.call("usage.cost"),
  "usage.cost, a year": () => gateway.call("usage.cost", { days: 365 }),
  "sessions.usage, 30 days": () => gateway.call("sessions.usage"),
  "sessions.usage, a year": () => gateway.call("sessions.usage", { days: 365 }),
  "a turn under two caps": () => say(`turn-${turns++}`),
};

try {
  const rows = {};
  for (const [what, work] of Object.entries(WORK)) rows[what] = { "empty, ms": await medianMs(work) };
  await gateway.halt();
  execFileSync("python3", ["-c", RUN_SQL, join(gateway.stateDir, "pegboard.sqlite"), FILL]);
  await gateway.serve();
  assert.equal((await gateway.call("usage.cost", { days: 366 })).totals.calls, CALLS + turns);
  for (const [what, work] of Object.entries(WORK)) rows[what]["a million calls, ms"] = await medianMs(work);
  console.table(rows);
} finally {
  await stop();
}
