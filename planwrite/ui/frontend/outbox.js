// Typed text waits in the browser's storage until the server has it, so a reload cannot lose it.

const prefix = (draftId) => `planwrite:${draftId}:`;

export function stash(draftId, request) {
  try {
    const stashed = { id: request.id, action: request.action, at: performance.timeOrigin + performance.now() };
    localStorage.setItem(prefix(draftId) + request.id, JSON.stringify(stashed));
  } catch {
    // Storage may be full or forbidden. The request is still sent, and resent.
  }
}

export function unstash(draftId, request) {
  try {
    localStorage.removeItem(prefix(draftId) + request.id);
  } catch {
    // Nothing was stored.
  }
}

export function leftovers(draftId) {
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(prefix(draftId)))
      .map((key) => JSON.parse(localStorage.getItem(key)))
      .sort((first, second) => first.at - second.at);
  } catch {
    return [];
  }
}

// Text that the server refused, by field, as { text, message }. It waits here to be corrected.
export function loadRefused(draftId) {
  try {
    return JSON.parse(localStorage.getItem(`planwrite-refused:${draftId}`)) ?? {};
  } catch {
    return {};
  }
}

export function saveRefused(draftId, refused) {
  try {
    const key = `planwrite-refused:${draftId}`;
    if (Object.keys(refused).length) localStorage.setItem(key, JSON.stringify(refused));
    else localStorage.removeItem(key);
  } catch {
    // It is still shown in its field.
  }
}
