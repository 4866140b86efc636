// A product catalog. The planted hotspot is findRelated, and the planted leak is in recordRequest.
const crypto = require("node:crypto");
const requestLog = [];

function loadProducts(count) {
  const products = Array.from({ length: count }, (_, id) => ({ id, name: `product ${id}`, tag: `tag ${id % 997}` }));
  return JSON.parse(JSON.stringify(products));
}
function findRelated(products, tag) {
  const related = [];
  for (const product of products) if (product.tag.endsWith(tag)) related.push(product);
  return related;
}
function renderPage(related) {
  const page = related.map((product) => `<li>${JSON.stringify(product)}</li>`).join("");
  return crypto.createHash("sha256").update(page).digest("hex");
}
function recordRequest(id, digest) {
  requestLog.push({ id, digest, timings: new Array(400).fill(id) });
}
function handleRequest(products, id) {
  recordRequest(id, renderPage(findRelated(products, `g ${id % 997}`)));
}
const products = loadProducts(10000);
for (let id = 0; id < 2500; id++) handleRequest(products, id);
process.on("exit", () => requestLog.length);
