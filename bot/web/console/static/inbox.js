// Being available, and allowing notifications.

import "./arrivals.js";
import { api, byId } from "./console.js";

byId("available").addEventListener("change", ({ target }) => {
  api("PUT", "/desk/availability", { available: target.checked }).catch(() => (target.checked = !target.checked));
});

const offerNotifications = () => (byId("notify").hidden = window.Notification?.permission !== "default");
byId("notify").addEventListener("click", () => Notification.requestPermission().then(offerNotifications));
offerNotifications();
