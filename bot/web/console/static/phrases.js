// Saves the bot's phrases and its boldness.

import { onSubmit } from "./calls.js";
import { api, byId } from "./console.js";

const form = byId("phrases");

onSubmit(form, async () => {
  const { boldness, ...phrases } = Object.fromEntries(new FormData(form));
  await api("PUT", "/phrases", { phrases, boldness: boldness || null });
  byId("saved").textContent = "Saved. The next reply uses it.";
});

form.addEventListener("input", () => (byId("saved").textContent = ""));
