import { createGraph } from "../dist/index.js";

const HISTORY_SECONDS = 30;
const SAMPLE_SECONDS = 0.1;

const status = document.querySelector("#status");
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const getTheme = () => (darkScheme.matches ? "dark" : "light");
const graphs = [];
darkScheme.addEventListener("change", () => graphs.forEach((graph) => graph.setOptions({ theme: getTheme() })));

async function addGraph(selector, options) {
  const graph = await createGraph(document.querySelector(selector), { theme: getTheme(), ...options });
  graphs.push(graph);
  return graph;
}

/** A level that wanders around `mean`. */
function simulateLevel(x, mean, period) {
  const phase = (2 * Math.PI * x) / period;
  return mean * (1 + 0.25 * Math.sin(phase) + 0.12 * Math.sin(2.7 * phase + 1) + 0.05 * Math.random());
}

async function startLiveGraphs() {
  const live = {
    xUnit: "unix time",
    timeZone: "local",
    span: { last: HISTORY_SECONDS },
    scale: "visible",
    retention: { span: 600 },
    timeLink: "live",
  };
  const heap = await addGraph("#heap", { ...live, title: "Heap", yUnit: "bytes" });
  const network = await addGraph("#network", { ...live, title: "Network", yUnit: "bytes/s" });
  const frames = await addGraph("#frames", { ...live, title: "Frame time", yUnit: "ms", limits: { budget: 16.7 } });
  document.querySelector("#backend").textContent = heap.backend === "webgpu" ? "WebGPU" : "WebGL 2";

  const pushSamples = (x) => {
    const level = (mean, period) => simulateLevel(x, mean, period);
    heap.push(x, {
      cache: level(90e6, 41),
      textures: level(60e6, 23),
      parser: level(32e6, 11),
      strings: level(20e6, 17),
      nursery: 7e6 * (x % 6),
    });
    network.push(x, { received: level(6e6, 13), sent: -level(2.5e6, 7) });
    frames.push(x, { render: level(6, 19), physics: level(3.5, 8), scripts: level(2, 5), audio: level(0.8, 3) });
  };
  const getTime = () => (performance.timeOrigin + performance.now()) / 1000;
  let nextX = -Infinity;
  // Timers are late in a background tab, so each call catches up.
  const pushDueSamples = () => {
    const now = getTime();
    for (nextX = Math.max(nextX, now - HISTORY_SECONDS); nextX <= now; nextX += SAMPLE_SECONDS) pushSamples(nextX);
  };
  pushDueSamples();
  setInterval(pushDueSamples, 1000 * SAMPLE_SECONDS);
}

let profileGraph;

async function openFile(file) {
  status.textContent = `Reading ${file.name}`;
  const { readProfile } = await import("../readers/dist/readers.js");
  const { data, format, warnings } = await readProfile(file);
  document.querySelector("#profile").hidden = false;
  const graph = await (profileGraph ??= addGraph("#profile", {}));
  graph.load(data);
  graph.setOptions({ title: data.options.title || file.name, span: "all", scale: "auto", hidden: [], solo: null });
  status.textContent = [`${file.name}: ${format}, ${data.xs.length} samples`, ...warnings].join("\n");
}

function showError(error) {
  status.textContent = error.message;
}

function openFirstFile([file]) {
  if (file) openFile(file).catch(showError);
}

document.querySelector("#file").addEventListener("change", (event) => openFirstFile(event.target.files));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
    if (type === "drop") openFirstFile(event.dataTransfer.files);
  });
}
startLiveGraphs().catch(showError);
