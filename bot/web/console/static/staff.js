// Accounts, invitations and keys. Each form and button names its API call in data-call, as "DELETE /keys/1".

import { api, byId, clearProblems, showProblem } from "./console.js";

const dialog = byId("secret");
const secret = dialog.querySelector("code");

async function call({ dataset }, body) {
  if (dataset.confirm && !confirm(dataset.confirm)) return;
  clearProblems();
  try {
    const answer = await api(...dataset.call.split(" "), body);
    secret.textContent = answer?.link ?? answer?.key ?? "";
    if (secret.textContent) dialog.showModal();
    else location.reload();
  } catch (error) {
    showProblem(error.message);
    byId("problems").scrollIntoView({ block: "nearest" });
  }
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("button[data-call]")) call(target, target.name ? { [target.name]: target.value } : undefined);
});

document.querySelector("form[data-call]")?.addEventListener("submit", (event) => {
  event.preventDefault();
  call(event.target, Object.fromEntries(new FormData(event.target)));
});

// navigator.clipboard is missing over plain HTTP.
byId("copy").addEventListener("click", ({ target }) => {
  getSelection().selectAllChildren(secret);
  if (document.execCommand("copy")) target.textContent = "Copied";
});

dialog.addEventListener("close", () => location.assign(location.pathname));
