// @ts-check
"use strict";

/**
 * A drawn sample: the x of its left, middle and right; its formatted x; its named totals;
 * its bands, or null if they equal those of the previous sample; and their costs.
 * Formatted x, totals and costs are indices into the plot's texts.
 * @typedef {[number[], number, [string, number][], number[] | null, number[]]} Sample
 *
 * A drawn point of an extra line: the x of its left, middle and right; its formatted x; and its value.
 * @typedef {[number[], number, number]} LinePoint
 *
 * A plot's left, top, right and bottom; its texts; the name of each band; the bottom y and the samples of
 * each side of zero, from the top down; and the name, colour and points of each extra line.
 * @typedef {[number[], string[], Record<number, string>, [number, Sample[]][], [string, string, LinePoint[]][]]} Plot
 */

const tooltip = /** @type {HTMLElement} */ (document.getElementById("tooltip"));
/** The maximum number of names in the tooltip, for thin bands that are drawn as one path. */
const MAX_NAMES = 8;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function createSvgElement(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/**
 * @param {[string, string, string?][]} rows A name, a value, and the colour of a swatch.
 * @param {PointerEvent} event
 */
function showTooltip(rows, event) {
  tooltip.replaceChildren(...rows.flatMap(([name, value, color]) => {
    const cells = [name, value].map((textContent) => Object.assign(document.createElement("span"), { textContent }));
    if (color) {
      cells[0].className = "swatch";
      cells[0].style.setProperty("--color", color);
    }
    return cells;
  }));
  tooltip.hidden = false;
  tooltip.style.left = "0";
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const offsetFromPointer = (/** @type {number} */ position, /** @type {number} */ size, /** @type {number} */ limit) =>
    `${Math.max(0, position + 16 + size < limit ? position + 16 : position - 16 - size)}px`;
  tooltip.style.left = offsetFromPointer(event.clientX, width, document.documentElement.clientWidth);
  tooltip.style.top = offsetFromPointer(event.clientY, height, innerHeight);
}

/**
 * @param {SVGSVGElement} svg
 * @param {Element} group
 * @param {Plot} plot
 */
function setUpPlot(svg, group, [[left, top, right, bottom], texts, names, stacks, lines]) {
  for (const [, samples] of stacks) samples.forEach((sample, index) => (sample[3] ??= samples[index - 1][3]));
  /** @type {Map<string | undefined, SVGPathElement[]>} */
  const pathsOfBands = new Map();
  const paths = group.querySelectorAll("path");
  for (const path of paths) {
    const stroke = path.getAttribute("stroke");
    // A line is too thin to point at, so each gets a wide, transparent copy behind all lines.
    if (stroke && path.dataset.bands) {
      paths[0].before(createSvgElement("path", { d: path.getAttribute("d") ?? "", class: "hit-area", "data-bands": path.dataset.bands }));
    }
    path.style.color = stroke ?? path.getAttribute("fill") ?? "";
    path.classList.add(stroke ? "line" : "area");
    pathsOfBands.set(path.dataset.bands, [...(pathsOfBands.get(path.dataset.bands) ?? []), path]);
  }
  const crosshair = createSvgElement("line", { class: "crosshair", y1: top, y2: bottom });

  function clearHover() {
    group.classList.remove("hovered");
    for (const path of group.querySelectorAll(".hit")) path.classList.remove("hit");
    crosshair.remove();
    tooltip.hidden = !document.querySelector(".crosshair");
  }

  /** @param {PointerEvent} event */
  function updateHover(event) {
    clearHover();
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM()?.inverse());
    const containsPointer = (/** @type {Sample | LinePoint} */ [[from, , to]]) => from <= x && x < to;
    const sample = stacks.find(([stackBottom]) => y <= stackBottom)?.[1].find(containsPointer);
    const linePoints = lines.flatMap(([name, color, points]) => points.filter(containsPointer).map((point) => ({ name, color, point })));
    const anchor = sample ?? linePoints[0]?.point;
    if (!anchor || x < left || x > right || y < top || y > bottom) return;
    const [[, middle], xLabel] = anchor;
    for (const end of ["x1", "x2"]) crosshair.setAttribute(end, String(middle));
    group.append(crosshair);

    /** @type {[string, string, string?][]} */
    const rows = [[texts[xLabel], ""]];
    const hit = event.target instanceof SVGElement ? event.target.dataset.bands : undefined;
    const hitPaths = hit && pathsOfBands.get(hit);
    if (sample && hit && hitPaths) {
      const [, , , bands, costs] = sample;
      group.classList.add("hovered");
      for (const path of hitPaths) path.classList.add("hit");
      const [first, last] = hit.split(" ").map(Number);
      const found = (bands ?? []).flatMap((band, index) => (first <= band && band <= last ? [[band, costs[index]]] : []));
      for (const [band, cost] of found.slice(0, MAX_NAMES)) rows.push([names[band], texts[cost], hitPaths[0].style.color]);
      if (found.length > MAX_NAMES) rows.push([`and ${found.length - MAX_NAMES} more`, ""]);
      if (!found.length) rows.push([(first === last && names[first]) || "small centres", "", hitPaths[0].style.color]);
    }
    for (const [name, total] of sample?.[2] ?? []) rows.push([name, texts[total]]);
    for (const { name, color, point } of linePoints) rows.push([name, texts[point[2]], color]);
    showTooltip(rows, event);
  }

  svg.addEventListener("pointermove", updateHover);
  svg.addEventListener("pointerdown", updateHover);
  svg.addEventListener("pointerleave", (event) => event.pointerType === "touch" || clearHover());
}

/** @param {HTMLElement} cell */
function drawSparkline(cell) {
  const heights = [...(cell.dataset.sparkline ?? "")];
  const svg = createSvgElement("svg", { viewBox: `0 0 ${heights.length} 9.5`, preserveAspectRatio: "none" });
  svg.append(createSvgElement("path", { d: `M0 9.5${heights.map((height) => `V${9 - Number(height)}h1`).join("")}V9.5` }));
  cell.append(svg);
}

/** @param {HTMLElement} container */
function setUpTable(container) {
  const search = /** @type {HTMLInputElement} */ (container.querySelector("input"));
  const count = /** @type {HTMLOutputElement} */ (container.querySelector("output"));
  const more = /** @type {HTMLButtonElement} */ (container.querySelector(".more"));
  const body = /** @type {HTMLTableSectionElement} */ (container.querySelector("tbody"));
  const getSearchText = (/** @type {HTMLTableRowElement} */ row) =>
    [...row.cells].filter((cell) => !cell.dataset.value).map((cell) => cell.title || cell.textContent).join("\n").toLowerCase();
  let rows = [...body.rows].map((row) => ({ row, searchText: getSearchText(row) }));
  let limit = Number(container.dataset.page);

  function renderRows() {
    const query = search.value.trim().toLowerCase();
    const found = rows.filter(({ searchText }) => searchText.includes(query));
    const shown = found.slice(0, limit).map(({ row }) => Object.assign(row, { hidden: false }));
    body.replaceChildren();
    for (const row of shown) body.append(row);
    for (const cell of body.querySelectorAll("[data-sparkline]:not(:has(svg))")) drawSparkline(/** @type {HTMLElement} */ (cell));
    count.value = query ? `${found.length} of ${rows.length}` : `${rows.length} in all`;
    more.hidden = shown.length === found.length;
  }

  /** @param {HTMLTableCellElement} heading */
  function sortBy(heading) {
    const isNumeric = heading.classList.contains("numeric");
    const isAscending = heading.ariaSort ? heading.ariaSort === "descending" : !isNumeric;
    for (const other of container.querySelectorAll("th")) other.ariaSort = null;
    heading.ariaSort = isAscending ? "ascending" : "descending";
    const compare = new Intl.Collator("en", { numeric: true }).compare;
    rows = rows
      .map((entry) => ({ entry, cell: entry.row.cells[heading.cellIndex] }))
      .map(({ entry, cell }) => ({ entry, value: Number(cell?.dataset.value) || 0, text: cell?.textContent ?? "" }))
      .sort((a, b) => (isAscending ? 1 : -1) * (isNumeric ? a.value - b.value : compare(a.text, b.text)))
      .map(({ entry }) => entry);
    renderRows();
  }

  for (const heading of container.querySelectorAll("th")) {
    if (heading.querySelector("button")) heading.addEventListener("click", () => sortBy(heading));
  }
  search.addEventListener("input", renderRows);
  more.addEventListener("click", () => {
    limit *= 5;
    renderRows();
  });
  renderRows();
}

for (const figure of document.querySelectorAll("figure")) {
  /** @type {(Plot | null)[]} */
  const plots = JSON.parse(figure.querySelector("script")?.textContent ?? "[]");
  const svg = /** @type {SVGSVGElement} */ (figure.querySelector("svg"));
  figure.querySelectorAll(".plot").forEach((group, index) => plots[index] && setUpPlot(svg, group, plots[index]));
}
for (const container of document.querySelectorAll(".table")) setUpTable(/** @type {HTMLElement} */ (container));
