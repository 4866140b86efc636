// Runs tests in pages of headless Chromium.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { launchBrowser, PACKAGE_DIRECTORY, serveDirectory, WEBGL_FLAGS, WEBGPU_FLAGS } from "../tools/browser.js";

/** Generous, because a software rasteriser on a loaded machine can take seconds for a frame. */
export const TIMEOUT_MS = 180_000;
export const RED = [255, 0, 0, 255];
export const BLUE = [0, 0, 255, 255];
export const DARK_BACKGROUND = [0x14, 0x17, 0x1c, 255];
export const FLAGS_BY_BACKEND = { webgl2: WEBGL_FLAGS, webgpu: WEBGPU_FLAGS };

/**
 * Defines a suite that shares a browser. `defineTests` gets a function `(name, run, pageOptions)` that defines a test
 * with a new page. The test fails on an uncaught exception or a console error, unless it removes that from `errors`.
 */
export function describeBrowser(name, flags, defineTests) {
  describe(name, () => {
    let browser, server;
    before(
      async () => ([browser, server] = await Promise.all([launchBrowser(flags), serveDirectory(PACKAGE_DIRECTORY)])),
    );
    after(() => Promise.all([browser?.close(), server?.close()]));
    defineTests((testName, run, pageOptions) =>
      test(testName, async (context) => {
        const page = await browser.newPage({ viewport: { width: 1000, height: 700 }, ...pageOptions });
        context.after(() => page.close());
        const errors = [];
        page.setDefaultTimeout(TIMEOUT_MS);
        page.on("pageerror", (error) => errors.push(error.message));
        page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
        await page.goto(`${server.url}/tests/page/`);
        await run(page, { errors, url: server.url, context });
        assert.deepEqual(errors, []);
      }),
    );
  });
}

/** Like `describeBrowser`, once for each back end, whose name is the second argument of `defineTests`. */
export function describeBackends(name, defineTests) {
  for (const [backend, flags] of Object.entries(FLAGS_BY_BACKEND)) {
    describeBrowser(`${name} on ${backend}`, flags, (testInPage) => defineTests(testInPage, backend));
  }
}

export function assertNear(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}
