// What an agent can do with the open conversation, besides writing.

import { insert } from "./composer.js";
import { api, byId, clearProblems, showProblem } from "./console.js";
import { path } from "./transcript.js";

const suggestion = byId("suggestion");

async function act(method, ending, body) {
  clearProblems();
  return api(method, path + ending, body).catch((error) => showProblem(error.message));
}

let shown;
async function suggest(seq, wasAsked) {
  shown = seq;
  const found = await act("GET", `/messages/${seq}/suggestion`);
  if (shown !== seq) return;
  suggestion.hidden = !(found?.text || (found && wasAsked));
  if (suggestion.hidden) return;
  const cited = new Set(found.sources.map(({ title, document }) => [title, document].filter(Boolean).join(", ")));
  suggestion.querySelector("p").textContent = found.text ?? "The knowledge base has no answer to that message.";
  suggestion.querySelector("small").textContent = cited.size ? `${found.text ? "From" : "Nearest"}: ${[...cited].join("; ")}` : "";
  suggestion.querySelector(".badge").hidden = !found.is_staff_only;
  byId("use").hidden = !found.text;
}

// The latest unanswered message gets a suggestion unasked.
let latest = "";
function suggestForLatest() {
  if (latest === byId("who").dataset.suggest) return;
  shown = latest = byId("who").dataset.suggest;
  suggestion.hidden = true;
  if (latest) suggest(latest, false);
}
byId("transcript").addEventListener("news", suggestForLatest);
suggestForLatest();

document.querySelector(".inbox").addEventListener("click", async ({ target, detail: clicks }) => {
  // The second click of a double click could land on the button that takes this one's place.
  if (target.tagName !== "BUTTON" || clicks > 1) return;
  const { dataset, id, value } = target;
  if (dataset.event) {
    await act("POST", "/transitions", { event: dataset.event });
    byId(dataset.event === "take_over" ? "draft" : "transcript").focus();
  } else if (dataset.path) act(dataset.method, dataset.path);
  else if (dataset.suggest) suggest(dataset.suggest, true);
  else if ("edit" in dataset) insert(value);
  else if (id === "use" || id === "dismiss") {
    suggestion.hidden = true;
    if (id === "use") insert(suggestion.querySelector("p").textContent);
  } else if (id === "block" && (!value || confirm("Block this customer? Their conversations close, and they can send no more messages."))) {
    act("PUT", "/block", { blocked: Boolean(value) });
  }
});

byId("details").addEventListener("change", async ({ target }) => {
  const done = await (target.value ? act("POST", "/transfers", { to: target.value }) : act("POST", "/transitions", { event: "release" }));
  if (!done) target.value = target.querySelector("[selected]").value;
});
