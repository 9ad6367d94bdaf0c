import { api, byId, clearProblems, showProblem } from "./console.js";

const [form, source, graph, numbers] = ["editor", "source", "graph", "numbers"].map(byId);
let saved = source.value;
let pause;

async function draw() {
  const draft = source.value;
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ source: draft }) };
  const response = await fetch("/console/flows/graph", request).catch(() => null);
  if (!response || response.redirected || ![200, 422].includes(response.status)) return;
  const html = await response.text();
  if (draft !== source.value) return;
  // While a draft is broken, the last good drawing stays under its problem.
  const earlier = response.ok ? null : graph.querySelector("svg");
  graph.innerHTML = html;
  graph.classList.toggle("stale", !response.ok);
  if (earlier) graph.append(earlier);
}

function count() {
  numbers.textContent = source.value.split("\n").map((_, at) => at + 1).join("\n");
  numbers.scrollTop = source.scrollTop;
}

function showLine(number) {
  const lines = source.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  source.focus();
  source.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
  source.scrollTop = (source.scrollHeight * (number - 4)) / lines.length;
}

source.oninput = () => {
  count();
  byId("saved").textContent = source.value === saved ? "" : "Not saved";
  clearTimeout(pause);
  pause = setTimeout(draw, 400);
};
source.onscroll = () => (numbers.scrollTop = source.scrollTop);
graph.onclick = ({ target }) => target.closest("[data-line]") && showLine(Number(target.closest("[data-line]").dataset.line));
addEventListener("beforeunload", (event) => source.value !== saved && event.preventDefault());

form.onsubmit = async (event) => {
  event.preventDefault();
  clearProblems();
  const [name, draft] = [form.elements.flow.value, source.value];
  if (form.dataset.taken.split(" ").includes(name)) return showProblem("A flow has that name already. Choose another.");
  try {
    await api("PUT", `/flows/${encodeURIComponent(name)}`, { source: draft });
  } catch (error) {
    return showProblem(`Not saved. ${error.message}`);
  }
  saved = draft;
  form.elements.flow.readOnly = true;
  history.replaceState(null, "", `/console/flows/edit/${encodeURIComponent(name)}`);
  byId("saved").textContent = "Saved, and live.";
};

count();
draw();
