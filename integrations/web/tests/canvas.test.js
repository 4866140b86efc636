import assert from "node:assert/strict";
import { WEBGL_FLAGS } from "../tools/browser.js";
import { describeBrowser } from "./fixture.js";

describeBrowser("the canvas", WEBGL_FLAGS, (testInPage) => {
  testInPage(
    "follows its CSS size and the pixel ratio",
    async (page) => {
      const waitForSize = (size) =>
        page.waitForFunction((size) => `${graph.canvas.width}x${graph.canvas.height}` === size, size);
      await page.evaluate(() => addGraph().then(() => {}));
      await waitForSize("960x480");
      await page.evaluate(() => void (graph.canvas.style.width = "200px"));
      await waitForSize("400x480");
      const session = await page.context().newCDPSession(page);
      await session.send("Emulation.setDeviceMetricsOverride", {
        width: 900,
        height: 700,
        deviceScaleFactor: 1.5,
        mobile: false,
      });
      await waitForSize("300x360");
    },
    { deviceScaleFactor: 2 },
  );

  testInPage(
    "keeps its layout size if only its attributes give one",
    async (page) => {
      const sizes = await page.evaluate(async () => {
        const canvas = Object.assign(addCanvas(""), { width: 200, height: 100 });
        const measure = async (width) => {
          await waitUntil(() => canvas.width === width);
          await waitForFrames(5);
          return [canvas.clientWidth, canvas.clientHeight, canvas.width, canvas.height];
        };
        await addGraph({}, canvas);
        const sizes = [await measure(400)];
        canvas.width = 300;
        sizes.push(await measure(600));
        canvas.style.width = "150px";
        return [...sizes, await measure(300)];
      });
      assert.deepEqual(sizes.map(String), ["200,100,400,200", "300,100,600,200", "150,50,300,100"]);
    },
    { deviceScaleFactor: 2 },
  );

  testInPage("is drawn at a lower resolution if it exceeds the device's limit", async (page) => {
    const [width, limit] = await page.evaluate(async () => {
      (await addGraph({}, addCanvas("width: 40000px; height: 100px"))).draw();
      const [context] = spies.webglContexts;
      return [graph.canvas.width, context.getParameter(context.MAX_TEXTURE_SIZE)];
    });
    assert.equal(width, limit);
  });

  testInPage("requests no frames once a live graph has come to rest", async (page) => {
    const counts = await page.evaluate(async () => {
      await addGraph({ animate: true, span: { last: 20 } });
      for (let index = 1; index <= 5; index++) {
        await waitForFrames(1);
        graph.push(100 + index / 50, { red: 60 * index });
      }
      await waitUntil(() => graph.drawCount > 5);
      // Scrolling and easing outlast the arrivals, so wait for a whole second with no request.
      let lastChange = { count: -1 };
      await waitUntil(() => {
        if (lastChange.count !== spies.frameRequestCount)
          lastChange = { count: spies.frameRequestCount, time: performance.now() };
        return performance.now() - lastChange.time > 1000;
      });
      const { drawCount } = graph;
      graph.push(101, { red: 1 });
      graph.push(102, { red: 2 });
      await waitForFrames(1);
      return graph.drawCount - drawCount;
    });
    assert.equal(counts, 1, "two pushes share a frame");
  });

  for (const [name, property, value] of [
    ["not displayed", "display", "none"],
    ["off screen", "marginTop", "5000px"],
  ]) {
    testInPage(`sleeps while it is ${name}, and then catches up`, async (page) => {
      const result = await page.evaluate(
        async ([property, value]) => {
          await addGraph({ animate: true, clock: { origin: 100 }, span: { last: 5 } });
          await waitUntil(() => graph.drawCount > 2);
          graph.canvas.style[property] = value;
          await new Promise((resolve) => new IntersectionObserver(resolve).observe(graph.canvas));
          await waitForFrames(3);
          const before = [graph.drawCount, spies.frameRequestCount];
          graph.push(101, { red: 1 });
          await waitForFrames(5);
          const after = [graph.drawCount, spies.frameRequestCount];
          graph.canvas.style[property] = "";
          await waitUntil(() => graph.drawCount > after[0]);
          return { before, after };
        },
        [property, value],
      );
      assert.deepEqual(result.after, result.before);
    });
  }

  testInPage("has an accessible name and summary, unless the page gives its own", async (page) => {
    await page.evaluate(async () => {
      await addGraph({ title: "<b>heap</b>", yUnit: "bytes" });
      await waitUntil(() => graph.canvas.ariaDescription.includes("101"));
      await addGraph({ title: "ignored" }, Object.assign(addCanvas(), { ariaLabel: "own name" }));
    });
    assert.equal(
      await page.getByRole("img", { name: "<b>heap</b>" }).getAttribute("aria-description"),
      "Stacked graph of 101 samples from 0 s to 100 s. The last totals 90 B: red 60 B, blue 30 B.",
    );
    assert.equal(await page.getByRole("img", { name: "own name" }).count(), 1);
  });

  testInPage("is refused if it is in use", async (page) => {
    await assert.rejects(
      page.evaluate(async () => addGraph({}, (await addGraph()).canvas)),
      /already has a graph/,
    );
    await assert.rejects(
      page.evaluate(() => addGraph({}, addCanvas().getContext("2d").canvas)),
      /already has a 2d/,
    );
    await assert.rejects(
      page.evaluate(() => addGraph({}, null)),
      /must be a <canvas>/,
    );
  });
});
