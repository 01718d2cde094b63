// The conversation with the server about one draft: one request at a time, in the writer's order.

import { apiUrl, randomId } from "./dom.js";
import { leftovers, loadRefused, saveRefused, stash, unstash } from "./outbox.js";

const BUSY_POLL_MS = 200;
const IDLE_POLL_MS = 1000;
const TIMEOUT_MS = 30000;
const WORTH_RESENDING = [403, 502, 503, 504];

export class Session {
  state = null;
  trouble = "";
  refusal = "";
  unsent = new Set(); // One function for each field that holds typing, which sends it.
  #queue;
  #open = true;
  #wake = () => {};

  constructor(draftId, onChange) {
    this.draftId = draftId;
    this.onChange = onChange;
    this.#queue = leftovers(draftId);
    this.refused = loadRefused(draftId);
  }

  get saving() {
    return this.#queue.length > 0 || this.unsent.size > 0;
  }

  isSaving(target) {
    return this.#queue.some(({ action }) => action.kind === "type" && action.target === target);
  }

  // Resolves to whether the server accepted the action.
  send(action) {
    if (action.kind !== "type") this.flush();
    this.refusal = "";
    return new Promise((settle) => {
      const request = { id: randomId(), action, settle };
      if (action.kind === "type") stash(this.draftId, request);
      this.#queue.push(request);
      this.#wake();
      this.onChange();
    });
  }

  generate(request, target = "") {
    if (this.#isHeldUp()) return;
    this.send({ kind: "generate", request, target });
  }

  discard(target) {
    delete this.refused[target];
    saveRefused(this.draftId, this.refused);
    this.refusal = "";
    this.onChange();
  }

  // A refused field shows one text while the draft holds another, which is the one that would be used.
  #isHeldUp() {
    this.flush();
    if (Object.keys(this.refused).every((target) => this.isSaving(target))) return false;
    this.refusal = "First correct or discard the text that is outlined in red.";
    this.onChange();
    return true;
  }

  flush() {
    for (const save of [...this.unsent]) save();
  }

  // Resolves to whether the draft is as the page shows it.
  async saved() {
    this.flush();
    while (this.saving) await new Promise((resolve) => setTimeout(resolve, 50));
    return !this.#isHeldUp();
  }

  close() {
    this.flush();
    this.#open = false;
  }

  async run() {
    while (this.#open || this.#queue.length) {
      await this.#exchange(this.#queue[0]);
      if (this.#open) this.onChange();
      if (this.#queue.length && !this.trouble) continue;
      const busy = !this.trouble && Object.keys(this.state?.work ?? {}).length > 0;
      await new Promise((resolve) => {
        this.#wake = resolve;
        setTimeout(resolve, busy ? BUSY_POLL_MS : IDLE_POLL_MS);
      });
    }
  }

  async #exchange(request) {
    const url = apiUrl(`drafts/${this.draftId}${request ? `/actions/${request.id}` : ""}`);
    url.search = `version=${this.state?.version ?? ""}`;
    const options = request ? { method: "POST", body: JSON.stringify(request.action) } : {};
    let response, body;
    try {
      response = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
      body = await (response.ok ? response.json() : response.json().catch(() => ({})));
    } catch {
      this.trouble = "PlanWrite is not answering. What you type is kept here until it is back.";
      return;
    }
    const message = body.message ?? "The server could not do that. Its terminal says why.";
    if (!response.ok && (!request || WORTH_RESENDING.includes(response.status))) {
      this.trouble = message;
      return;
    }
    this.trouble = "";
    if (response.ok) this.state = { ...this.state, ...body, draft: body.draft ?? this.state.draft };
    if (!request) return;
    const { kind, target, text } = request.action;
    if (kind === "type") {
      if (response.ok) delete this.refused[target];
      else this.refused[target] = { text, message };
      saveRefused(this.draftId, this.refused);
    } else if (!response.ok) this.refusal = message;
    this.#queue.shift();
    unstash(this.draftId, request);
    request.settle?.(response.ok);
  }
}
