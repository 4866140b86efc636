import { CONTENDERS } from "./contenders.js";
import { createScene } from "./scene.js";

const WARM_UP_FRAMES = 5;
const MAX_FRAMES = 30;
/** A slow contender stops early, after this long and at least `MIN_FRAMES` frames. Its warm-up is cut short too. */
const TIME_LIMIT_MS = 5000;
const MIN_FRAMES = 3;

const getMedian = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Returns the median milliseconds of one frame: until the library returns, and until its pixels can be read. */
export async function measureContender(name, bandCount, sampleCount) {
  const scene = createScene(bandCount, sampleCount + WARM_UP_FRAMES + MAX_FRAMES);
  const container = document.body.appendChild(document.createElement("div"));
  const { canvas, drawSample } = await CONTENDERS[name](container, scene, sampleCount);
  const probe = new OffscreenCanvas(1, 1).getContext("2d");
  let nextIndex = sampleCount;

  async function runFrames(minCount, maxCount) {
    const [frames, deadline] = [[], performance.now() + TIME_LIMIT_MS];
    while (frames.length < minCount || (frames.length < maxCount && performance.now() < deadline)) {
      // The compositor shows the previous frame, untimed.
      for (let count = 0; count < 3; count++) await new Promise(requestAnimationFrame);
      probe.clearRect(0, 0, 1, 1);
      const start = performance.now();
      drawSample(nextIndex++);
      // A library may submit its commands in a microtask.
      await Promise.resolve();
      const mainThreadMs = performance.now() - start;
      probe.drawImage(canvas, canvas.width / 2, 0.8 * canvas.height, 1, 1, 0, 0, 1, 1);
      const [red, green, blue] = probe.getImageData(0, 0, 1, 1).data;
      frames.push({ mainThreadMs, frameMs: performance.now() - start, hasBand: Math.min(red, green, blue) >= 60 });
    }
    return frames;
  }

  await runFrames(1, WARM_UP_FRAMES);
  const frames = await runFrames(MIN_FRAMES, MAX_FRAMES);
  if (!frames.every(({ hasBand }) => hasBand)) throw new Error("drew no band at the probed pixel");
  return {
    mainThreadMs: getMedian(frames.map(({ mainThreadMs }) => mainThreadMs)),
    frameMs: getMedian(frames.map(({ frameMs }) => frameMs)),
    frameCount: frames.length,
  };
}
