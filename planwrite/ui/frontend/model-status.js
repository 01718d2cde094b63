// Which model is running, on which device, or how far its download has come.

import { apiUrl, attach, element, paint } from "./dom.js";

const POLL_MS = 500;
const DEVICES = { cpu: "the CPU", cuda: "the GPU (CUDA)", mps: "the GPU (MPS)" };
const megabytes = (bytes) => Math.round(bytes / 1e6).toLocaleString("en");

function describe({ name, stage, done, total, device }) {
  const amount = done ? `: ${megabytes(done)}${total ? ` of ${megabytes(total)}` : ""} MB` : "…";
  return {
    idle: `${name} loads when it is needed`,
    downloading: `Downloading ${name}${amount}`,
    loading: `Loading ${name}…`,
    ready: `${name} on ${DEVICES[device] ?? device}`,
    failed: `${name} is not available`,
  }[stage];
}

export function statusView() {
  const root = element("div.model-status");
  const update = (status) =>
    paint(root, status, () => [
      element("span", {}, describe(status)),
      ["downloading", "loading"].includes(status.stage) &&
        element("progress", {
          "aria-label": "Getting the model ready",
          ...(status.total && { value: status.done, max: status.total }),
        }),
    ]);
  return { root, update };
}

// The default model's status on its own, for the start page.
export async function mount(parent) {
  const view = statusView();
  const error = element("p.alert");
  const timer = setInterval(async () => {
    const response = await fetch(apiUrl("model")).catch(() => null);
    if (!response?.ok) return;
    const status = await response.json();
    view.update(status);
    error.textContent =
      status.error && `${status.error} Choose the model under a draft's Settings, or with --model.`;
  }, POLL_MS);
  const detach = await attach(parent, element("div", {}, view.root, error));
  return () => {
    clearInterval(timer);
    detach();
  };
}
