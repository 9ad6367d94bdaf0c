import { api, byId, clearProblems, showProblem } from "./console.js";

const form = byId("connect");
const { platform, connection, address, key } = form.elements;

async function change(...call) {
  clearProblems();
  try {
    await api(...call);
    location.reload();
  } catch (error) {
    showProblem(error.message);
  }
}

function describe() {
  const hints = platform.selectedOptions[0].dataset;
  [address.placeholder, key.placeholder] = [hints.address, hints.key];
  byId("connection-name").hidden = Boolean(platform.value);
  connection.required = !platform.value;
}

platform.onchange = describe;
describe();

form.onsubmit = (event) => {
  event.preventDefault();
  const body = { address: address.value, key: key.value };
  if (!platform.value) change("PUT", `/connections/${connection.value}`, body);
  else if (confirm("This replaces the order-status flow. Go on?")) change("POST", `/flows/ready/${platform.value}`, body);
};

for (const button of document.querySelectorAll("[data-delete]")) {
  button.onclick = () => confirm(`Delete ${button.dataset.name}?`) && change("DELETE", button.dataset.delete);
}
