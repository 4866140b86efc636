import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import path from "node:path";
import { TESTDATA, testWithServer } from "./fixture.js";

/** @typedef {import("playwright-core").Page} Page */

const RUNS = [1, 2, 3, 4].map((number) => `callgrind/imaging-run${number}.callgrind`);

/** @type {(page: Page, role: "link" | "button", name: string) => Promise<void>} */
async function navigateByClick(page, role, name) {
  await Promise.all([page.waitForEvent("load"), page.getByRole(role, { name, exact: true }).first().click()]);
}

/** @type {(page: Page, files: [string, string][]) => Promise<void>} */
function dropFiles(page, files) {
  return page.evaluate((files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
    document.querySelector("h1")?.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, files);
}

/** @type {(page: Page) => Promise<string[]>} */
const listRuns = (page) => page.locator(".runs td:first-child").allTextContents();

testWithServer("from an empty board to the line that got slower", async (fixture) => {
  const { page, origin, runBoardCommand } = fixture;
  assert.equal(page.url(), `${origin}/`);
  assert.equal(await page.textContent("h1"), "This board has no runs yet");
  assert.ok((await page.textContent("pre"))?.endsWith(`${origin}/api/runs/NAME`));
  const paths = RUNS.toReversed().map((run) => path.join(TESTDATA, run));
  await Promise.all([page.waitForEvent("load"), page.setInputFiles("#upload", paths)]);
  assert.deepEqual(await listRuns(page), paths.map((run) => path.basename(run)));

  await navigateByClick(page, "link", "New scenario");
  assert.equal(await page.locator("#functions option[value=main]").count(), 1);
  await page.getByLabel("Name").fill("Filters");
  await page.getByLabel("Metric").selectOption("Ir");
  await page.locator("[name=library]").selectOption({ label: "libfilters.so" });
  await page.getByLabel("Entry function").fill("main");
  await navigateByClick(page, "button", "Save");
  assert.match(runBoardCommand("list"), /Filters: metric Ir, entry main, library .*libfilters/);
  assert.equal(await page.innerText(".page-header p"), "metric Ir, entry main, library libfilters.so");
  const plot = await page.locator("figure svg").boundingBox();
  assert.ok(plot);
  await page.mouse.move(plot.x + 150, plot.y + plot.height - 60);
  assert.match(await page.innerText("#tooltip"), /imaging-run1/);

  await page.getByLabel("Earlier run").selectOption("imaging-run1.callgrind");
  await navigateByClick(page, "button", "Compare");
  assert.match(await page.innerText(".statistics"), /imaging-run1.callgrind[^]*imaging-run4.callgrind[^]*\+\d/);
  const sharedUrl = page.url();
  const changes = await page.innerText(".table");
  assert.match(changes, /blur/);

  runBoardCommand("add", "--source-dir", "programs");
  await navigateByClick(page, "link", "imaging-run4.callgrind");
  assert.match(await page.innerText(".listings"), /Hot path[^]*main[^]*filters\.c[^]*for \(/);
  await Promise.all([page.waitForEvent("load"), page.locator("[data-function=gaussian_blur]").first().click()]);
  assert.equal(new URL(page.url()).searchParams.get("function"), "gaussian_blur");
  assert.equal(await page.locator("figure.flame").count(), 1);

  const otherPage = await fixture.openOtherBrowser();
  assert.equal((await otherPage.goto(sharedUrl))?.status(), 401);
  await otherPage.getByLabel("Token").fill(fixture.token);
  await navigateByClick(otherPage, "button", "Sign in");
  assert.deepEqual([otherPage.url(), await otherPage.innerText(".table")], [sharedUrl, changes]);
});

testWithServer("editing and removing scenarios and runs", async ({ page, origin, runBoardCommand }) => {
  runBoardCommand("add", ...RUNS, "--scenario", "Old", "--library", "filt", "--fold", "1");
  await page.goto(`${origin}/trend?scenario=Old`);
  await navigateByClick(page, "link", "Edit");
  await page.getByLabel("Name").fill("New");
  await page.getByLabel("Only my code").check();
  await page.getByLabel("Hide these centres").fill("blur\n(");
  await navigateByClick(page, "button", "Save");
  assert.match(await page.getByRole("alert").innerText(), /hide: "\(" is not a regular expression/);
  await page.getByLabel("Hide these centres").fill("blur\nsharpen");
  await navigateByClick(page, "button", "Save");
  assert.match(runBoardCommand("list"), /scenarios:\n {2}New: library filt, only my code, hide blur and sharpen, fold under 1%\n$/);

  await navigateByClick(page, "link", "Edit");
  page.once("dialog", (dialog) => dialog.dismiss());
  await page.getByRole("button", { name: "Remove" }).click();
  page.on("dialog", (dialog) => dialog.accept());
  await navigateByClick(page, "button", "Remove");
  await navigateByClick(page, "link", "Runs");
  await navigateByClick(page, "button", "Remove");
  assert.equal((await listRuns(page)).length, 3);
  assert.match(runBoardCommand("list"), /run3.callgrind\nscenarios: none/);
});

testWithServer("dropped files show progress and errors, and names stay text", async ({ page }) => {
  const name = `<img src=x> & "a" #1?%41.folded`;
  // Holding the first request keeps the uploads in progress.
  const heldRoute = new Promise((resolve) => page.route("**/api/runs/*", resolve, { times: 1 }));
  await dropFiles(page, [
    [name, "main;<img src=y> 7\nmain;</script><img src=z> 2\n"],
    ["large.folded", "main 1\n".repeat(200_000)],
    ["notes.txt", "This is no profile.\n"],
  ]);
  const route = await heldRoute;
  assert.equal(await page.locator("#uploads progress").count(), 3);
  await route.continue();
  await page.waitForSelector("#refresh");
  const [added, tooLarge, unreadable] = await page.locator("#uploads output").allTextContents();
  assert.deepEqual([added, tooLarge], ["Added", "the file is larger than the limit of 1.00 MiB"]);
  assert.match(unreadable, /^notes\.txt/);

  await navigateByClick(page, "link", "Show the added runs");
  assert.deepEqual(await listRuns(page), [name]);
  await navigateByClick(page, "link", "New scenario");
  await page.getByLabel("Name").fill(name);
  await navigateByClick(page, "button", "Save");
  for (const link of [name, `‹ ${name}`]) {
    assert.deepEqual([await page.textContent("h1"), await page.locator("main img").count()], [name, 0]);
    assert.match(await page.innerText(".table"), /<img src=y>/);
    await navigateByClick(page, "link", link);
  }
});

testWithServer("graphs follow the theme, and pages fit a phone", async ({ page, origin, runBoardCommand }) => {
  runBoardCommand("add", ...RUNS, "--source-dir", "programs", "--scenario", "Main", "--entry", "main");
  await page.reload();
  await page.emulateMedia({ colorScheme: "dark" });
  await page.waitForSelector("main[data-display=dark-wide]");
  await page.setViewportSize({ width: 360, height: 740 });
  await page.waitForSelector("main[data-display=dark-narrow]");
  for (const url of ["/", "/runs", "/trend?scenario=Main", "/compare", "/run", "/edit?scenario=Main"]) {
    assert.equal((await page.goto(origin + url))?.status(), 200);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, url);
    assert.equal(await page.locator("figure svg:not([width='360'])").count(), 0, url);
  }
});

testWithServer("a page of another origin can neither read nor change", async ({ page, origin, runBoardCommand }) => {
  runBoardCommand("add", "--scenario", "Kept");
  // Another port of the same host, so the browser does attach the cookie.
  const otherSite = createServer((_, response) => response.setHeader("content-type", "text/html").end("<body>"));
  await once(otherSite.listen(0, "127.0.0.1"), "listening");
  try {
    await page.goto(`http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (otherSite.address()).port}`);
    const results = await page.evaluate((origin) => {
      const requests = ["GET", "DELETE"].map((method) =>
        fetch(`${origin}/api/scenarios${method === "GET" ? "" : "/Kept"}`, { method, credentials: "include" }),
      );
      return Promise.allSettled(requests).then((results) => results.map(({ status }) => status));
    }, origin);
    assert.deepEqual(results, ["rejected", "rejected"]);
    await page.setContent(`<form method=post action="${origin}/edit/remove"><button name=name value=Kept>Go`);
    await navigateByClick(page, "button", "Go");
    assert.match(await page.innerText("body"), /requests from other sites are refused/);
    assert.match(runBoardCommand("list"), /Kept/);
  } finally {
    otherSite.close().closeAllConnections();
  }
});
