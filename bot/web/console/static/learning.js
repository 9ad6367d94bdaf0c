// Editing a draft, and publishing it as an FAQ entry or as an intent's examples.

import { linesOf, onSubmit } from "./calls.js";
import { api, byId } from "./console.js";

const form = byId("publishing");

function showMasks() {
  const { questions, answer } = form.elements;
  const masks = new Set(`${questions.value} ${answer.value}`.match(new RegExp(form.dataset.mask, "gi")));
  byId("masks").hidden = !masks.size;
  byId("masks").textContent = `Personal details are hidden as ${[...masks].join(", ")}. Reword these before you publish.`;
}

function useSuggestion({ target }) {
  const { questions, answer } = form.elements;
  const { wording, question } = target.dataset;
  if (wording) questions.value = [...new Set([...linesOf(questions), wording])].join("\n");
  else if (question) [questions.value, answer.value] = [question, target.dataset.answer];
  else return;
  if (wording) target.textContent = "Added";
  else answer.focus();
  showMasks();
}

async function publish(fields, button) {
  const questions = linesOf(fields.questions);
  const intent = button.value.endsWith("/intent") ? fields.intent.value.trim() : undefined;
  if (intent === "") throw new Error("Name the intent.");
  const replaces = fields.replaces?.checked ? Number(fields.replaces.value) : null;
  const body = intent ? { questions, intent } : { questions, answer: fields.answer.value, replaces };
  const { entry_id: id, case: test } = await api("POST", button.value, body);
  byId("verdict").className = test.passed ? "saved" : "note";
  byId("verdict").textContent = test.passed
    ? `Its test case passes. ${intent ? "The intent has learned it." : "The next customer who asks gets this answer."}`
    : `But its test case fails, so something else comes first. It got: ${test.got}`;
  byId("entry").href = intent ? `/console/intents/edit?name=${encodeURIComponent(intent)}` : `/console/faq/${id}`;
  byId("try").search = new URLSearchParams({ question: questions[0] });
  for (const each of document.querySelectorAll("#publishing, [data-wording], [data-question]")) each.hidden = true;
  byId("published").hidden = false;
  byId("published").focus();
}

if (form) {
  onSubmit(form, publish, byId("refusal"));
  form.addEventListener("input", showMasks);
  // Enter would press the form's first button, which publishes the answer.
  form.elements.intent?.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    form.querySelector("details button").click();
  });
  document.addEventListener("click", useSuggestion);
  showMasks();
}
