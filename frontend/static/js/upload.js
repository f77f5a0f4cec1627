// Sends chosen or dropped replays, folders and zips to the API, a few at a time.

const AT_ONCE = 3;
const form = /** @type {HTMLFormElement} */ (document.getElementById("upload"));
const panel = /** @type {HTMLElement} */ (document.getElementById("sending"));
const [status, bar, failures] = /** @type {[HTMLElement, HTMLProgressElement, HTMLElement]} */ ([
  ...panel.children,
]);

/** @type {File[]} */
const waiting = [];
/** Bytes sent so far of each file in this batch. @type {Map<File, number>} */
const sent = new Map();
/** Where in a dropped folder each file was. @type {WeakMap<File, string>} */
const paths = new WeakMap();
let senders = 0;
let ended = 0;
/** Whether a file has arrived since the panel of imports last asked the server. */
let unreported = false;

/** In a folder, only these count; the rest is other files and macOS's litter. @param {File} file */
const wanted = (file) => /\.(sc2replay|zip)$/i.test(file.name) && !file.name.startsWith("._");

/** @param {FileSystemEntry} entry @returns {Promise<File[]>} */
async function filesIn(entry) {
  if (entry.isFile) {
    const file = /** @type {FileSystemFileEntry} */ (entry);
    /** @type {File} */
    const found = await new Promise((resolve, reject) => file.file(resolve, reject));
    paths.set(found, entry.fullPath);
    return [found];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return files.filter(wanted);
    files.push(...(await Promise.all(some.map(filesIn))).flat());
  }
}

/** @param {string} name @param {string} message */
function fail(name, message) {
  const item = failures.appendChild(document.createElement("li"));
  item.append(
    Object.assign(document.createElement("strong"), { textContent: name }),
    ` ${message}`,
  );
  show();
}

function show() {
  const busy = ended < sent.size;
  panel.hidden = !busy && !failures.children.length;
  bar.hidden = !busy;
  status.textContent = busy
    ? `Sending files: ${ended} of ${sent.size}. Keep this page open.`
    : "Not sent:";
  bar.max = [...sent.keys()].reduce((sum, file) => sum + file.size, 1);
  bar.value = [...sent.values()].reduce((sum, bytes) => sum + bytes, 0);
}

/** XMLHttpRequest, because fetch reports no progress. @param {File} file @returns {Promise<XMLHttpRequest>} */
function post(file) {
  const body = new FormData(form);
  body.set("replay", file);
  const folder = (paths.get(file) ?? file.webkitRelativePath).split("/").at(-2) ?? "";
  body.set("folder", folder.slice(0, 100));
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "json";
  request.upload.onprogress = ({ loaded }) => {
    sent.set(file, Math.min(loaded, file.size));
    show();
  };
  request.send(body);
  return new Promise((resolve) => (request.onloadend = () => resolve(request)));
}

/** @param {File} file */
async function send(file) {
  let answer = await post(file);
  while (answer.status === 429) {
    const seconds = Number(answer.getResponseHeader("Retry-After")) || 5;
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    answer = await post(file);
  }
  if (answer.status === 202) return;
  const fallback = "The file did not arrive. Check its size and your connection, and add it again.";
  fail(file.name, answer.response?.error?.message ?? fallback);
}

function report() {
  unreported = true;
  document.body.dispatchEvent(new Event("upload-sent"));
}

async function sender() {
  senders += 1;
  for (let file; (file = waiting.shift());) {
    await send(file);
    ended += 1;
    show();
    report();
  }
  senders -= 1;
}

/** @param {File[]} files */
function add(files) {
  if (!senders) {
    sent.clear();
    ended = 0;
    failures.replaceChildren();
  }
  if (!files.length) fail("That folder", "holds no .SC2Replay or .zip files.");
  for (const file of files) {
    waiting.push(file);
    sent.set(file, 0);
  }
  while (senders < AT_ONCE && waiting.length) void sender();
  show();
}

// The panel of imports replaces itself, and is deaf until its successor is there.
const isImports = (/** @type {Event} */ { target }) =>
  target === document.getElementById("uploads");
document.addEventListener("htmx:beforeRequest", (event) => (unreported &&= !isImports(event)));
document.addEventListener("htmx:load", (event) => unreported && isImports(event) && report());

form.addEventListener("change", (event) => {
  const input = /** @type {HTMLInputElement} */ (event.target);
  const files = [...(input.files ?? [])];
  add(input.webkitdirectory ? files.filter(wanted) : files);
  input.value = "";
});

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
document.addEventListener("dragleave", (event) => {
  if (!event.relatedTarget) document.body.classList.remove("dropping");
});
document.addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  const items = [...(event.dataTransfer?.items ?? [])].filter((item) => item.kind === "file");
  if (!items.length) return;
  event.preventDefault();
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry) : [/** @type {File} */ (item.getAsFile())];
  });
  Promise.all(found).then(
    (files) => add(files.flat()),
    (error) => fail("That folder", `could not be read: ${error}`),
  );
});
window.addEventListener("beforeunload", (event) => {
  if (senders) event.preventDefault();
});
