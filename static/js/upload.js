// Sends files one at a time, each with its own progress, and then the empty form, which leads to the overview.
const form = document.getElementById("upload");
const input = form.elements.files;
const zone = form.querySelector(".dropzone");
const list = form.querySelector("ul");
const continueButton = form.querySelector("[data-continue]");
const waiting = [];
let sending = false;
let anySent = false;

function addRow(file) {
  const row = document.getElementById("upload-row").content.firstElementChild.cloneNode(true);
  row.querySelector(".path").textContent = file.name;
  row.querySelector("progress").ariaLabel = file.name;
  list.append(row);
  list.hidden = false;
  return row;
}

function failure(request) {
  if (request.status === 413) return "It is larger than the server, or a proxy in front of it, accepts.";
  if (request.status === 507) return "The server's disk is full. Free some space, then try again.";
  if (request.status === 0) return "It could not be sent. Check the connection and try again.";
  if (request.status < 404) return "You are no longer signed in. Reload the page.";
  return `The server answered ${request.status}. Try again.`;
}

// Resolves to what became of the file: { error, repeat }.
function send(file, row) {
  if (file.size > Number(form.dataset.maxBytes)) {
    return { error: `It is over ${form.dataset.maxText}. Compress or split it.` };
  }
  const body = new FormData(form);
  body.set("files", file);
  body.set("more", "");
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "json";
  request.upload.onprogress = ({ loaded, total }) => {
    row.querySelector("progress").value = loaded / total;
    row.querySelector("[data-state]").textContent = loaded < total ? `${Math.floor((100 * loaded) / total)}%` : "Storing";
  };
  return new Promise((resolve) => {
    request.onloadend = () => resolve(request.response?.files?.[0] ?? { error: failure(request) });
    request.send(body);
  });
}

async function sendAll() {
  let failed = false;
  sending = true;
  continueButton.hidden = true;
  while (waiting.length) {
    const [file, row] = waiting.shift();
    const { error, repeat } = await send(file, row);
    const state = row.querySelector("[data-state]");
    state.textContent = error || (repeat ? "Already here" : "Uploaded");
    state.className = error ? "notice error" : "badge success";
    row.querySelector("progress").hidden = true;
    if (repeat) form.elements.repeats.value++;
    failed ||= Boolean(error);
    anySent ||= !error;
  }
  sending = false;
  if (failed) continueButton.hidden = !anySent;
  else form.submit();
}

function enqueue(files) {
  // By name, so that of two files with the same lines the same one is always credited with them.
  const sorted = files.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  waiting.push(...sorted.map((file) => [file, addRow(file)]));
  if (waiting.length && !sending) sendAll();
}

// A dropped folder stands for the files in it.
async function filesOf(entry) {
  if (entry.isFile) return [await new Promise((resolve, reject) => entry.file(resolve, reject))];
  const reader = entry.createReader();
  const files = [];
  for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const child of batch) if (!child.name.startsWith(".")) files.push(...(await filesOf(child)));
  }
  return files;
}

input.addEventListener("change", () => {
  const files = [...input.files];
  input.value = "";
  enqueue(files);
});

// The whole page takes a drop, or a near miss would make the browser open the log.
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
document.addEventListener("dragleave", () => zone.classList.remove("over"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  const found = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesOf(entry) : [item.getAsFile()];
  });
  enqueue((await Promise.all(found)).flat());
});

addEventListener("beforeunload", (event) => {
  if (sending) event.preventDefault();
});
