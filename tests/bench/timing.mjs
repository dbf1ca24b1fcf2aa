const SAMPLES = 21;

/** `rank` is from 0 to 100. */
export function percentile(samples, rank) {
  return Float64Array.from(samples).sort()[Math.floor((samples.length * rank) / 100)];
}

export const median = (samples) => percentile(samples, 50);

/** Resolves with how many milliseconds it took. */
export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export async function repeat(times, work) {
  const samples = [];
  while (samples.length < times) samples.push(await timed(work));
  return samples;
}

export async function medianMs(work, count = SAMPLES) {
  return Number(median(await repeat(count, work)).toFixed(2));
}

/** Maps 0 to `count - 1` through `task`, with at most `width` in progress. */
export async function inParallel(count, width, task) {
  const results = [];
  let next = 0;
  const work = async () => {
    for (let index = next++; index < count; index = next++) results[index] = await task(index);
  };
  await Promise.all(Array.from({ length: width }, work));
  return results;
}

/** Stops what `starting` resolves with once `use` is done with it. */
export async function using(starting, use) {
  const resource = await starting;
  return use(resource).finally(() => resource.stop());
}
