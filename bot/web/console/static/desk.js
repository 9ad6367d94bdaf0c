// The desk's settings. Each form saves by itself, and its fields have the API's names.

import { api, byId } from "./console.js";

const entries = (parent, selector, entry) => Object.fromEntries([...parent.querySelectorAll(selector)].map(entry));
const valueOf = (field) => ("lines" in field.dataset ? field.value.split(/[\s,;]+/).filter(Boolean) : field.value);
const NESTED = {
  hours: (form) => ({ week: entries(form, "[data-day]", (field) => [field.dataset.day, field.value]) }),
  "saved-replies": () => ({
    replies: [...byId("replies").children].map((row) => entries(row, "[data-key]", (field) => [field.dataset.key, field.value])),
  }),
};

async function report(form, work) {
  const [problem, saved] = [".problem", ".saved"].map((part) => form.querySelector(part));
  problem.textContent = saved.textContent = "";
  try {
    saved.textContent = await work();
  } catch (error) {
    problem.textContent = error.message;
  }
}

async function showSecret() {
  const { alerts } = await api("GET", "/desk");
  byId("secret").hidden = !alerts.webhook;
  byId("secret").lastElementChild.textContent = alerts.secret;
}

for (const form of document.querySelectorAll("[data-path]")) {
  const { path } = form.dataset;
  form.addEventListener("input", () => (form.querySelector(".saved").textContent = ""));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    report(form, async () => {
      await api("PUT", `/desk/${path}`, { ...entries(form, "[name]", (field) => [field.name, valueOf(field)]), ...NESTED[path]?.(form) });
      if (path === "alerts") await showSecret();
      if (!("test" in event.submitter.dataset)) return "Saved.";
      await api("POST", `/desk/${path}/test`, { to: event.submitter.value });
      return "Saved, and the test was accepted.";
    });
  });
}

byId("modes").addEventListener("change", ({ target: choice }) =>
  report(choice.form, async () => {
    await api("PUT", `/desk/modes/${choice.name}`, { mode: choice.value }).catch((error) => {
      choice.form.reset();
      throw error;
    });
    for (const each of choice.form.elements[choice.name]) each.defaultChecked = each === choice;
    return "Saved.";
  }),
);

byId("add-reply").addEventListener("click", () => {
  byId("replies").append(byId("blank-reply").content.cloneNode(true));
  byId("replies").lastElementChild.querySelector("input").focus();
});
byId("replies").addEventListener("click", ({ target }) => "remove" in target.dataset && target.parentElement.remove());

const zone = document.querySelector("[data-guess]");
if (zone) zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zone && !zone.value) zone.value = "UTC";
