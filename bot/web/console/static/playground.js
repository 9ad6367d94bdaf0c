// The page holds the conversation, and sends it back with each message.

import { attempt, onSubmit } from "./calls.js";
import { byId } from "./console.js";

const turns = byId("turns");
let state;

async function say(text) {
  const response = await fetch("/console/playground", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ text, state, as_staff: byId("as-staff").checked }),
  }).catch(() => {
    throw new Error("Deskhand cannot be reached. Check the connection and try again.");
  });
  if (response.redirected) return location.assign(response.url);
  if (!response.ok) throw new Error("That could not be answered. Write 1 to 8,000 characters, or start again.");
  turns.querySelector(".empty")?.remove();
  for (const why of turns.querySelectorAll(".why")) why.open = false;
  turns.insertAdjacentHTML("beforeend", await response.text());
  state = JSON.parse(turns.lastElementChild.dataset.state);
  turns.scrollTop = turns.lastElementChild.offsetTop;
}

onSubmit(byId("asking"), async ({ text }) => {
  const sent = text.value;
  await say(sent);
  if (text.value === sent) text.value = "";
  text.focus();
});

turns.addEventListener("click", ({ target }) => {
  if (target.dataset.label && !byId("send").disabled) attempt(byId("send"), () => say(target.dataset.label));
});

if (byId("text").value) byId("send").click();
