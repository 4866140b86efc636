// What the server's pages cannot do with links and forms. The server bundles this file as it is.

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const fileInput = /** @type {HTMLInputElement | null} */ (document.getElementById("upload"));
/** The files that are queued or being sent. */
let pendingCount = 0;
let uploadQueue = Promise.resolve();

// The breakpoints are those of page.css, and the cookie's values those of display.rs.
const mediaQueries = ["(prefers-color-scheme: dark)", "(width < 560px)", "(width < 1000px)"].map((query) =>
  matchMedia(query),
);

/** Tells the server the theme and the width, and reloads if the graphs were drawn for others. */
function updateDisplay() {
  const [isDark, isNarrow, isMedium] = mediaQueries.map((query) => query.matches);
  const display = `${isDark ? "dark" : "light"}-${isNarrow ? "narrow" : isMedium ? "medium" : "wide"}`;
  const cookie = `costgraph_display=${display}`;
  const wasStored = document.cookie.includes(cookie);
  document.cookie = `${cookie}; path=/; max-age=31536000; samesite=lax`;
  // Only a change of the cookie can change the page. Otherwise reloading would never end.
  const isStale = display !== main.dataset.display && !wasStored && document.cookie.includes(cookie);
  if (isStale && pendingCount === 0 && document.querySelector("figure")) location.reload();
}

/**
 * Sends a file, and resolves to an error message, or to "" on success.
 * @param {File} file
 * @param {HTMLProgressElement} progress
 * @returns {Promise<string>}
 */
function uploadFile(file, progress) {
  const { promise, resolve } = Promise.withResolvers();
  if (file.size > Number(fileInput?.dataset.maxBytes)) {
    return Promise.resolve(`the file is larger than the limit of ${fileInput?.dataset.limit}`);
  }
  // `fetch` reports no upload progress.
  const request = new XMLHttpRequest();
  request.open("PUT", `/api/runs/${encodeURIComponent(file.name)}`);
  request.upload.onprogress = ({ loaded, total }) => (progress.value = total ? loaded / total : 0);
  request.onload = () => resolve(request.status === 201 ? "" : request.responseText || `status ${request.status}`);
  request.onerror = () => resolve("the file cannot be read, or the connection failed");
  request.send(file);
  return promise;
}

/**
 * Uploads files one at a time, in the order of their names, which becomes the order of the runs.
 * @param {Iterable<File>} files
 */
function enqueueFiles(files) {
  const list = /** @type {HTMLElement} */ (document.getElementById("uploads"));
  for (const file of [...files].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }))) {
    const item = list.appendChild(document.createElement("li"));
    const progress = Object.assign(document.createElement("progress"), { value: 0 });
    item.append(Object.assign(document.createElement("span"), { textContent: file.name }), progress);
    pendingCount += 1;
    uploadQueue = uploadQueue.then(async () => {
      const error = await uploadFile(file, progress);
      item.className = error ? "failed" : "added";
      progress.replaceWith(Object.assign(document.createElement("output"), { textContent: error || "Added" }));
      pendingCount -= 1;
      if (pendingCount > 0) return;
      // A reload would clear the errors before they are read.
      const refreshLink = document.getElementById("refresh");
      if (!list.querySelector(".failed")) location.assign(location.pathname);
      else if (refreshLink) refreshLink.hidden = !list.querySelector(".added");
    });
  }
  list.scrollIntoView({ block: "nearest" });
}

if (fileInput) {
  document.getElementById("origin")?.replaceChildren(location.origin);
  fileInput.addEventListener("change", () => {
    enqueueFiles(fileInput.files ?? []);
    fileInput.value = "";
  });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      main.classList.toggle("dragging", type === "dragover");
      if (type === "drop") enqueueFiles(event.dataTransfer.files);
    });
  }
  addEventListener("beforeunload", (event) => pendingCount > 0 && event.preventDefault());
}

main.addEventListener("submit", (event) => {
  const question = /** @type {HTMLElement} */ (event.target).dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

main.addEventListener("click", ({ target }) => {
  if (!(target instanceof SVGElement) || target.dataset.function === undefined) return;
  const url = new URL(target.closest("section")?.dataset.url ?? "", location.href);
  url.searchParams.set("function", target.dataset.function);
  location.assign(url);
});

for (const query of mediaQueries) query.addEventListener("change", updateDisplay);
updateDisplay();
