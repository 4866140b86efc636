/**
 * Returns seeded data that looks like a heap: band sizes fall as 1/rank, and each band wanders and has a sawtooth,
 * noise and a few spikes. `top` is above the largest total.
 */
export function createScene(bandCount, sampleCount) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const xs = Float64Array.from({ length: sampleCount }, (_, index) => index);
  const totals = new Float64Array(sampleCount);
  const bands = Array.from({ length: bandCount }, (_, rank) => {
    const [phase, waveCount, toothCount] = [2 * Math.PI * random(), 1 + 4 * random(), 5 + 20 * random()];
    const costs = xs.map((x) => {
      const position = x / sampleCount;
      const level =
        1 + 0.3 * Math.sin(phase + 2 * Math.PI * waveCount * position) + 0.2 * ((toothCount * position) % 1);
      const spike = random() < 3 / sampleCount ? 0.5 : 0;
      return Math.round((1e6 * (level + spike + 0.05 * random())) / (rank + 1));
    });
    costs.forEach((cost, index) => (totals[index] += cost));
    const channels = [0, 1, 2].map(() => Math.floor(70 + 170 * random()).toString(16));
    return { name: `band ${rank}`, color: `#${channels.join("")}`, costs };
  });
  return { xs, bands, top: 1.05 * totals.reduce((a, b) => Math.max(a, b)) };
}
