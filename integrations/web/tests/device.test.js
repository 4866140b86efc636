import assert from "node:assert/strict";
import { WEBGL_FLAGS } from "../tools/browser.js";
import { BLUE, describeBackends, describeBrowser, RED } from "./fixture.js";

describeBackends("the device", (testInPage, backend) => {
  testInPage("fifty graphs of several sizes share one device", async (page) => {
    const result = await page.evaluate(async () => {
      const addOne = (_, index) =>
        addGraph(
          { bare: true, colors: { red: `#${(10 + index).toString()}0000` } },
          addCanvas(`width: ${80 + (index % 3)}px; height: 50px`),
        );
      const graphs = await Promise.all(Array.from({ length: 50 }, addOne));
      await waitUntil(() => graphs.every((graph) => graph.drawCount > 0));
      const reds = graphs.map((graph) => readPixel(graph, 50, 30)[0].toString(16));
      return { reds, deviceCount: spies.webglContexts.size + spies.webgpuDevices.length };
    });
    assert.deepEqual(result, { reds: Array.from({ length: 50 }, (_, index) => `${10 + index}`), deviceCount: 1 });
  });

  testInPage("a lost device is replaced, and data that was pushed meanwhile is drawn", async (page) => {
    const pixels = await page.evaluate(async () => {
      await addGraph({ scale: { bottom: 0, top: 100 }, bandLabels: false });
      const pixels = [];
      for (const name of ["blue", "red"]) {
        graph.draw();
        const deviceCount = spies.webglContexts.size + spies.webgpuDevices.length;
        [...spies.webglContexts].at(-1)?.getExtension("WEBGL_lose_context").loseContext();
        spies.webgpuDevices.at(-1)?.destroy();
        graph.replaceColumns([0, 100], { [name]: [90, 90] });
        graph.draw();
        await waitUntil(() => spies.webglContexts.size + spies.webgpuDevices.length > deviceCount);
        const { drawCount } = graph;
        await waitUntil(() => graph.drawCount > drawCount || readPixel(graph, 50, 30)[name === "red" ? 0 : 2] === 255);
        pixels.push(readPixel(graph, 50, 30));
      }
      return [graph.backend, ...pixels];
    });
    assert.deepEqual(pixels, [backend, BLUE, RED]);
  });

  testInPage("destroy restores the canvas, and the last one frees the device", async (page) => {
    const result = await page.evaluate(async () => {
      const canvas = addCanvas();
      const describeCanvas = () => [canvas.width, canvas.height, canvas.style.cssText, canvas.role, canvas.tabIndex];
      const original = describeCanvas();
      const [first, second] = [await addGraph({}, canvas), await addGraph()];
      first.draw();
      first.destroy();
      first.destroy();
      const restored = describeCanvas();
      second.draw();
      const survivorPixel = readPixel(second, 10, 30);
      second.destroy();
      await Promise.all(spies.webgpuDevices.map((device) => device.lost));
      const liveContextCount = [...spies.webglContexts].filter((context) => !context.isContextLost()).length;
      const message = await Promise.try(() => first.push(200, {})).catch((error) => error.message);
      (await addGraph({}, canvas)).draw();
      return { original, restored, survivorPixel, liveContextCount, message, reusedPixel: readPixel(graph, 10, 30) };
    });
    const { original } = result;
    const message = "the graph has been destroyed";
    assert.deepEqual(result, {
      original,
      restored: original,
      survivorPixel: RED,
      liveContextCount: 0,
      message,
      reusedPixel: RED,
    });
  });
});

describeBrowser("memory", WEBGL_FLAGS, (testInPage) => {
  testInPage("creating and destroying graphs does not grow the module's memory", async (page) => {
    const [before, after] = await page.evaluate(async () => {
      const { memory } = await (await import("/dist/generated/costgraph_web_graph.js")).default();
      await addGraph();
      const xs = Float64Array.from({ length: 100_000 }, (_, index) => 100 + index);
      const sizes = [];
      for (let round = 0; round < 2; round++) {
        for (let index = 0; index < 15; index++) {
          await addGraph({}, addCanvas("width: 60px; height: 40px"));
          graph.pushColumns(xs, { red: xs.map(Math.sqrt) });
          graph.draw();
          await waitForFrames(1);
          graph.destroy();
        }
        sizes.push(memory.buffer.byteLength);
      }
      return sizes;
    });
    // Leaking the graphs of one round would take over 20 MB.
    assert.ok(after - before < 3e6, `grew from ${before} to ${after} bytes`);
  });
});

describeBrowser(
  "a WebGPU adapter that may be unable to present",
  [...WEBGL_FLAGS, "--enable-unsafe-webgpu"],
  (testInPage) => {
    testInPage("still gives a picture", async (page) => {
      const pixel = await page.evaluate(async () => {
        await addGraph();
        await waitUntil(() => graph.drawCount > 0);
        return readPixel(graph, 10, 30);
      });
      assert.deepEqual(pixel, RED);
    });
  },
);

describeBrowser("a browser with no GPU API", ["--disable-gpu", "--disable-software-rasterizer"], (testInPage) => {
  testInPage("gets an error that names both", async (page) => {
    await assert.rejects(
      page.evaluate(() => addGraph()),
      /costgraph needs WebGPU or WebGL 2, .*\(WebGPU: no adapter; WebGL 2: no context\)/,
    );
  });
});
