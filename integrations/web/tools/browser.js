// Headless Chromium and a static file server, for the tests and the race.

import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { chromium } from "playwright-core";

export const PACKAGE_DIRECTORY = path.join(import.meta.dirname, "..");

/** WebGL 2 on SwiftShader, Chromium's software rasteriser. */
export const WEBGL_FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
/** WebGPU too. Without Vulkan in the compositor, a device is lost as soon as it draws to a canvas. */
export const WEBGPU_FLAGS = [
  ...WEBGL_FLAGS,
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];

const CONTENT_TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
};

/** Launches the browser that `CHROMIUM` names, or else `chromium` on `PATH`. */
export function launchBrowser(flags) {
  const candidates = process.env.PATH.split(path.delimiter).map((directory) => path.join(directory, "chromium"));
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!executablePath) throw new Error("chromium is not on PATH; install it, or set CHROMIUM to the browser's path");
  return chromium.launch({ executablePath, args: flags });
}

/** Serves `directory` on a free loopback port. Returns its URL and a function that stops it. */
export async function serveDirectory(directory) {
  const server = createServer(async (request, response) => {
    // Parsing the URL removes any `..` segments.
    const { pathname } = new URL(request.url, "http://localhost");
    const file = path.join(directory, pathname.replace(/\/$/, "/index.html"));
    const body = await readFile(file).catch(() => undefined);
    response.writeHead(body ? 200 : pathname === "/favicon.ico" ? 204 : 404, {
      "content-type": CONTENT_TYPES[path.extname(file)] ?? "application/octet-stream",
      // Isolation raises the resolution of `performance.now()` from 100 to 5 microseconds.
      "cross-origin-opener-policy": "same-origin",
      "cross-origin-embedder-policy": "require-corp",
    });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}
