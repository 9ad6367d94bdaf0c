// The widget's settings. Each form saves by itself.

import { api, byId } from "./console.js";

const lines = (field) => field.value.split("\n").filter((line) => line.trim());

// `save` may return words that say it went well.
function onSubmit(form, save) {
  const [problem, status] = ["alert", "status"].map((role) => form.querySelector(`[role=${role}]`));
  form.addEventListener("input", () => (status.textContent = ""));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    problem.textContent = "";
    try {
      const words = await save(form.elements);
      if (words) status.textContent = words;
    } catch (error) {
      problem.textContent = error.message;
    }
  });
}

function appearance() {
  const form = byId("appearance");
  const { title, color, greeting, suggestions } = form.elements;
  const wording = Object.fromEntries([...form.querySelectorAll("[data-word]")].map((box) => [box.dataset.word, box.value]));
  return { title: title.value, color: color.value, greeting: greeting.value, suggestions: lines(suggestions), wording };
}

function drawSample() {
  const { title, color, greeting, suggestions, wording } = appearance();
  const part = (selector) => byId("sample").querySelector(selector);
  const words = (name) => wording[name] || document.querySelector(`[data-word=${name}]`).parentNode.textContent;
  byId("sample").style.setProperty("--brand", color);
  part("strong").textContent = title;
  part("small").textContent = words("withBot");
  part(".greeting").textContent = greeting;
  part("footer span").textContent = words("placeholder");
  part(".suggestions").replaceChildren(
    ...suggestions.map((textContent) => Object.assign(document.createElement("span"), { textContent })),
  );
}

byId("appearance").addEventListener("input", drawSample);
drawSample();

onSubmit(byId("appearance"), async () => {
  await api("PUT", "/widget/appearance", appearance());
  return "Saved. Your site shows it within a minute.";
});

onSubmit(byId("origins"), async ({ origins }) => {
  origins.value = (await api("PUT", "/widget/origins", { origins: lines(origins) })).origins.join("\n");
  return "Saved.";
});

onSubmit(byId("identity"), async ([button]) => {
  const { dataset } = byId("identity");
  if ("hasSecret" in dataset && !confirm("Signed-in customers cannot chat until your site has the new secret. Replace it?")) return;
  byId("secret").textContent = (await api("POST", "/widget/identity-secret")).secret;
  byId("made").hidden = false;
  byId("made").focus();
  dataset.hasSecret = "";
  button.textContent = "Replace the secret";
});
