// The catalogue's pages: importing with a preview, choosing the public columns, and feeds.

import { api, byId, checkSize, clearProblems, showProblem } from "./console.js";

const make = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Runs a change, and says how it went. */
async function attempt(doing, change) {
  clearProblems();
  byId("progress").textContent = doing;
  try {
    byId("progress").textContent = await change();
    return true;
  } catch (error) {
    byId("progress").textContent = "";
    showProblem(error.message);
    return false;
  }
}

let chosen;

function send(preview) {
  const form = new FormData();
  form.append("file", chosen);
  return api("POST", `/products/import?preview=${preview}&retire=${byId("retire").checked}`, form);
}

function showPreview(report) {
  const change = (verb, { count, names }) =>
    count && make("li", `${verb} ${counted(count, "product")}: ${names.join(", ")}${count > names.length ? ", …" : ""}`);
  const lines = [
    change("Adds", report.added),
    change("Updates", report.updated),
    change("Retires", report.retired),
    report.unchanged && make("li", `Leaves ${counted(report.unchanged, "product")} unchanged`),
    report.unpublished && make("li", `Keeps ${counted(report.unpublished, "unpublished product")} from customers`),
    ...report.warnings.map((warning) => make("li", warning, "warning")),
  ];
  const groups = {
    "Recognised": report.columns.filter((each) => each.role),
    "Customers may hear": report.columns.filter((each) => !each.role && each.is_public),
    "Internal, never said": report.columns.filter((each) => !each.is_public),
  };
  const described = Object.entries(groups).filter(([, columns]) => columns.length);
  byId("preview-title").textContent = `Preview of ${chosen.name}`;
  byId("changes").replaceChildren(...lines.filter(Boolean));
  byId("preview-columns").replaceChildren(
    ...described.flatMap(([title, columns]) => [make("dt", title), make("dd", columns.map((each) => (each.role === "price" ? `${each.name} (the price that is said)` : each.name)).join(", "))]),
  );
  byId("preview").hidden = false;
}

async function preview(file) {
  chosen = file;
  // What is applied must be what was shown, so nothing can be pressed while the two differ.
  byId("preview").inert = true;
  const worked = await attempt(`Reading ${file.name}…`, async () => {
    checkSize(file);
    const report = await send(true);
    if (chosen === file) showPreview(report);
    return "Nothing has changed yet.";
  });
  if (chosen !== file) return;
  Object.assign(byId("preview"), { inert: false, hidden: !worked });
  byId("preview").focus();
}

function choose(file) {
  byId("retire").checked = false;
  if (file) preview(file);
}

if (byId("preview")) {
  byId("files").addEventListener("change", ({ target }) => {
    choose(target.files[0]);
    target.value = "";
  });
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    choose(event.dataTransfer.files[0]);
  });
  byId("retire").addEventListener("change", () => preview(chosen));
  byId("cancel").addEventListener("click", () => {
    byId("preview").hidden = true;
    byId("progress").textContent = "";
  });
  byId("apply").addEventListener("click", () => {
    byId("preview").hidden = true;
    attempt(`Importing ${chosen.name}…`, async () => `Imported ${counted((await send(false)).products, "product")}.`);
  });
}

byId("columns")?.addEventListener("change", async ({ target }) => {
  const worked = await attempt("Saving…", async () => {
    await api("PUT", "/products/columns", { name: target.name, is_public: target.checked });
    return `${target.name} is now ${target.checked ? "public" : "internal"}.`;
  });
  if (!worked) target.checked = !target.checked;
});

byId("currency")?.addEventListener("submit", (event) => {
  event.preventDefault();
  const body = { currency: event.target.currency.value };
  attempt("Saving…", () => api("PUT", "/products/settings", body).then(() => "Saved the currency."));
});

byId("new-feed")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { url, hours, retire } = event.target;
  const body = { url: url.value, hours: Number(hours.value), retire: retire.checked };
  if (await attempt("Adding…", () => api("POST", "/products/feeds", body).then(() => "Added the feed."))) event.target.reset();
});

byId("main").addEventListener("click", ({ target }) => {
  const { call, confirm: question, done } = target.dataset;
  if (call && (!question || confirm(question))) attempt("", () => api(...call.split(" ")).then(() => done));
});
