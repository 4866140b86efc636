// Runs each test in headless Chromium, against its own server on loopback.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

export const TESTDATA = path.join(import.meta.dirname, "../../../testdata");

const { COSTGRAPH, CHROMIUM } = process.env;
assert.ok(COSTGRAPH && CHROMIUM, "COSTGRAPH and CHROMIUM are not set; run scripts/test-serve");
const browser = await chromium.launch({ executablePath: CHROMIUM });
after(() => browser.close());

/**
 * @typedef {object} Fixture
 * @property {import("playwright-core").Page} page A page that has opened the printed URL.
 * @property {string} origin
 * @property {string} token
 * @property {(...args: string[]) => string} runBoardCommand Runs `costgraph board BOARD ...` in the test data.
 * @property {() => Promise<import("playwright-core").Page>} openOtherBrowser A page with no cookies.
 */

/**
 * Defines a test with an empty board. It fails on an uncaught exception or a violation of the content security policy.
 * @param {string} name
 * @param {(fixture: Fixture) => Promise<void>} run
 */
export function testWithServer(name, run) {
  test(name, async (context) => {
    const directory = await mkdtemp(path.join(tmpdir(), "costgraph-"));
    const [executable, board] = [String(COSTGRAPH), path.join(directory, "nightly.toml")];
    const server = spawn(executable, ["serve", board, "-p", "0", "--max-upload", "1"], {
      env: { ...process.env, COSTGRAPH_TOKEN: "" },
      stdio: ["ignore", "pipe", "inherit"],
    });
    context.after(async () => {
      server.kill();
      await once(server, "exit");
      await rm(directory, { recursive: true });
    });
    const url = new URL((await once(createInterface({ input: server.stdout }), "line"))[0]);

    /** @type {string[]} */
    const errors = [];
    const openOtherBrowser = async () => {
      const page = await browser.newPage({ viewport: { width: 1300, height: 900 } });
      context.after(() => page.close());
      page.setDefaultTimeout(60_000);
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("console", (message) => /Content Security Policy/.test(message.text()) && errors.push(message.text()));
      return page;
    };
    const page = await openOtherBrowser();
    await page.goto(url.href);
    await run({
      page,
      origin: url.origin,
      token: String(url.searchParams.get("token")),
      runBoardCommand: (...args) =>
        execFileSync(executable, ["board", board, ...args], { cwd: TESTDATA, encoding: "utf8" }),
      openOtherBrowser,
    });
    assert.deepEqual(errors, []);
  });
}
