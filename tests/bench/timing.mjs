const SAMPLES = 21;

export async function medianMs(work, count = SAMPLES) {
  const samples = [];
  while (samples.length < count) {
    const began = performance.now();
    await work();
    samples.push(performance.now() - began);
  }
  return Number(samples.sort((a, b) => a - b)[count >> 1].toFixed(2));
}
