// Adding and deleting documents.

import { api, byId, checkSize, clearProblems, showProblem } from "./console.js";

const chooser = byId("files");
// Files dropped during an upload join the batch that is under way.
let batch = [];

async function upload(file, form) {
  checkSize(file, "Split it, or shrink its pictures.");
  await file.slice(0, 1).arrayBuffer().catch(() => {
    throw new Error("It cannot be read. If it is a folder, add the files inside it.");
  });
  form.append("file", file);
  await api("POST", "/documents", form);
}

async function add(files) {
  const underWay = batch.length > 0;
  // Each takes the settings as they were when it was chosen.
  batch.push(...files.map((file) => [file, new FormData(byId("upload-settings"))]));
  if (underWay || !batch.length) return;
  clearProblems();
  let accepted = 0;
  for (const [index, [file, form]] of batch.entries()) {
    byId("progress").textContent = `Uploading ${index + 1} of ${batch.length}: ${file.name}`;
    try {
      await upload(file, form);
      accepted += 1;
    } catch (error) {
      showProblem(`${file.name}: ${error.message}`);
    }
  }
  byId("progress").textContent = `Uploaded ${accepted} of ${batch.length} ${batch.length > 1 ? "files" : "file"}.`;
  batch = [];
}

byId("upload-settings").addEventListener("submit", (event) => event.preventDefault());

chooser.addEventListener("change", () => {
  add([...chooser.files]);
  chooser.value = "";
});

// The whole page takes a drop: after a near miss the browser would leave to show the file.
const highlight = (on) => byId("drop-zone").classList.toggle("active", on);
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  highlight(event.dataTransfer.types.includes("Files"));
});
document.addEventListener("dragleave", () => highlight(false));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  highlight(false);
  add([...event.dataTransfer.files]);
});

addEventListener("beforeunload", (event) => {
  if (batch.length) event.preventDefault();
});

byId("documents").addEventListener("click", async ({ target }) => {
  const { delete: id, name } = target.dataset;
  if (!id || !confirm(`Delete “${name}” and all its versions? The bot will stop answering from it.`)) return;
  try {
    await api("DELETE", `/documents/${id}`);
    byId("progress").textContent = `Deleted ${name}.`;
  } catch (error) {
    showProblem(`${name} was not deleted. ${error.message}`);
  }
});
