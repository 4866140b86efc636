// Turns the output of wasm-bindgen into the packages in dist/ and readers/dist/. scripts/build-web runs it.
// Usage: node tools/assemble.js [--unoptimized]

import { execFile, execFileSync } from "node:child_process";
import { cpSync, globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import subsetFont from "subset-font";
import { minifySync } from "vite";

/** The code points of the default font. All of DejaVu Sans would be a third of the download. */
const FONT_RANGES = [
  [0x0020, 0x017f], // Latin, with Latin Extended-A
  [0x0218, 0x021b], // Romanian
  [0x0384, 0x03ce], // Greek
  [0x0400, 0x045f], // Cyrillic
  [0x0490, 0x0491],
  [0x2000, 0x203a], // Spaces and punctuation
  [0x20a9, 0x20bd], // Currency signs
  [0x2190, 0x2195], // Arrows
  [0x2212, 0x2212], // Minus
  [0x221e, 0x221e], // Infinity
  [0x2248, 0x2248],
  [0x2260, 0x2265], // Relations
  [0xfffd, 0xfffd], // The replacement character
];

/** Subsets the file that native builds embed, so that text has the same pixels. */
async function createDefaultFont() {
  const parameters = ["metadata", "--format-version=1", "--locked", "--filter-platform=wasm32-unknown-unknown"];
  const { packages } = JSON.parse(execFileSync("cargo", parameters, { maxBuffer: 1 << 28 }));
  const crateDirectory = path.dirname(packages.find(({ name }) => name === "dejavu").manifest_path);
  const [fontPath] = globSync(path.join(crateDirectory, "**", "DejaVuSans.ttf"));
  const codePoints = FONT_RANGES.flatMap(([from, to]) => Array.from({ length: to - from + 1 }, (_, i) => from + i));
  return subsetFont(readFileSync(fontPath), String.fromCodePoint(...codePoints), { targetFormat: "sfnt" });
}

/** Copies the files of `directory` that match `patterns` to `outputDirectory`. */
function copyFiles(directory, patterns, outputDirectory) {
  for (const file of globSync(patterns, { cwd: directory })) {
    cpSync(path.join(directory, file), path.join(outputDirectory, file));
  }
}

process.chdir(path.join(import.meta.dirname, ".."));
for (const directory of ["dist", "readers/dist", "target/tsc"]) rmSync(directory, { recursive: true, force: true });
execFileSync("node_modules/.bin/tsc", { stdio: "inherit" });

copyFiles("target/tsc", ["!(readers).js", "{index,graph,types}.d.ts"], "dist");
copyFiles("src", ["generated/*_graph*.{js,wasm}"], "dist");
copyFiles("../..", ["LICENSE-*"], "dist");
writeFileSync("dist/generated/font.ttf", await createDefaultFont());

for (const file of globSync("dist/**/*.js")) {
  writeFileSync(
    file,
    minifySync(file, readFileSync(file, "utf8"), { module: true, compress: { target: "es2022" } }).code,
  );
}

copyFiles("target/tsc", ["{readers,time-zone}.js", "{readers,types}.d.ts"], "readers/dist");
copyFiles("src", ["generated/*_readers*.{js,wasm}"], "readers/dist");
copyFiles("../..", ["LICENSE-{APACHE,MIT}"], "readers/dist");

// Sorting by name puts similar functions within gzip's 32 KiB window. `-Oz` takes far longer, and gains 2 kB.
if (!process.argv.includes("--unoptimized")) {
  const passes = [
    "--duplicate-function-elimination",
    "--coalesce-locals",
    "--reorder-locals",
    "--vacuum",
    "--reorder-functions-by-name",
    "--strip-debug",
    "--strip-producers",
  ];
  const optimize = (file) => promisify(execFile)("node_modules/.bin/wasm-opt", [file, ...passes, "-o", file]);
  await Promise.all(globSync("{.,readers}/dist/generated/*.wasm").map(optimize));
}
