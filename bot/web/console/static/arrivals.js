// Tells an available agent that a customer needs them: in the tab's title, by a sound, and by a notification.

import { byId } from "./console.js";

const title = document.title;

function chime() {
  // A browser plays nothing until the page has been touched.
  if (!navigator.userActivation?.hasBeenActive) return;
  const audio = new AudioContext();
  const [tone, volume] = [new OscillatorNode(audio, { frequency: 880 }), new GainNode(audio, { gain: 0.1 })];
  volume.gain.exponentialRampToValueAtTime(0.001, 0.5);
  tone.connect(volume).connect(audio.destination);
  tone.onended = () => audio.close();
  tone.start();
  tone.stop(0.5);
}

function notify() {
  chime();
  if (window.Notification?.permission !== "granted") return;
  const notice = new Notification("A customer is waiting", { tag: "deskhand", renotify: true, icon: "/console/static/logo.svg" });
  notice.onclick = () => {
    window.focus();
    notice.close();
  };
}

function look() {
  const waiting = byId("waiting").querySelector("[data-waiting]")?.dataset.waiting;
  document.title = waiting ? `(${waiting}) ${title}` : title;
  const arrival = byId("waiting").querySelector("[data-arrival]")?.dataset.arrival;
  // Shared between tabs, so that only one of them rings.
  const known = localStorage.getItem("arrival");
  if (arrival === undefined || (known !== null && Number(arrival) <= Number(known))) return;
  localStorage.setItem("arrival", arrival);
  if (known !== null) notify();
}

byId("waiting").addEventListener("htmx:afterSwap", look);
look();
