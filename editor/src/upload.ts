// Open a file as a new draft.

import { apiUrl, attach, button, element } from "./dom";

const LARGEST = 50_000_000;

export function mount(parent: HTMLElement, { accept, model }: Record<string, string>): Promise<() => void> {
  const input = element("input", {
    type: "file",
    accept,
    hidden: true,
    "aria-label": "Story file",
    onchange: send,
  });
  const alert = element("p.alert", { role: "alert" });

  async function send(): Promise<void> {
    const file = input.files?.[0];
    if (!file) return;
    const url = apiUrl("drafts");
    url.searchParams.set("name", file.name);
    url.searchParams.set("model", model ?? "");
    const response =
      file.size > LARGEST ? null : await fetch(url, { method: "POST", body: file }).catch(() => null);
    const reply = await response?.json().catch(() => null);
    input.value = "";
    if (response?.ok) location.assign(`./?draft=${reply.id}`);
    else if (file.size > LARGEST)
      alert.textContent = `${file.name} is larger than 50 MB. Save it without its pictures.`;
    else alert.textContent = reply?.message ?? "PlanWrite is not answering.";
  }

  const hint = element("span.working", {}, "Word, Markdown or plain text");
  const bar = element(
    "div.bar",
    {},
    button("Open a file", () => input.click()),
    hint,
    input,
  );
  return attach(parent, element("div", {}, bar, alert));
}
