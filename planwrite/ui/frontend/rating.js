// The rating page. Given a `preview` screen, it shows that and records nothing.

import { apiUrl, attach, element, randomId } from "./dom.js";
import { SCREENS } from "./rating-screens.js";

const RETRY_MS = 1500;
const TIMEOUT_MS = 30000;

export async function mount(parent, { preview }) {
  const stage = element("div");
  const trouble = element("p.alert.trouble", { role: "alert" });
  const root = element("div.rating", {}, stage, trouble);
  const visitor = preview ? null : identify();
  let busy = false;

  function show(screen) {
    stage.replaceChildren(...[SCREENS[screen.screen](screen, go)].flat().filter(Boolean));
    if (preview) return;
    stage.querySelector("h1").focus({ preventScroll: true });
    root.scrollIntoView();
  }

  async function go(action, details = {}) {
    if (preview) return show(preview);
    if (busy) return;
    busy = true;
    const screen = await ask({ ...visitor, action, ...details }, trouble);
    busy = false;
    if (!screen) return;
    show(screen);
  }

  const detach = await attach(parent, root, "rating.css");
  go("show");
  return detach;
}

// Sends until the server answers. It ignores a repeat, so no answer counts twice.
async function ask(request, trouble) {
  for (;;) {
    try {
      const options = { method: "POST", body: JSON.stringify(request) };
      const response = await fetch(apiUrl("rating"), { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
      if (response.status < 500) {
        const body = await response.json();
        trouble.textContent = response.ok ? "" : body.message;
        return response.ok ? body : null;
      }
    } catch {
      // The connection is down.
    }
    trouble.textContent = "Waiting for the connection. Keep this page open: your answers will be sent.";
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

function identify() {
  const query = new URLSearchParams([...new URLSearchParams(location.search)].map(([k, v]) => [k.toLowerCase(), v]));
  const [study, pid] = [query.get("s") ?? "", query.get("prolific_pid") ?? ""];
  return {
    study,
    rater: query.get("r") ?? (study && !pid ? ownSecret(study) : ""),
    prolific_pid: pid,
    prolific_study: query.get("study_id") ?? "",
    prolific_session: query.get("session_id") ?? "",
  };
}

// Opening the open link again in the same browser must not make a second rater. The secret stays
// out of the address if it can, because people pass that address on.
function ownSecret(study) {
  const key = `planwrite-rater:${study}`;
  try {
    if (!localStorage.getItem(key)) localStorage.setItem(key, randomId());
    return localStorage.getItem(key);
  } catch {
    const secret = randomId();
    history.replaceState(history.state, "", `?s=${encodeURIComponent(study)}&r=${secret}`);
    return secret;
  }
}
