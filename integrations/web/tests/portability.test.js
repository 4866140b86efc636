import assert from "node:assert/strict";
import { WEBGL_FLAGS } from "../tools/browser.js";
import { describeBrowser } from "./fixture.js";

describeBrowser("the Rust libraries on wasm32", WEBGL_FLAGS, (testInPage) => {
  testInPage("run feeds, scopes and the egui widget", async (page) => {
    const { names, tileCount, alpha } = await page.evaluate(async () => {
      const module = await import("/target/portability/costgraph_web_portability.js");
      await module.default();
      const canvas = new OffscreenCanvas(600, 300);
      canvas.getContext("webgl2", { antialias: false, preserveDrawingBuffer: true });
      const tileCount = await module.runEguiWidget(canvas);
      const context = new OffscreenCanvas(1, 1).getContext("2d");
      context.drawImage(canvas, -200, -150);
      return { names: module.runFeed(), tileCount, alpha: context.getImageData(0, 0, 1, 1).data[3] };
    });
    assert.deepEqual(names, ["physics", "audio"]);
    assert.ok(tileCount > 0);
    assert.equal(alpha, 255, "a band covers the transparent canvas");
  });
});
