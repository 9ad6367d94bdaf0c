// Keeps the open conversation up to date.

import { byId, refresh } from "./console.js";

export const path = `/conversations/${byId("main").dataset.conversation}`;
const transcript = byId("transcript");
const PARTS = ["status", "transcript", "details"];
const isToday = (moment) => moment.toDateString() === new Date().toDateString();
const clock = (moment) => moment.toLocaleString([], { dateStyle: isToday(moment) ? undefined : "medium", timeStyle: "short" });

// Only what has changed is redrawn, which spares a selection, an open source and a screen reader's place.
const drawn = new WeakMap();
for (const part of PARTS) for (const child of byId(part).children) drawn.set(child, child.outerHTML);

function redraw(part, fresh) {
  const wanted = [...fresh.children].map((child) => {
    const old = byId(child.id);
    drawn.set(child, child.outerHTML);
    return drawn.get(old) === child.outerHTML ? old : child;
  });
  const focused = document.activeElement.id;
  for (const child of [...part.children]) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, at) => part.children[at] === child || part.insertBefore(child, part.children[at] ?? null));
  if (document.activeElement === document.body) byId(focused)?.focus();
}

// Someone who has scrolled up to read is left where they are.
let atEnd = true;
let lastTop = 0;
function showNews() {
  for (const time of document.querySelectorAll("time:empty")) time.textContent = clock(new Date(time.dateTime));
  if (atEnd) transcript.scrollTop = transcript.scrollHeight;
}
transcript.addEventListener("scroll", () => {
  const { scrollTop, scrollHeight, clientHeight } = transcript;
  atEnd = (atEnd && scrollTop >= lastTop) || scrollHeight - scrollTop - clientHeight < 80;
  lastTop = scrollTop;
});
// At the start, when a picture has loaded, and when a phone's keyboard or a long draft takes room.
new ResizeObserver(showNews).observe(transcript);
transcript.addEventListener("load", showNews, true);

let loading, again;
async function load() {
  again = loading;
  if (loading || document.hidden) return;
  loading = true;
  try {
    const response = await fetch(`/console${path}/news${location.search}`, { redirect: "error", signal: AbortSignal.timeout(30_000) });
    if (!response.ok) return;
    const news = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of PARTS) redraw(byId(part), news.getElementById(part));
    showNews();
    transcript.dispatchEvent(new Event("news"));
  } catch {
    // The shell says when the server is away, and the next look catches up.
  } finally {
    loading = false;
    if (again) load();
  }
}
document.body.addEventListener("changed-data", load);
// The stream is the customer's, so it says nothing of notes, drafts and transfers.
setInterval(load, 3000);

// A browser allows six connections to a server, so a tab that is out of sight gives its stream up.
// A new stream starts with an event, so starting again also catches up after any failure.
let stream, retry;
function follow() {
  stream?.close();
  clearTimeout(retry);
  if (document.hidden) return;
  const after = [...transcript.querySelectorAll("[data-seq]")].at(-1)?.dataset.seq ?? 0;
  stream = new EventSource(`/api/v1${path}/events?after=${after}`);
  stream.onmessage = refresh;
  stream.onerror = () => {
    clearTimeout(retry);
    retry = setTimeout(follow, 3000);
  };
}
document.addEventListener("visibilitychange", follow);
// Not before htmx is listening for the first event.
document.addEventListener("DOMContentLoaded", follow);
