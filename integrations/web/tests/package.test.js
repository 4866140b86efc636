// Installs the output of `npm pack` into a new project, and runs the snippet of docs/web.md there.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { globSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";
import { gzipSync } from "node:zlib";
import { build, createServer } from "vite";
import { PACKAGE_DIRECTORY, serveDirectory, WEBGL_FLAGS } from "../tools/browser.js";
import { describeBrowser } from "./fixture.js";

const MAX_GZIPPED_BYTES = 1.3 * 2 ** 20;
const [, snippet] = readFileSync(path.join(PACKAGE_DIRECTORY, "../../docs/web.md"), "utf8").match(/```html\n(.*?)```/s);
const projectDirectory = mkdtempSync(path.join(tmpdir(), "costgraph-web-"));
const writeProjectFile = (name, text) => writeFileSync(path.join(projectDirectory, name), text);
const runInProject = (command, ...parameters) =>
  execFileSync(command, parameters, { cwd: projectDirectory, encoding: "utf8" });

before(() => {
  writeProjectFile("package.json", '{ "type": "module" }');
  runInProject("npm", "pack", "--silent", PACKAGE_DIRECTORY, path.join(PACKAGE_DIRECTORY, "readers"));
  runInProject("npm", "install", "--offline", "--no-audit", ...globSync(path.join(projectDirectory, "*.tgz")));
  writeProjectFile("index.html", `<!doctype html>\n${snippet}`);
  writeProjectFile(
    "plain.html",
    `<!doctype html>\n${snippet.replace('"costgraph"', '"./node_modules/costgraph/dist/index.js"')}`,
  );
});
after(() => rmSync(projectDirectory, { recursive: true }));

test("the package is within its size limit", (context) => {
  let total = 0;
  for (const file of globSync(path.join(projectDirectory, "node_modules/costgraph/dist/**/*.{js,ttf,wasm}"))) {
    total += gzipSync(readFileSync(file), { level: 9 }).length;
  }
  context.diagnostic(`${total} bytes gzipped`);
  assert.ok(total > 0 && total <= MAX_GZIPPED_BYTES, `${total} bytes gzipped`);
});

test("the types accept the snippet and reject misuse", () => {
  const [, script] = snippet.match(/<script.*?>(.*)<\/script>/s);
  writeProjectFile(
    "main.ts",
    `${script.replace('querySelector("canvas")', "$&!")}
    graph.load((await (await import("costgraph-readers")).readProfile(new Blob())).data);
    // @ts-expect-error
    graph.setOptions({ mode: "pie" });
    // @ts-expect-error
    graph.on("rangeselect", (range) => range.name);`,
  );
  const tsc = path.join(PACKAGE_DIRECTORY, "node_modules/.bin/tsc");
  assert.equal(runInProject(tsc, "--noEmit", "--strict", "--module", "nodenext", "main.ts"), "");
});

describeBrowser("the snippet", WEBGL_FLAGS, (testInPage) => {
  async function assertSnippetRuns(page, url) {
    await page.goto(url);
    const canvas = page.locator("canvas[aria-description*=parser]");
    await canvas.waitFor();
    const countPinnedPixels = () => {
      const canvas = document.querySelector("canvas");
      const context = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
      context.drawImage(canvas, 0, 0);
      const pixels = new Uint32Array(context.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
      return pixels.filter((pixel) => pixel === 0xff4d48e5).length > 500;
    };
    await page.waitForFunction(countPinnedPixels);
    assert.equal(await canvas.getAttribute("aria-label"), "heap");
    await page.goto("about:blank");
  }

  testInPage("runs from a plain module script", async (page, { context }) => {
    const server = await serveDirectory(projectDirectory);
    context.after(server.close);
    await assertSnippetRuns(page, `${server.url}/plain.html`);
  });

  testInPage("runs from a Vite build", async (page, { context }) => {
    await build({ root: projectDirectory, logLevel: "warn" });
    const server = await serveDirectory(path.join(projectDirectory, "dist"));
    context.after(server.close);
    await assertSnippetRuns(page, server.url);
  });

  testInPage("runs from Vite's development server", async (page, { context }) => {
    writeProjectFile("favicon.ico", "");
    const server = await createServer({
      root: projectDirectory,
      logLevel: "warn",
      server: { host: "127.0.0.1", port: 0 },
    });
    context.after(() => server.close());
    await server.listen();
    await assertSnippetRuns(page, server.resolvedUrls.local[0]);
  });
});
