// Fills a gateway as years of use would: imported conversations, most of them background work, and boards.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { html, put } from "../../support/content.mjs";
import { assistant, calling, chain, jsonl, result, SESSIONS, user } from "../../support/openclaw-state.mjs";
import { inParallel } from "../timing.mjs";

const DAY_MS = 86_400_000;
/** As many in a store of any size. */
const AT_WORK_TODAY = 200;

/** The key of a board's session. */
export const boardKey = (number) => `agent:main:board-${number}`;

function writeHistory(dir, count) {
  const [folder, index, now] = [join(dir, SESSIONS), {}, Date.now()];
  mkdirSync(folder, { recursive: true });
  for (let number = 0; number < count; number++) {
    const sessionId = `history-${number}`;
    const turn = (id) => [
      user(`Look into order ${number}`),
      calling(id, "exec", { command: `grep ${number} orders.csv` }),
      result(id, "exec", "shipped"),
      assistant("It has shipped."),
    ];
    const events = chain([...turn("first"), ...turn("second")]);
    writeFileSync(
      join(folder, `${sessionId}.jsonl`),
      jsonl([{ type: "session", version: 3, id: sessionId }, ...events]),
    );
    // A person's own are the oldest, so that the sidebar has everything else to pass over.
    const kind = number > (2 * count) / 3 ? "chat" : ["cron", "subagent"][number % 2];
    const updatedAt = now - number * 1000 - (number < AT_WORK_TODAY ? 0 : 2 * DAY_MS);
    index[`agent:main:${kind}:${sessionId}`] = {
      sessionId,
      label: `Order ${number}`,
      updatedAt,
      status: "done",
      endedAt: updatedAt,
      archivedAt: number % 10 === 9 ? updatedAt : undefined,
      spawnedBy: kind === "subagent" ? `agent:main:chat:history-${count - 1 - (number >> 5)}` : undefined,
    };
  }
  writeFileSync(join(folder, "sessions.json"), JSON.stringify(index));
}

async function importHistory(gateway, count) {
  const dir = mkdtempSync(join(tmpdir(), "pegboard-history-"));
  try {
    writeHistory(dir, count);
    const { code, stderr } = await gateway.cli(["import", "openclaw", dir]);
    assert.equal(code, 0, stderr);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** A tenth of the sessions get boards, half of them a guest's. Resolves with that guest's token. */
export async function fill(gateway, sessions) {
  const boards = sessions / 10;
  const { token } = await gateway.call("tokens.create", { name: "guest", scopes: ["operator.sessions.write"] });
  const makers = [gateway.admin, await gateway.connect({ token })];
  await inParallel(boards, 64, async (number) => {
    const maker = makers[number % 2];
    const { key } = await maker.call("sessions.create", { key: boardKey(number), label: `Region ${number}` });
    for (const name of ["revenue", "churn"]) await put(maker, key, name, undefined, { title: `${name} ${number}` });
    // One in ten waits for a person to let it use a plugin.
    const declared = number % 10 === 1 ? { tools: ["taskboard.cards"] } : undefined;
    await put(maker, key, "orders", html("<p>Orders</p>"), { declared });
    for (const client of makers) client.events.length = 0;
  });
  await importHistory(gateway, sessions - boards);
  while ((await gateway.call("events.list", { search: "order" })).unindexed) await sleep(200);

  const { sessionCount, totals } = await gateway.call("events.sessions", { limit: 0 });
  assert.equal(sessionCount, sessions + 1);
  assert.ok(totals.events >= 10 * sessions, `${totals.events} events`);
  assert.equal((await gateway.call("board.list")).totalCount, boards);
  return token;
}
