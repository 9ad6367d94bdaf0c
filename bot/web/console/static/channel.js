// A channel's connection test.

import { api, byId, clearProblems, showProblem } from "./console.js";

byId("test")?.addEventListener("click", async ({ target }) => {
  clearProblems();
  byId("progress").textContent = "Connecting…";
  try {
    byId("progress").textContent = (await api("POST", `/channels/${target.dataset.channel}/test`)).detail;
  } catch (error) {
    byId("progress").textContent = "";
    showProblem(error.message);
  }
});
