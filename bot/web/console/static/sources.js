// The forms and buttons for a document and for sites. Each names its API call in data-call, as "PATCH /sites/1".

import { api, byId, clearProblems, showProblem } from "./console.js";

const lines = (text) => text.split("\n");
const PARSERS = { include: lines, exclude: lines, refresh_hours: Number };

async function call(element, body) {
  const { call: request, confirm: question, done = "", then } = element.dataset;
  if (question && !confirm(question)) return false;
  clearProblems();
  byId("progress").textContent = "";
  try {
    await api(...request.split(" "), body);
  } catch (error) {
    showProblem(error.message);
    byId("problems").scrollIntoView({ block: "nearest" });
    return false;
  }
  byId("progress").textContent = done;
  if (then) location.assign(then);
  return true;
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("button[data-call]")) call(target);
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.dataset.call) return;
  event.preventDefault();
  // An address may be a site already, and blank fields should not wipe its settings.
  const adds = "adds" in form.dataset;
  const fields = [...new FormData(form)].filter(([, value]) => value || !adds);
  const body = Object.fromEntries(fields.map(([name, value]) => [name, (PARSERS[name] ?? String)(value)]));
  if ((await call(form, body)) && adds) form.reset();
});
