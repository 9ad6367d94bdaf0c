// Exporting and erasing the customer that was found, and saving the retention.

import { attempt, onSubmit } from "./calls.js";
import { api, byId } from "./console.js";

const { customer, counted } = byId("found")?.dataset ?? {};

async function download() {
  const json = { headers: { "Content-Type": "application/json" }, body: JSON.stringify({ customer }) };
  const response = await fetch("/api/v1/privacy/export", { method: "POST", ...json });
  if (!response.ok) throw new Error((await response.json()).detail);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: "customer.zip" }).click();
}

async function erase() {
  if (!confirm(`Erase ${counted}, with every file and note? This cannot be undone.`)) return;
  const { finished } = await api("POST", "/privacy/erasure", { customer });
  byId("found").remove();
  byId("erased").textContent = `Erased ${counted}.${finished ? "" : " The last copies are being removed in the background."}`;
}

byId("export")?.addEventListener("click", ({ target }) => attempt(target, download));
byId("erase")?.addEventListener("click", ({ target }) => attempt(target, erase));

const retention = byId("retention");
const saved = retention.querySelector(".saved");
retention.addEventListener("input", () => saved.replaceChildren());
onSubmit(retention, async (fields) => {
  const days = fields.days.valueAsNumber || null;
  if (days && !confirm(`Erase every conversation that has been idle for more than ${days} days, from now on? This cannot be undone.`)) return;
  await api("PUT", "/privacy/retention", { days });
  saved.textContent = "Saved.";
}, retention.querySelector(".problem"));
