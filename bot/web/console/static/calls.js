// What the learning pages share: buttons that make one call to the API, and forms that show what went wrong.

import { api, byId } from "./console.js";

export const linesOf = (field) => field.value.split("\n").map((line) => line.trim()).filter(Boolean);

/** Runs `work` with the button off, and shows a failure in `problems`. */
export async function attempt(button, work, problems = byId("problems")) {
  problems.textContent = "";
  button.disabled = true;
  try {
    await work();
  } catch (error) {
    problems.textContent = error.message;
    problems.scrollIntoView({ block: "nearest" });
  }
  button.disabled = false;
}

export function onSubmit(form, work, problems) {
  form?.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(event.submitter, () => work(form.elements, event.submitter), problems);
  });
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-call]");
  if (!button || (button.dataset.confirm && !confirm(button.dataset.confirm))) return;
  attempt(button, async () => {
    await api(...button.dataset.call.split(" "), button.dataset.body && JSON.parse(button.dataset.body));
    if (button.closest("[data-reloads]")) location.reload();
  });
});
