import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { WEBGL_FLAGS } from "../tools/browser.js";
import { assertNear, BLUE, DARK_BACKGROUND, describeBrowser, RED } from "./fixture.js";

/** A call on the standard graph, and the error that it must throw. */
const BAD_CALLS = [
  ["push(50, { other: 1 })", /^RangeError: x runs backwards, from 100 to 50/],
  ["push('101', { red: 1 })", /^TypeError: x is "101", but must be a number/],
  ["push(101, { other: 1, red: NaN })", /costs.red is NaN/],
  ["push(101, { other: 1, red: Infinity })", /the cost of "red" is inf/],
  ["push(101, { red: null })", /costs.red is null/],
  ["push(101, [1, 2])", /costs is an array/],
  ["push(101)", /costs is undefined/],
  ["push(101, new Map([[1, 2]]))", /keys are strings/],
  ["push(101, { get red() { throw new Error('from a getter'); } })", /from a getter/],
  ["pushColumns([101, 102], { other: [1] })", /"other" has 1 costs, but there are 2/],
  ["pushColumns([101, 102], { red: [1, null] })", /columns.red\[1\] is null/],
  ["pushColumns(new BigInt64Array(1), { red: [1] })", /xs\[0\] is of type bigint/],
  ["pushColumns(new Uint8Array(2 ** 27), {})", /limit for one call/],
  ["replaceColumns([2, 1], { red: [1, 1] })", /backwards/],
  ["pushReadings({ a: { xs: [101], levels: [1] }, b: { xs: [1, 2], levels: [1] } })", /series.b.xs has 2 elements/],
  ["pushReadings({ a: { xs: [101], levels: [1] }, b: { xs: [102], levels: [NaN] } })", /NaN/],
  ["extendLine('line', [1, 2], [1, NaN])", /NaN/],
  ["pushLine(7, 1, 1)", /name is 7/],
  ["mark(Infinity)", /x is inf/],
  ["rename('red', 'blue')", /already a centre/],
  ["load({ options: {}, xs: [0], flags: [0], rowLengths: [2], nameIndices: [0], costs: [1] })", /rowLengths/],
  [
    "setOptions({ title: 'new', colors: { red: '#00ff00' }, fontSize: 0 })",
    /options.fontSize is 0, but must be from 1/,
  ],
  ["setOptions({ mode: 'lines', titel: 'x' })", /options.titel is not a known option/],
  ["setOptions({ mode: 'pie' })", /must be one of "stacked", "lines", "percent"/],
  ["setOptions({ retention: { samples: 1 }, scale: { bottom: 1, top: 0 } })", /options.scale.top is 0/],
  ["setOptions({ span: { last: -1 } })", /options.span.last is -1/],
  ["setOptions({ theme: { background: 'red' } })", /options.theme.background is "red"/],
  ["setOptions({ colors: { red: '#00ff0080' } })", /must be opaque/],
  ["setOptions({ timeZone: 'Mars/Olympus' })", /IANA/],
  ["setOptions({ font: new Uint8Array(100) })", /TrueType/],
  ["setOptions({ yAxis: { formatTick: '%d' } })", /must be a function/],
  ["setOptions({ mode: 'lines', interactive: 0 })", /interactive/],
  ["setOptions(null)", /options must be an object/],
  ["performAction('explode')", /action is "explode"/],
  ["on('click', () => {})", /must be one of bandclick/],
];

describeBrowser("data and options", WEBGL_FLAGS, (testInPage) => {
  testInPage("bad input throws an Error and leaves the graph as it was", async (page) => {
    const captureState = () => (graph.draw(), [graph.canvas.toDataURL(), graph.getStats(), graph.getView()]);
    await page.evaluate(async () => (await addGraph()).draw());
    const before = await page.evaluate(captureState);
    for (const [call, expected] of BAD_CALLS) {
      const message = await page.evaluate(
        `try { graph.${call}; "no error" } catch (e) { e instanceof Error && String(e) }`,
      );
      assert.match(message, expected, `${call} gave ${message}`);
    }
    assert.deepEqual(await page.evaluate(captureState), before);
  });

  testInPage("rows and columns of any array type are stored exactly", async (page) => {
    const samples = await page.evaluate(async () => {
      await addGraph();
      graph.push(101, { red: 0.1, "größe 😀": -2 });
      graph.push(102, new Map([["__proto__", 3]]));
      graph.pushColumns(new Int32Array([103]), {
        a: new Float32Array([0.5]),
        b: [1e20],
        c: new Float64Array([9, 7]).subarray(1),
      });
      graph.rename("a", "renamed");
      return [101, 102, 103].map((x) => JSON.stringify(graph.getSample(x).costs));
    });
    assert.deepEqual(samples, [
      '{"red":0.1,"größe 😀":-2}',
      '{"__proto__":3}',
      JSON.stringify({ renamed: 0.5, b: 1e20, c: 7 }),
    ]);
  });

  testInPage("negative costs, gaps and extra lines are drawn", async (page) => {
    const { pixels, duration } = await page.evaluate(async () => {
      await addGraph({
        maxInterval: 15,
        bandLabels: false,
        lineWidth: 6,
        colors: { red: "#ff0000", blue: "#0000ff", line: "#00ff00" },
      });
      graph.replaceColumns([0, 10], { red: [60, 60], blue: [-30, -30] });
      graph.pushGap();
      graph.pushColumns([20, 30, 50, 60], { red: [60, 60, 60, 60] });
      graph.extendLine("line", [30, 20], [33, 33]);
      graph.draw();
      const points = [
        [5, 33],
        [5, -13],
        [15, 33],
        [40, 33],
        [25, 33],
      ];
      return { pixels: points.map(([x, cost]) => readPixel(graph, x, cost)), duration: graph.getStats().duration };
    });
    assert.deepEqual(pixels, [RED, BLUE, DARK_BACKGROUND, DARK_BACKGROUND, [0, 255, 0, 255]]);
    assert.equal(duration, 30);
  });

  testInPage("readings hold their levels, late samples are inserted, and old ones dropped", async (page) => {
    const result = await page.evaluate(async () => {
      await addGraph({ reorderWindow: 5 });
      graph.push(97.5, { red: 1 });
      const late = graph.getSample(97.5);
      graph.clear();
      graph.pushReadings({ web: { xs: [0, 2], levels: [100, 120] } });
      graph.pushReading("db", 1, 50);
      const held = graph.getSample(2).costs;
      graph.endSeries("db");
      graph.pushReading("web", 3, 130);
      const ended = graph.getSample(3).costs;
      graph.setOptions({ retention: { samples: 100 } });
      for (let x = 4; x < 2000; x++) graph.push(x, { web: x });
      return { late, held, ended, sampleCount: graph.getStats().sampleCount };
    });
    const { sampleCount, ...rest } = result;
    assert.deepEqual(rest, { late: { x: 97.5, costs: { red: 1 } }, held: { web: 120, db: 50 }, ended: { web: 130 } });
    assertNear(sampleCount, 164, 64);
  });

  testInPage("each option changes the picture", async (page) => {
    const font = readFileSync("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf", "base64");
    const ineffective = await page.evaluate(async (font) => {
      await addGraph({ legend: "right" });
      graph.extendLine("line", [0, 100], [10, 20]);
      const changes = [
        { title: "title" },
        { subtitle: "subtitle" },
        { yUnit: "bytes" },
        { xUnit: "unix time" },
        { timeZone: "Asia/Kolkata" },
        { timeZone: "local" },
        { limits: { budget: 50 } },
        { secondaryLines: { names: ["line"], unit: "percent" } },
        { secondaryAxis: { title: "load" } },
        { xAxis: { formatTick: (x) => `t${x}` } },
        { yAxis: { formatTick: (cost) => `€${cost}` } },
        { span: { from: 10, to: 60 } },
        { minTop: 200 },
        { bandOrder: ["blue"] },
        { highlight: "red" },
        { selection: { from: 20, to: 30 } },
        { theme: "light" },
        { theme: { base: "light", text: "#008000" } },
        { font: Uint8Array.fromBase64(font) },
        { fontSize: 10 },
        { legend: "none" },
        { showTitle: false },
        { mode: "lines" },
        { log: true },
        { hidden: ["blue"] },
        { solo: "blue" },
        { showAxes: false },
      ];
      const capturePicture = () => (graph.draw(), graph.canvas.toDataURL());
      const isIneffective = (change) => capturePicture() === (graph.setOptions(change), capturePicture());
      return changes.filter(isIneffective).map((change) => JSON.stringify(change));
    }, font);
    assert.deepEqual(ineffective, []);
  });

  testInPage("a view round-trips, and a colour group shares its pins", async (page) => {
    const selection = { from: 1, to: 2 };
    const view = {
      span: { last: 9 },
      scale: { bottom: 1, top: 80 },
      mode: "lines",
      log: true,
      hidden: ["x"],
      solo: null,
      selection,
    };
    const result = await page.evaluate(async (view) => {
      const first = await addGraph({ ...view, colorGroup: "group" });
      await waitUntil(() => first.drawCount > 0);
      await addGraph({ colorGroup: "group", colors: { red: "#123456" } });
      await waitUntil(() => first.getColor("red") === "#123456");
      graph.setOptions(first.getView());
      return graph.getView();
    }, view);
    assert.deepEqual(result, view);
  });

  testInPage("a faulty formatter is reported, and the graph is still drawn", async (page, { errors }) => {
    const pixel = await page.evaluate(async () => {
      await addGraph({ yAxis: { formatTick: (cost) => cost } });
      await waitUntil(() => graph.drawCount > 0);
      const pixel = readPixel(graph, 10, 30);
      graph.destroy();
      return pixel;
    });
    assert.deepEqual(pixel, RED);
    assert.match(errors.splice(0)[0], /the result of options.yAxis.formatTick is \d+, but must be a string/);
  });
});
