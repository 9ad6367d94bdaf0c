// The open conversation: following it, replying, and changing its state.

import { api, byId, clearProblems, refresh, showProblem } from "./console.js";

const path = `/conversations/${byId("main").dataset.conversation}`;
const [transcript, form, draft] = ["transcript", "reply", "draft"].map(byId);
const lastSeq = () => transcript.lastElementChild?.dataset.seq ?? 0;
const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

// Someone who has scrolled up to read is left where they are.
let atEnd = true;
let lastTop = 0;
function showNews() {
  for (const time of transcript.querySelectorAll("time:empty")) time.textContent = clock.format(new Date(time.dateTime));
  if (atEnd) transcript.scrollTop = transcript.scrollHeight;
}
transcript.addEventListener("htmx:configRequest", ({ detail }) => (detail.parameters.after = lastSeq()));
transcript.addEventListener("scroll", () => {
  const { scrollTop, scrollHeight, clientHeight } = transcript;
  atEnd = (atEnd && scrollTop >= lastTop) || scrollHeight - scrollTop - clientHeight < 80;
  lastTop = scrollTop;
});
transcript.addEventListener("htmx:afterSwap", showNews);
// At the start, and when a phone's keyboard or a long draft takes room from the transcript.
new ResizeObserver(showNews).observe(transcript);

// A browser allows six connections to a server, so a tab that is out of sight gives its stream up.
// A new stream starts with an event, so starting again also catches up after any failure.
let stream, retry;
function follow() {
  stream?.close();
  clearTimeout(retry);
  if (document.hidden) return;
  stream = new EventSource(`/api/v1${path}/events?after=${lastSeq()}`);
  stream.onmessage = refresh;
  stream.onerror = followSoon;
}
function followSoon() {
  clearTimeout(retry);
  retry = setTimeout(follow, 3000);
}
transcript.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (!detail.successful) followSoon();
});
document.addEventListener("visibilitychange", follow);
// Not before htmx is listening for the first event.
document.addEventListener("DOMContentLoaded", follow);

// The draft outlives a look at another conversation, a reload, and signing in again.
const keepDraft = () => sessionStorage.setItem(path, draft.value);
draft.value = sessionStorage.getItem(path) ?? "";
draft.addEventListener("input", keepDraft);

draft.addEventListener("keydown", (event) => {
  // Safari ends a composition before its Enter arrives, and marks that key only with code 229.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  form.requestSubmit();
});

let sending = false;
// Sent again after a lost answer, the same text keeps its id, so the customer gets it once.
let attempt = {};
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = draft.value;
  if (sending || !text.trim()) return;
  sending = true;
  clearProblems();
  if (attempt.text !== text) attempt = { text, client_id: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  try {
    await api("POST", `${path}/replies`, attempt);
    attempt = {};
    // Whatever was typed in the meantime stays.
    if (draft.value.startsWith(text)) draft.value = draft.value.slice(text.length);
    keepDraft();
    transcript.scrollTop = transcript.scrollHeight;
  } catch (error) {
    showProblem(`Not sent. ${error.message}`);
  }
  sending = false;
});

byId("status").addEventListener("click", async ({ target, detail: clicks }) => {
  // The second click of a double click could land on the button that takes this one's place.
  if (!target.dataset.event || clicks > 1) return;
  clearProblems();
  try {
    await api("POST", `${path}/transitions`, { event: target.dataset.event });
    (target.dataset.event === "take_over" ? draft : transcript).focus();
  } catch (error) {
    showProblem(error.message);
  }
});
