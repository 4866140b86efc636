import assert from "node:assert/strict";
import { WEBGL_FLAGS } from "../tools/browser.js";
import { assertNear, describeBrowser } from "./fixture.js";

/** The canvas is offset, scaled, padded and at twice the resolution, so that every conversion is tested. */
const CANVAS_STYLE = `position: absolute; left: 20px; top: 10px; width: 400px; height: 200px; border: 3px solid;
  padding: 7px; scale: 1.5; transform-origin: 0 0`;
const PAGE_OPTIONS = { deviceScaleFactor: 2, hasTouch: true };

async function addInputGraph(page, options = {}) {
  const setUp = async ([options, cssText]) => (await addGraph(options, addCanvas(cssText))).draw();
  await page.evaluate(setUp, [options, CANVAS_STYLE]);
}

/** Returns the page coordinates of a value, after drawing any pending change. */
async function locate(page, x, cost) {
  const position = await page.evaluate(([x, cost]) => (graph.draw(), graph.getPosition(x, cost)), [x, cost]);
  return [20 + 1.5 * (10 + position.x), 10 + 1.5 * (10 + position.y)];
}

async function dragMouse(page, from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to);
  await page.mouse.up();
}

async function assertSpan(page, from, to) {
  const { span } = await page.evaluate(() => graph.getView());
  assertNear(span.from, from, 1);
  assertNear(span.to, to, 1);
}

const takeEvents = (page) => page.evaluate(() => graph.events.splice(0));

describeBrowser("input", WEBGL_FLAGS, (defineTest) => {
  const testInPage = (name, run) => defineTest(name, run, PAGE_OPTIONS);

  testInPage("the wheel zooms, a drag pans, and keys act", async (page) => {
    await addInputGraph(page);
    await page.mouse.move(...(await locate(page, 50, 30)));
    // Chromium divides an emulated wheel's delta by the emulated pixel ratio.
    await page.mouse.wheel(0, -400);
    await page.waitForFunction(() => graph.getView().span !== "all");
    await assertSpan(page, 18, 82);
    await dragMouse(page, await locate(page, 50, 30), await locate(page, 40, 30));
    await assertSpan(page, 28, 92);
    for (const key of ["Home", "m", "Control+p"]) await page.keyboard.press(key);
    const { span, mode } = await page.evaluate(() => graph.getView());
    assert.deepEqual([span, mode], ["all", "lines"]);
  });

  testInPage("clicks, legend changes and selections are events", async (page) => {
    await addInputGraph(page, { legend: "right" });
    await page.mouse.click(...(await locate(page, 30, 75)));
    assert.deepEqual(await takeEvents(page), [
      ["bandclick", { name: "blue", x: 30, cost: 30, total: 90, negativeTotal: 0 }],
    ]);

    await page.keyboard.down("Control");
    await dragMouse(page, await locate(page, 60, 30), await locate(page, 80, 30));
    await page.keyboard.up("Control");
    await page.keyboard.press("Escape");
    const [[selectType, range], [clearType]] = await takeEvents(page);
    assert.deepEqual(
      [selectType, Math.round(range.from), Math.round(range.to), clearType],
      ["rangeselect", 60, 80, "selectionclear"],
    );

    const [right, top] = await locate(page, 100, await page.evaluate(() => graph.getLayout().yRange.to));
    await page.mouse.click(right + 45, top + 12);
    assert.deepEqual(await takeEvents(page), [["legendchange", { hidden: ["blue"], solo: null }]]);
  });

  testInPage("two fingers zoom, one pans, and a tap clicks", async (page) => {
    await addInputGraph(page);
    const session = await page.context().newCDPSession(page);
    const sendTouch = async (type, ...points) => {
      await session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
      await page.evaluate(() => waitForFrames(2));
    };
    const [a, b, c, d] = await Promise.all([40, 60, 30, 70].map((x) => locate(page, x, 30)));
    await sendTouch("touchStart", a, b);
    await sendTouch("touchMove", c, b);
    await sendTouch("touchMove", c, d);
    await sendTouch("touchEnd");
    const { span } = await page.evaluate(() => graph.getView());
    assertNear(span.to - span.from, 50, 1);

    const [from, to] = await Promise.all([55, 45].map((x) => locate(page, x, 30)));
    await sendTouch("touchStart", from);
    await sendTouch("touchMove", to);
    await sendTouch("touchEnd");
    await assertSpan(page, span.from + 10, span.to + 10);
    assert.deepEqual(await takeEvents(page), []);

    await page.touchscreen.tap(...(await locate(page, 60, 30)));
    assert.deepEqual(
      (await takeEvents(page)).map(([type, { name, x }]) => [type, name, x]),
      [["bandclick", "red", 60]],
    );
  });

  testInPage("a graph that is not interactive leaves input to the page", async (page) => {
    await addInputGraph(page, { interactive: false });
    await page.evaluate(() => void (document.body.style.height = "3000px"));
    await page.mouse.click(...(await locate(page, 30, 75)));
    await page.mouse.wheel(0, 200);
    await page.waitForFunction(() => scrollY > 0);
    assert.deepEqual(await takeEvents(page), []);
  });

  testInPage("a listener may throw, or destroy its graph", async (page, { errors }) => {
    await addInputGraph(page);
    await page.evaluate(() => {
      graph.on("bandclick", () => {
        throw new Error("from a listener");
      });
      graph.on("bandclick", () => graph.destroy());
    });
    await page.mouse.click(...(await locate(page, 30, 75)));
    assert.equal(await page.evaluate(() => graph.canvas.role), null);
    assert.deepEqual(errors.splice(0), ["from a listener"]);
  });

  testInPage("linked graphs follow each other", async (page) => {
    const ranges = await page.evaluate(async () => {
      const graphs = [
        await addGraph({ timeLink: "a" }),
        await addGraph({ timeLink: "a" }),
        await addGraph({ timeLink: "b" }),
      ];
      await waitUntil(() => graphs.every(({ drawCount }) => drawCount > 0));
      graphs[1].performAction("zoomIn");
      await waitUntil(() => graphs[0].getLayout().xRange.from > 1);
      await waitForFrames(2);
      return graphs.map((graph) => Object.values(graph.getLayout().xRange).map(Math.round));
    });
    assert.deepEqual(ranges.map(String), ["20,80", "20,80", "0,100"]);
  });
});
