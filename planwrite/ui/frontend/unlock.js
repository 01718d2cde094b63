// The form on a locked page. Only a request from the browser itself can be given the cookie.

import { apiUrl, attach, element } from "./dom.js";

export function mount(parent) {
  const key = element("input", { type: "password", required: true, "aria-label": "Owner key" });
  const error = element("p.alert", { role: "alert" });

  async function onsubmit(event) {
    event.preventDefault();
    const response = await fetch(apiUrl("unlock"), { method: "POST", body: key.value }).catch(() => null);
    if (response?.ok) location.reload();
    else if (response) error.textContent = "That is not the owner key. Copy it again from the terminal.";
    else error.textContent = "PlanWrite is not answering. Start it again.";
  }

  const form = element("form.unlock", { onsubmit }, key, element("button.primary", {}, "Unlock"));
  return attach(parent, element("div", {}, form, error));
}
