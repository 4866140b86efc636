import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { WEBGL_FLAGS } from "../tools/browser.js";
import { describeBrowser } from "./fixture.js";

const HP_HEADER = 'JOB "job"\nDATE "today"\nSAMPLE_UNIT "seconds"\nVALUE_UNIT "bytes"\n';

function readInPage(page, bytes, options) {
  const read = async ([base64, options]) => {
    const { readProfile } = await import("/readers/dist/readers.js");
    const { data, ...file } = await readProfile(new File([Uint8Array.fromBase64(base64)], "input.txt"), options);
    return { ...file, names: data.names, xs: [...data.xs], costs: [...data.costs] };
  };
  return page.evaluate(read, [Buffer.from(bytes).toString("base64"), options]);
}

describeBrowser("the readers", WEBGL_FLAGS, (testInPage) => {
  testInPage("read a compressed table with options", async (page) => {
    const table = gzipSync("time,pid,rss\n2027-01-01 01:00:00,4001,100\n2027-01-01 01:00:00,4002,300\n");
    const { names, xs, costs } = await readInPage(page, table, { nameColumn: "pid", timeZone: "Europe/Paris" });
    assert.deepEqual(
      { names, xs, costs },
      { names: ["4001", "4002"], xs: [Date.UTC(2027, 0) / 1000], costs: [100, 300] },
    );
  });

  testInPage("accept the options that their messages name", async (page) => {
    const table = "x,Total,a,b\n0,3,2,1\n1,5,3,2\n";
    const { notes, warnings } = await readInPage(page, table);
    assert.match([...notes, ...warnings].join(), /pass options\.literal/);
    assert.deepEqual((await readInPage(page, table, { literal: true })).names, ["Total", "a", "b"]);
    assert.deepEqual((await readInPage(page, "x,a,b\n0,1,2\n1,,3\n", { missing: "hold" })).costs, [1, 2, 1, 3]);
    await assert.rejects(readInPage(page, table, { xColumn: "a", nameColumn: "a" }), /twice in options\.xColumn/);
    await assert.rejects(readInPage(page, table, { missing: "skip" }), /options\.missing must be/);
  });

  testInPage("follow a time zone's changes of offset", async (page) => {
    const table = "time,rss\n2027-03-14 01:59:59,1\n2027-03-14 03:00:00,2\n";
    const { xs } = await readInPage(page, table, { timeZone: "America/St_Johns" });
    const changeTime = Date.UTC(2027, 2, 14, 5, 30) / 1000;
    assert.deepEqual(xs, [changeTime - 1, changeTime]);
  });

  testInPage("keep the readable part of a damaged file, and reject an unreadable one", async (page) => {
    const damaged = `${HP_HEADER}BEGIN_SAMPLE 1\na\t5\nEND_SAMPLE 1\nBEGIN_SAMPLE two\na\t6\nEND_SAMPLE 2\n`;
    const { costs, warnings } = await readInPage(page, damaged);
    assert.deepEqual(costs, [5]);
    assert.match(warnings.join(), /input\.txt.*8/);
    await assert.rejects(readInPage(page, [0, 1, 2, 3]), /input\.txt/);
    await assert.rejects(readInPage(page, "", { xcolumn: "a" }), /options.xcolumn is not a known option/);
  });

  testInPage("are loaded by the demo only when a file is dropped", async (page, { url }) => {
    const readerRequests = [];
    page.on("request", (request) => request.url().includes("readers") && readerRequests.push(request.url()));
    await page.goto(`${url}/demo/`);
    await page.locator("#frames[aria-description*=render]").waitFor();
    assert.deepEqual(readerRequests, []);

    const dropFile = (text) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text], "imaging.massif"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    };
    await page.evaluate(
      dropFile,
      readFileSync(new URL("../../../testdata/massif/imaging.massif", import.meta.url), "utf8"),
    );
    await page.locator("#profile[aria-description^='Stacked graph']").waitFor();
    assert.match(await page.textContent("#status"), /^imaging\.massif: massif, \d+ samples/);
  });
});
