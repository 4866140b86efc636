// Defines the globals that tests use in the page, and records the package's use of browser APIs.

import { createGraph } from "../../dist/index.js";

const spies = { frameRequestCount: 0, webglContexts: new Set(), webgpuDevices: [] };

const requestFrame = requestAnimationFrame.bind(window);
window.requestAnimationFrame = (callback) => {
  spies.frameRequestCount++;
  return requestFrame(callback);
};

const { getContext } = OffscreenCanvas.prototype;
OffscreenCanvas.prototype.getContext = function (type, options) {
  const context = getContext.call(this, type, options);
  if (context && type === "webgl2") spies.webglContexts.add(context);
  return context;
};

const { requestDevice } = GPUAdapter.prototype;
GPUAdapter.prototype.requestDevice = async function (descriptor) {
  const device = await requestDevice.call(this, descriptor);
  spies.webgpuDevices.push(device);
  return device;
};

function addCanvas(cssText = "width: 480px; height: 240px") {
  const canvas = document.body.appendChild(document.createElement("canvas"));
  canvas.style.cssText = cssText;
  return canvas;
}

/**
 * Adds a graph from x = 0 to 100, with a red band of 60 under a blue one of 30, and stores it in `window.graph`.
 * It has the extra properties `canvas`, `events` and `drawCount`.
 */
async function addGraph(options = {}, canvas = addCanvas()) {
  const graph = await createGraph(canvas, { animate: false, colors: { red: "#ff0000", blue: "#0000ff" }, ...options });
  const xs = Float64Array.from({ length: 101 }, (_, index) => index);
  graph.pushColumns(xs, { red: xs.map(() => 60), blue: xs.map(() => 30) });
  Object.assign(graph, { canvas, events: [], drawCount: 0 });
  graph.on("draw", () => graph.drawCount++);
  for (const type of ["bandclick", "legendchange", "rangeselect", "selectionclear"]) {
    graph.on(type, (detail) => graph.events.push([type, detail]));
  }
  return (window.graph = graph);
}

/** Returns the RGBA of the pixel that shows `cost` at `x`. */
function readPixel(graph, x, cost) {
  const position = graph.getPosition(x, cost);
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  context.drawImage(
    graph.canvas,
    -Math.floor(position.x * devicePixelRatio),
    -Math.floor(position.y * devicePixelRatio),
  );
  return [...context.getImageData(0, 0, 1, 1).data];
}

async function waitForFrames(count) {
  for (let index = 0; index < count; index++) await new Promise(requestFrame);
}

async function waitUntil(condition) {
  const deadline = performance.now() + 120_000;
  while (!condition()) {
    if (performance.now() > deadline) throw new Error(`timed out waiting for ${condition}`);
    await waitForFrames(1);
  }
}

Object.assign(window, { addCanvas, addGraph, readPixel, spies, waitForFrames, waitUntil });
