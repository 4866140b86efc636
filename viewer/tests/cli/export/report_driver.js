// Simulates user input in a report.

/**
 * Moves the pointer to a position in a plot, given as fractions of its width and height. Returns the tooltip's cells.
 * @param {number} xFraction
 * @param {number} yFraction
 */
function hover(xFraction, yFraction, plot = 0) {
  const { x, y, width, height, ownerSVGElement: svg } = document.querySelectorAll("clipPath rect")[plot];
  const inPicture = new DOMPoint(x.baseVal.value + xFraction * width.baseVal.value, y.baseVal.value + yFraction * height.baseVal.value);
  const { x: clientX, y: clientY } = inPicture.matrixTransform(svg.getScreenCTM());
  document.elementFromPoint(clientX, clientY).dispatchEvent(new PointerEvent("pointermove", { clientX, clientY, bubbles: true }));
  const box = document.getElementById("tooltip");
  return box.checkVisibility() ? [...box.children].map((cell) => cell.textContent) : [];
}

/** The names that the first table shows. */
function listNames() {
  return [...document.querySelector("tbody").rows].filter((row) => row.checkVisibility()).map((row) => row.cells[0].textContent);
}

/** @param {string} heading */
function sortBy(heading) {
  [...document.querySelectorAll("th button")].find((button) => button.textContent === heading).click();
  return listNames();
}

/** @param {string} text */
function search(text) {
  Object.assign(document.querySelector("input"), { value: text }).dispatchEvent(new Event("input"));
  return listNames();
}

function showMore() {
  document.querySelector(".more").click();
  return listNames();
}

/**
 * Stores `value` in the page, as the bytes of its JSON, which need no escaping.
 * @param {unknown} value
 */
function saveResult(value) {
  document.body.dataset.report = new TextEncoder().encode(JSON.stringify(value)).join();
}
