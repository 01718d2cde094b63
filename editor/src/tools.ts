// The tools for the sentence or the selection at hand.

import { button, type Child, element, paint } from "./dom";
import { insertSceneBreak, toggleBold, toggleHeading, toggleItalic } from "./formatting";
import { iconButton } from "./icons";
import { labelled, type MenuEntry, openForm, openMenu } from "./menu";
import { showEarlier } from "./offers";
import type { Session } from "./session";
import { type AtHand, atHand, type Tracked } from "./tracking";
import type { View } from "./types";

const AUTHORS = { person: "Yours", model: "The model’s", edited: "Yours and the model’s" };
const INSTRUCTIONS = ["tenser", "as dialogue", "half as long", "simpler", "more vivid"];

export function toolsView(session: Session): View {
  const { page } = session;
  // The cursor stays in the text, so that the writer can type on after a click.
  const onmousedown = (event: Event) => event.preventDefault();
  const root = element("div.tools", {
    role: "group",
    "aria-label": "Tools for the text at hand",
    onmousedown,
  });
  const here = () => page.spanOf(atHand(page.state));

  function askHowToRevise(anchor: HTMLElement): void {
    const input = element("input", { required: true, maxlength: 300, placeholder: "in the present tense" });
    const revise = (instruction: string) => {
      session.generateHere("revise", instruction);
      page.view.focus();
    };
    const usual = INSTRUCTIONS.map((instruction) =>
      button(instruction, () => {
        panel.hidePopover();
        revise(instruction);
      }),
    );
    const fields = [labelled("How should it change?", input), element("div.choices.words", {}, usual)];
    const panel = openForm(anchor, fields, "Revise it", () => revise(input.value));
  }

  function entries(anchor: HTMLElement): MenuEntry[] {
    const { tracked } = atHand(page.state);
    const { composes, writesProse, schema } = session.draft;
    const canSplit = schema === "outline" && tracked?.beat.sentences[0] !== tracked?.sentence;
    return [
      !writesProse && ["Rewrite from here on", () => session.generateHere("rewrite_onward")],
      !writesProse && ["Write a sentence here", () => session.generateHere("sentence")],
      !writesProse && composes && ["Write a paragraph here", () => session.generateHere("paragraph")],
      !!tracked && ["Show earlier versions", () => showEarlier(session, anchor, tracked.sentence.id)],
      canSplit && ["Begin a new part here", () => session.send({ kind: "split", span: here() })],
      ["Italic", () => page.run(toggleItalic)],
      ["Bold", () => page.run(toggleBold)],
      ["Heading", () => page.run(toggleHeading)],
      ["Scene break", () => page.run(insertSceneBreak)],
    ];
  }

  function remark({ sentence, beat }: Tracked): Child[] {
    const warning = (text: string) => element("span.out-of-date", {}, text);
    if (sentence.unknown) return [warning(`This model does not know “${beat.cue}”`)];
    if (sentence.stale || sentence.missed) {
      const keep = button("Keep it", () => session.send({ kind: "keep", target: sentence.id }), ".link");
      return [warning(sentence.stale ? "Out of date" : "Missed its keyword"), keep];
    }
    const text = sentence.betterCue;
    if (!text) return [];
    const adopt = () => session.send({ kind: "type", target: beat.id, text, base: beat.cue, burst: "" });
    return [button(`Make “${text}” its keyword`, adopt, ".link")];
  }

  function build({ tracked, isSelected, isLocked, from, to }: AtHand): Child[] {
    const tool = (label: string, action: () => unknown) => button(label, action, ".quiet");
    const revise: HTMLElement = tool("Revise", () => askHowToRevise(revise));
    const more: HTMLElement = iconButton("more", "More", () => openMenu(more, entries(more)));
    const lock = tool(isLocked ? "Unlock" : "Lock", () =>
      session.send({ kind: isLocked ? "unlock" : "lock", span: here() }),
    );
    const hasText = from < to;
    const isSentence = !isSelected && !isLocked && (hasText || !!tracked);
    const author = !isSelected && tracked?.sentence.author;
    return [
      element("span.author", {}, isSelected ? "Selection" : author && AUTHORS[author]),
      isSentence && tool(hasText ? "Rewrite" : "Write it", () => session.generateHere("rewrite")),
      isSentence && tool("Suggest three", () => session.generateHere("suggest")),
      hasText && !isLocked && session.draft.composes && revise,
      isSelected && tool("Italic", () => page.run(toggleItalic)),
      hasText && lock,
      more,
      ...(tracked && !isSelected ? remark(tracked) : []),
    ];
  }

  function update(): void {
    root.hidden = !page.showing.hand;
    const hand = atHand(page.state);
    const sentence = hand.tracked && { ...hand.tracked.sentence, start: 0, end: 0, mark: 0 };
    const shown = [sentence, hand.tracked?.beat.cue, hand.isSelected, hand.isLocked, hand.from < hand.to];
    paint(root, shown, () => build(hand));
  }

  return { root, update };
}
