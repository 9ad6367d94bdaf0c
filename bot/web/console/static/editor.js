// Saves or deletes an FAQ entry or a notice. The form's fields have the API's names.

import { api, byId, clearProblems, showProblem } from "./console.js";

const form = byId("editor");
const { resource, id, noun } = form.dataset;
const path = id ? `${resource}/${id}` : resource;
let unsaved = false;

for (const field of form.querySelectorAll("[data-moment]:not([data-moment=''])")) {
  const moment = new Date(field.dataset.moment);
  field.value = new Date(moment - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function valueOf(field) {
  if (field.type === "checkbox") return field.checked;
  if ("moment" in field.dataset) return field.value ? new Date(field.value).toISOString() : null;
  return "lines" in field.dataset ? field.value.split("\n") : field.value;
}

async function send(method, body) {
  clearProblems();
  byId("save").disabled = true;
  try {
    await api(method, path, body);
    unsaved = false;
    location.assign(byId("leave").href);
  } catch (error) {
    showProblem(error.message);
    byId("save").disabled = false;
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = [...form.querySelectorAll("[name]:not([type=radio]), [type=radio]:checked")];
  send(id ? "PUT" : "POST", Object.fromEntries(fields.map((field) => [field.name, valueOf(field)])));
});

byId("delete")?.addEventListener("click", () => {
  if (confirm(`Delete this ${noun}? The bot will stop saying it.`)) send("DELETE");
});

form.addEventListener("input", () => (unsaved = true));
byId("leave").addEventListener("click", () => (unsaved = false));
addEventListener("beforeunload", (event) => {
  if (unsaved) event.preventDefault();
});
