// What every signed-in page shares: calls to the API, and the parts that refresh themselves.

export const byId = (id) => document.getElementById(id);

export const refresh = () => htmx.trigger(document.body, "changed-data");

/** Makes a change. On failure it throws an error whose message can be shown. */
export async function api(method, path, body) {
  const json = { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/v1${path}`, { method, ...(body instanceof FormData ? { body } : json) }).catch(() => {
    throw new Error("Deskhand cannot be reached. Check the connection and try again.");
  });
  refresh();
  if (response.ok) return response.status === 204 ? undefined : response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `The server answered with status ${response.status}. Try again.`);
}

/** The server would refuse it too, but a browser that is still sending may not see why. */
export function checkSize(file, advice = "Split it.") {
  const largest = Number(byId("files").dataset.largestMegabytes);
  if (file.size > largest * 2 ** 20) throw new Error(`The file is larger than ${largest} MB. ${advice}`);
}

export function showProblem(text) {
  byId("problems").append(Object.assign(document.createElement("p"), { textContent: text }));
}

export const clearProblems = () => byId("problems").replaceChildren();

// Redrawing a part that has not changed would drop a selection, and a screen reader's place.
const drawn = new WeakMap();
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.shouldSwap || !("live" in detail.target.dataset)) return;
  detail.shouldSwap = drawn.get(detail.target) !== detail.serverResponse;
  drawn.set(detail.target, detail.serverResponse);
});

// The waiting count is polled on every page, so it also tells whether the server answers.
byId("waiting").addEventListener("htmx:afterRequest", ({ detail }) => {
  byId("offline").hidden = Boolean(detail.successful) || detail.xhr.status === 401;
});
