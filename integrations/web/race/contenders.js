// Each contender draws the first `initialCount` samples of a scene in `container`. It returns `drawSample(index)`,
// which appends one sample and issues the frame, and the canvas that shows it.

const WIDTH = 1280;
const HEIGHT = 720;

/** The public API with its defaults: anti-aliasing, axes, legend and labels. It stacks and scales the data itself. */
async function createCostgraph(backend, container, { xs, bands }, initialCount) {
  const { createGraph } = await import("../dist/index.js");
  const canvas = container.appendChild(
    Object.assign(document.createElement("canvas"), { width: WIDTH, height: HEIGHT }),
  );
  const mapBands = (getValue) => Object.fromEntries(bands.map((band) => [band.name, getValue(band)]));
  // Without animation, each frame shows its sample at once, as the peers' frames do.
  const graph = await createGraph(canvas, {
    backend,
    colors: mapBands(({ color }) => color),
    scale: "visible",
    animate: false,
  });
  graph.pushColumns(
    xs.subarray(0, initialCount),
    mapBands(({ costs }) => costs.subarray(0, initialCount)),
  );
  const drawSample = (index) => {
    graph.push(
      xs[index],
      mapBands(({ costs }) => costs[index]),
    );
    graph.draw();
  };
  return { canvas, drawSample };
}

function stackBands(bands) {
  let below;
  return bands.map(({ costs }) => (below = costs.map((cost, index) => cost + (below?.[index] ?? 0))));
}

/**
 * Gets data that is stacked beforehand, in arrays that need no copy, and a fixed y range. It draws no stroke, axes,
 * legend or cursor. With `usesBands` it fills between neighbours, and otherwise from zero, tallest first.
 */
async function createUplot(usesBands, container, { xs, bands, top }, initialCount) {
  const { default: uPlot } = await import("../node_modules/uplot/dist/uPlot.esm.js");
  const columns = [xs, ...stackBands(bands).reverse()];
  const slice = (count) => columns.map((column) => column.subarray(0, count));
  const options = {
    width: WIDTH,
    height: HEIGHT,
    legend: { show: false },
    cursor: { show: false },
    axes: [{ show: false }, { show: false }],
    scales: { x: { time: false }, y: { auto: false, range: [0, top] } },
    series: [
      {},
      ...bands.toReversed().map(({ color }) => ({ fill: color, width: 0, auto: false, points: { show: false } })),
    ],
    bands: usesBands ? bands.slice(1).map((_, index) => ({ series: [index + 1, index + 2] })) : [],
  };
  const plot = new uPlot(options, slice(initialCount), container);
  // `batch` draws synchronously.
  return { canvas: plot.ctx.canvas, drawSample: (index) => plot.batch(() => plot.setData(slice(index + 1))) };
}

/**
 * Gets a fixed y range and its streaming API, and draws with no multisampling, animation, grid, legend or tooltip.
 * The variant `stack` uses its own stacking, and the others data that is stacked beforehand, tallest first. The variant
 * `decimated` draws filled lines, which are the only series that it can decimate on the GPU.
 */
async function createChartGpu(variant, container, { xs, bands, top }, initialCount) {
  const { ChartGPU } = await import("../node_modules/chartgpu/dist/index.js");
  container.style.cssText = `width: ${WIDTH}px; height: ${HEIGHT}px`;
  const stacksItself = variant === "stack";
  const layers = stacksItself
    ? bands
    : stackBands(bands)
        .map((costs, rank) => ({ ...bands[rank], costs }))
        .reverse();
  const chart = await ChartGPU.create(container, {
    renderMode: "external",
    antialias: false,
    animation: false,
    legend: { show: false },
    tooltip: { show: false },
    gridLines: { show: false },
    yAxis: { type: "value", min: 0, max: top },
    series: layers.map(({ color, costs }) => ({
      type: variant === "decimated" ? "line" : "area",
      lineStyle: { width: 0 },
      areaStyle: { color, opacity: 1 },
      color,
      stack: stacksItself ? "all" : undefined,
      // Sampling picks other x values in each series, which breaks ChartGPU's own stacking.
      sampling: stacksItself ? "none" : "lttb",
      samplingThreshold: WIDTH,
      data: { x: xs.slice(0, initialCount), y: costs.slice(0, initialCount) },
    })),
  });
  const drawSample = (index) => {
    const x = xs.subarray(index, index + 1);
    layers.forEach(({ costs }, layer) => chart.appendData(layer, { x, y: costs.subarray(index, index + 1) }));
    if (!chart.renderFrame()) throw new Error("ChartGPU drew no frame");
  };
  return { canvas: container.querySelector("canvas"), drawSample };
}

export const CONTENDERS = {
  "costgraph-webgpu": createCostgraph.bind(null, "webgpu"),
  "costgraph-webgl2": createCostgraph.bind(null, "webgl2"),
  "uplot-bands": createUplot.bind(null, true),
  "uplot-overdraw": createUplot.bind(null, false),
  "chartgpu-stack": createChartGpu.bind(null, "stack"),
  "chartgpu-overdraw": createChartGpu.bind(null, "overdraw"),
  "chartgpu-decimated": createChartGpu.bind(null, "decimated"),
};
