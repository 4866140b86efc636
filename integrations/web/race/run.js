// Races the package against uPlot and ChartGPU in headless Chromium. docs/web.md describes the method.
// Usage: node race/run.js [--scene BANDSxSAMPLES]... [--only CONTENDER]... [--png DIRECTORY] [--hardware]

import { loadavg } from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { launchBrowser, PACKAGE_DIRECTORY, serveDirectory, WEBGPU_FLAGS } from "../tools/browser.js";
import { CONTENDERS } from "./contenders.js";

const HARDWARE_FLAGS = ["--enable-gpu", "--ignore-gpu-blocklist", "--enable-unsafe-webgpu", "--enable-features=Vulkan"];
/** Canvas 2D on a software GPU is far slower than Chromium's CPU rasteriser, which would handicap uPlot. */
const SOFTWARE_FLAGS = [...WEBGPU_FLAGS, "--disable-accelerated-2d-canvas"];
const CELL_TIMEOUT_MS = 120_000;

const { values: options } = parseArgs({
  options: {
    scene: { type: "string", multiple: true, default: ["20x200", "20x2000", "200x10000", "20x100000", "20x500000"] },
    only: { type: "string", multiple: true, default: Object.keys(CONTENDERS) },
    png: { type: "string" },
    hardware: { type: "boolean" },
  },
});

/** Uses a new browser, so that no cell inherits another's garbage or queued GPU work. */
async function measureCell(url, scene, contender) {
  const browser = await launchBrowser(options.hardware ? HARDWARE_FLAGS : SOFTWARE_FLAGS);
  const timer = setTimeout(
    () => browser.close({ reason: `no result in ${CELL_TIMEOUT_MS / 1000} s` }),
    CELL_TIMEOUT_MS,
  );
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
    await page.goto(`${url}/race/`);
    const measure = async (parameters) => (await import("./measure.js")).measureContender(...parameters);
    const savePicture = () =>
      options.png && page.screenshot({ path: path.join(options.png, `${scene}-${contender}.png`) });
    return await page.evaluate(measure, [contender, ...scene.split("x").map(Number)]).finally(savePicture);
  } finally {
    clearTimeout(timer);
    await browser.close();
  }
}

const server = await serveDirectory(PACKAGE_DIRECTORY);
console.log("| scene | contender | main thread, ms | frame, ms | frames | load average |");
console.log("| --- | --- | --- | --- | --- | --- |");
for (const scene of options.scene) {
  for (const contender of options.only) {
    const cells = await measureCell(server.url, scene, contender).then(
      ({ mainThreadMs, frameMs, frameCount }) => [mainThreadMs.toFixed(2), frameMs.toFixed(1), frameCount],
      (error) => [error.message.split("\n")[0], "", 0],
    );
    console.log(`| ${[scene, contender, ...cells, loadavg()[0].toFixed(1)].join(" | ")} |`);
  }
}
server.close();
