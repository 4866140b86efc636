import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { PNG } from "pngjs";
import { PACKAGE_DIRECTORY } from "../tools/browser.js";
import { BLUE, describeBackends, RED } from "./fixture.js";

const ROOT = path.join(PACKAGE_DIRECTORY, "..", "..");
const OUTPUT_DIRECTORY = path.join(PACKAGE_DIRECTORY, "target", "pictures");
const [WIDTH, HEIGHT] = [800, 400];
/** Rasterisers round differently, so channels may differ by this much, and this share of pixels by more. */
const CHANNEL_TOLERANCE = 8;
const MAX_DIFFERING_SHARE = 0.0005;

const CASES = [
  { file: "ghc/cache-hy.hp", mode: "stacked", theme: "dark" },
  { file: "ghc/server-hT.eventlog", mode: "lines", theme: "light" },
  { file: "massif/imaging.massif", mode: "percent", theme: "dark" },
];

function exportNativePicture(input, { mode, theme }) {
  mkdirSync(OUTPUT_DIRECTORY, { recursive: true });
  const output = path.join(OUTPUT_DIRECTORY, `${mode}-native.png`);
  const options = ["--size", `${WIDTH}x${HEIGHT}`, "--mode", mode, "--theme", theme];
  const viewer = process.env.COSTGRAPH ?? path.join(ROOT, "target/debug/costgraph");
  execFileSync(viewer, ["export", input, "-o", output, ...options], { stdio: "pipe" });
  return PNG.sync.read(readFileSync(output));
}

function countDifferingPixels(a, b) {
  let count = 0;
  for (let offset = 0; offset < a.length; offset += 4) {
    count += [0, 1, 2, 3].some((channel) => Math.abs(a[offset + channel] - b[offset + channel]) > CHANNEL_TOLERANCE);
  }
  return count;
}

describeBackends("pixels", (testInPage, backend) => {
  for (const { file, ...options } of CASES) {
    testInPage(`${file} in ${options.mode} mode matches the native picture`, async (page, { context }) => {
      const input = path.join(ROOT, "testdata", file);
      const actualBackend = await page.evaluate(
        async ([base64, options, cssText]) => {
          const [{ createGraph }, { readProfile }] = await Promise.all([
            import("/dist/index.js"),
            import("/readers/dist/readers.js"),
          ]);
          const graph = await createGraph(addCanvas(cssText), options);
          graph.load((await readProfile(Uint8Array.fromBase64(base64))).data);
          await new Promise((resolve) => graph.on("draw", resolve));
          return graph.backend;
        },
        [readFileSync(input, "base64"), options, `display: block; width: ${WIDTH}px; height: ${HEIGHT}px`],
      );
      assert.equal(actualBackend, backend);
      const expected = exportNativePicture(input, options);
      const screenshotPath = path.join(OUTPUT_DIRECTORY, `${options.mode}-${backend}.png`);
      const actual = PNG.sync.read(await page.locator("canvas").screenshot({ path: screenshotPath }));
      assert.deepEqual([actual.width, actual.height], [expected.width, expected.height]);
      const count = countDifferingPixels(actual.data, expected.data);
      context.diagnostic(`${count} pixels differ`);
      assert.ok(count <= MAX_DIFFERING_SHARE * WIDTH * HEIGHT, `${count} pixels differ; see ${OUTPUT_DIRECTORY}`);
    });
  }

  testInPage("the background and the bands can be translucent", async (page) => {
    const [opaque, translucent] = await page.evaluate(async () => {
      await addGraph({ background: "#00000000", bare: true, scale: { bottom: 0, top: 120 } });
      return [1, 0.5].map((bandOpacity) => {
        graph.setOptions({ bandOpacity });
        graph.draw();
        return [30, 75, 110].map((cost) => readPixel(graph, 50, cost));
      });
    });
    assert.deepEqual(opaque, [RED, BLUE, [0, 0, 0, 0]]);
    assert.ok(translucent[0][0] > 250 && Math.abs(translucent[0][3] - 128) <= 1, `${translucent[0]}`);
  });
});
