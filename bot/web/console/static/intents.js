// Trying, importing and editing intents.

import { attempt, linesOf, onSubmit } from "./calls.js";
import { api, byId } from "./console.js";

const form = byId("intent");
const path = () => `/intents/${encodeURIComponent(form.elements.intent.value.trim())}`;

onSubmit(byId("classifying"), async ({ text }) => {
  const { intent, ranking } = await api("POST", "/intents/classify", { text: text.value });
  const scores = ranking.slice(0, 4).map((each) => `${each.intent} ${Math.round(100 * each.confidence)}%`);
  byId("progress").textContent = `${intent ? `Intent: ${intent}` : "Out of scope"}. Scores: ${scores.join(", ")}.`;
});

byId("files")?.addEventListener("change", ({ target }) => {
  const [file] = target.files;
  const body = new FormData();
  body.append("file", file);
  target.value = "";
  attempt(target, async () => {
    byId("progress").textContent = `Learning from ${file.name}…`;
    const learned = await api("POST", "/intents/import", body).finally(() => (byId("progress").textContent = ""));
    byId("progress").textContent = `Learned from ${file.name}. Examples: ${learned.examples}. Intents: ${learned.intents}.`;
  });
});

onSubmit(form, async ({ intent, examples, keywords }) => {
  if (JSON.parse(form.dataset.taken).includes(intent.value.trim())) {
    throw new Error("An intent has that name already. Edit that one, or choose another name.");
  }
  await api("PUT", path(), { examples: linesOf(examples), keywords: linesOf(keywords) });
  location.assign("/console/intents");
});

byId("forget")?.addEventListener("click", ({ target }) => {
  if (!confirm(`${target.textContent}? Your examples will be lost.`)) return;
  attempt(target, () => api("DELETE", path()).then(() => location.assign("/console/intents")));
});
