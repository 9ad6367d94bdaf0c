// Adding test cases, and running them one at a time so that customers' turns get in between.

import { attempt, onSubmit } from "./calls.js";
import { api, byId } from "./console.js";

const PAGE = 1000;
const form = byId("new-case");

async function runAll() {
  const cases = [];
  for (let offset = 0; cases.length === offset; offset += PAGE) {
    cases.push(...(await api("GET", `/cases?limit=${PAGE}&offset=${offset}`)));
  }
  let passed = 0;
  for (const [at, { id }] of cases.entries()) {
    byId("progress").textContent = `Running ${at + 1} of ${cases.length}…`;
    passed += (await api("POST", `/cases/${id}/run`)).passed;
  }
  byId("progress").textContent = `${passed} of ${cases.length} passed.`;
}

byId("run-all").addEventListener("click", ({ target }) => attempt(target, runAll));

form.addEventListener("change", () => (form.elements.text.disabled = form.elements.expect.value === "declines"));

onSubmit(form, async ({ question, expect, text }) => {
  await api("POST", "/cases", { question: question.value, expect: expect.value, text: text.disabled ? "" : text.value });
  question.value = text.value = "";
});
