const SAMPLES = 21;

export async function medianMs(work) {
  const samples = [];
  while (samples.length < SAMPLES) {
    const began = performance.now();
    await work();
    samples.push(performance.now() - began);
  }
  return Number(samples.sort((a, b) => a - b)[SAMPLES >> 1].toFixed(2));
}
