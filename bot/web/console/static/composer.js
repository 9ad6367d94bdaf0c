// The reply box: replies, private notes and saved replies.

import { api, byId, clearProblems, showProblem } from "./console.js";
import { path } from "./transcript.js";

const [form, draft, saved] = ["reply", "draft", "saved"].map(byId);
const isNote = () => form.kind.value === "notes";

// A note and a reply each keep their own text, so that switching cannot send one as the other.
// Both outlive a look at another conversation, a reload, and signing in again.
const key = () => `${path}/${form.kind.value}`;
const keepDraft = () => sessionStorage.setItem(key(), draft.value);
function showKind() {
  draft.value = sessionStorage.getItem(key()) ?? "";
  draft.placeholder = isNote() ? "Only staff see this…" : "Write to the customer…";
  byId("send").textContent = isNote() ? "Add note" : "Send";
}
for (const kind of form.kind) kind.addEventListener("change", showKind);
showKind();

/** Adds to the reply, without losing what is typed. */
export function insert(text) {
  if (isOffering()) sessionStorage.removeItem(key());
  form.kind.value = "replies";
  showKind();
  draft.value = [draft.value.trim(), text].filter(Boolean).join("\n");
  saved.hidden = true;
  keepDraft();
  draft.focus();
}

const isOffering = () => !saved.hidden && draft.value.startsWith("/");
const offered = () => [...saved.querySelectorAll("li:not([hidden]) button")];
function offer(words) {
  for (const item of saved.children) item.hidden = !item.textContent.toLowerCase().includes(words.toLowerCase());
  saved.hidden = !offered().length;
}
draft.addEventListener("input", () => {
  keepDraft();
  if (draft.value.startsWith("/")) offer(draft.value.slice(1));
  else saved.hidden = true;
});
byId("show-saved").addEventListener("click", () => {
  if (saved.hidden) offer("");
  else saved.hidden = true;
  offered()[0].focus();
});
saved.addEventListener("click", ({ target }) => target.closest("button") && insert(target.closest("button").value));
form.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (saved.hidden || !(step || event.key === "Escape")) return;
  event.preventDefault();
  saved.hidden = !step;
  (offered()[offered().indexOf(event.target) + step] ?? draft).focus();
});

draft.addEventListener("keydown", (event) => {
  // Safari ends a composition before its Enter arrives, and marks that key only with code 229.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  if (isOffering()) insert(offered()[0].value);
  else form.requestSubmit();
});

let sending = false;
// Sent again after a lost answer, the same text keeps its id, so the customer gets it once.
let attempt = {};
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [text, address] = [draft.value, key()];
  if (sending || !text.trim()) return;
  sending = true;
  clearProblems();
  if (attempt.text !== text) attempt = { text, may_take: false, client_id: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  try {
    await api("POST", address, attempt);
    attempt = {};
    // Whatever was typed in the meantime stays.
    const kept = sessionStorage.getItem(address) ?? "";
    if (kept.startsWith(text)) sessionStorage.setItem(address, kept.slice(text.length));
    showKind();
    byId("transcript").scrollTop = byId("transcript").scrollHeight;
  } catch (error) {
    showProblem(`Not sent. ${error.message}`);
  }
  sending = false;
});
