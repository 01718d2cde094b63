// What few writers need: the model, its creativity and its seed.

import { statusView } from "../../planwrite/ui/frontend/model-status.js";
import { element } from "./dom";
import { labelled, openPanel } from "./menu";
import type { Session } from "./session";

export function openSettings(session: Session, anchor: HTMLElement): void {
  const { model, checkpoints, status } = session.state;
  const { creativity, seed } = session.draft;
  const setting = (name: string, label: string, hint: string, attributes: Record<string, unknown>) => {
    const input = element("input", attributes);
    input.addEventListener("change", () => {
      const value = input.type === "text" ? input.value : input.valueAsNumber;
      if (input.reportValidity()) session.send({ kind: "configure", [name]: value });
    });
    return labelled(label, input, hint);
  };
  const running = statusView();
  running.update(status);
  openPanel(
    anchor,
    setting("creativity", "Creativity", "From the likeliest words to surprising ones.", {
      type: "range",
      min: 0,
      max: 1,
      step: 0.05,
      value: creativity,
    }),
    setting("seed", "Seed", "The same seed and the same steps give the same story.", {
      type: "number",
      min: 0,
      max: 2 ** 32 - 1,
      required: true,
      value: seed,
    }),
    checkpoints && [
      setting("model", "Model", "A checkpoint, a causal model's name or folder, or server:NAME.", {
        type: "text",
        placeholder: "The default model",
        value: model,
        list: "checkpoints",
      }),
      element(
        "datalist",
        { id: "checkpoints" },
        checkpoints.map((value) => element("option", { value })),
      ),
    ],
    running.root,
  );
}
