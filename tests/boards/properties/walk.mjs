// Seeded random walks. A failure names its seed, and `SEED=n` repeats that walk alone.
import assert from "node:assert/strict";

/** The same seed gives the same picks. */
function picker(seed) {
  let state = BigInt(seed);
  return (...choices) => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return choices[Number(state >> 33n) % choices.length];
  };
}

/**
 * Runs `walk(pick, saw)` for the first `seeds` seeds. So that no walk passes by doing nothing, each of `cases` must have
 * been given to `saw`.
 */
export async function walks({ seeds, cases = [] }, walk) {
  const seen = new Set();
  const take = (seed) =>
    walk(picker(seed), (what) => seen.add(what)).catch((cause) => {
      throw new Error(`with SEED=${seed}: ${cause.message}`, { cause });
    });
  if (process.env.SEED) return take(process.env.SEED);
  const waiting = Array(seeds).keys();
  const walker = async () => {
    for (const seed of waiting) await take(seed);
  };
  await Promise.all(Array.from({ length: 8 }, walker));
  const missed = cases.filter((what) => !seen.has(what));
  assert.deepEqual(missed, [], "no walk came to these cases");
}

/** A walk asks for much that is impossible. Resolves with `undefined` then, and rejects for any other failure. */
export const ifPossible = (request) =>
  request.catch((error) => {
    if (error.code !== "INVALID_REQUEST") throw error;
  });
