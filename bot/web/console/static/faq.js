// Importing a file, after a preview of what it would change.

import { api, byId, checkSize, clearProblems, showProblem } from "./console.js";

const chooser = byId("files");
const DETAILS = { questions: "wordings", audience: "audience", url: "link", follow_ups: "follow-ups", button_only: "button only" };
const AUDIENCES = { public: "", draft: "Draft", staff: "Staff only" };
let file;

const shortened = (text) => (text.length > 300 ? `${text.slice(0, 300)}…` : text);
const counts = (result) =>
  ["added", "updated", "removed", "unchanged"].map((name) => `${result[name].toLocaleString("en")} ${name}`).join(", ");

function row({ before, after }) {
  const item = byId("change").content.cloneNode(true);
  const put = (selector, text) => (item.querySelector(selector).textContent = text);
  const { questions, answer, audience } = after ?? before;
  const [word, colour] = !before ? ["Add", "ready"] : after ? ["Update", "processing"] : ["Remove", "failed"];
  const differs = (name) => before && after && JSON.stringify(before[name]) !== JSON.stringify(after[name]);
  const changed = Object.keys(DETAILS).filter(differs).map((name) => DETAILS[name]).join(", ");
  item.querySelector(".badge").classList.add(colour);
  put(".badge", word);
  put("strong", questions[0]);
  const others = shortened(questions.slice(1).join(" · "));
  put("small", [others && `Also: ${others}`, AUDIENCES[audience], changed && `Changes: ${changed}`].filter(Boolean).join(" — "));
  put("del", differs("answer") ? shortened(before.answer) : "");
  put("p", shortened(answer));
  return item;
}

function showPreview(result) {
  const total = result.added + result.updated + result.removed;
  byId("preview-title").textContent = `Preview of ${file.name}`;
  byId("summary").textContent = total ? `Entries after importing: ${counts(result)}.` : "This file changes nothing.";
  byId("changes").replaceChildren(...result.changes.map(row));
  byId("left-out").textContent = [
    total > result.changes.length ? `The first ${result.changes.length} changes are shown.` : "",
    result.unused_columns.length ? `Columns that are not used: ${result.unused_columns.join(", ")}.` : "",
  ].join(" ").trim();
  byId("apply").disabled = !total;
  byId("preview").hidden = false;
  byId("preview").focus();
}

async function send(preview) {
  clearProblems();
  byId("preview").hidden = true;
  byId("progress").textContent = preview ? `Reading ${file.name}…` : `Importing ${file.name}. A long file takes a few minutes.`;
  chooser.disabled = true;
  try {
    checkSize(file);
    const form = new FormData();
    form.append("file", file);
    const result = await api("POST", `/faqs/import?preview=${preview}&replace=${byId("replace").checked}`, form);
    byId("progress").textContent = preview ? "" : `Imported ${file.name}: ${counts(result)}.`;
    if (preview) showPreview(result);
  } catch (error) {
    byId("progress").textContent = "";
    showProblem(`${file.name}: ${error.message}`);
  }
  chooser.disabled = false;
}

chooser.addEventListener("change", () => {
  [file] = chooser.files;
  chooser.value = "";
  byId("replace").checked = false;
  if (file) send(true);
});
byId("replace").addEventListener("change", () => send(true));
byId("apply").addEventListener("click", () => send(false));
byId("cancel").addEventListener("click", () => (byId("preview").hidden = true));
