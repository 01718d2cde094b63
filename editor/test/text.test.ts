import { EditorState, TextSelection } from "prosemirror-state";
import { expect, test } from "vitest";
import { findKey, findPlugin, matchesIn, replacing } from "../src/finding";
import { foresee } from "../src/foresee";
import { History } from "../src/history";
import { applied, changeBetween, cursorAfter, textOf } from "../src/paragraphs";
import { Places, toDocument, toParagraphs } from "../src/schema";
import { atHand, draftOf, isMidSentence, trackingPlugin } from "../src/tracking";
import type { Draft, Paragraph } from "../src/types";
import { draftWith, paragraphsOf } from "./support";

const RICH: Paragraph[] = [
  { kind: "2", runs: [["One", " "]] },
  {
    kind: " ",
    runs: [
      ["a\u2028😀", "i"],
      [" b", "x"],
    ],
  },
  { kind: "-", runs: [] },
  { kind: " ", runs: [] },
];

function stateOf(draft: Draft, cursor = 1): EditorState {
  const doc = toDocument(draft.paragraphs);
  const plugins = [trackingPlugin(draft, () => {}), findPlugin];
  return EditorState.create({ doc, plugins, selection: TextSelection.create(doc, cursor) });
}

test("a document keeps every look and kind, and every offset has its own place", () => {
  const doc = toDocument(RICH);
  const places = new Places(doc);
  const offsets = Array.from({ length: textOf(RICH).length }, (_, index) => index + 1);
  expect(toParagraphs(doc)).toEqual(RICH);
  expect(offsets.map((offset) => places.offset(places.position(offset)))).toEqual(offsets);
  expect(doc.textBetween(places.position(7), places.position(9))).toBe("😀");
});

test.each(["\na\nb\nc", "\na\nc", "\na\nb\nb\nc", "\n", "\nx\nb\ny"])("a change leads to %j", (text) => {
  const old = paragraphsOf("\na\nb\nc");
  expect(textOf(applied(old, changeBetween(old, paragraphsOf(text))))).toBe(text);
});

test.each([
  ["A. B|", "New. A. B|", false],
  ["A.| ", "A.| New. ", false],
  ["A.| ", "A. New.| ", true],
  [`A. ${"x".repeat(30)}| B.`, `Longer. ${"x".repeat(30)}| C.`, false],
])("the cursor in %j goes to %j", (old, next, follows) => {
  const cursor = cursorAfter(old.replace("|", ""), next.replace("|", ""), old.indexOf("|"), follows);
  expect(cursor).toBe(next.indexOf("|"));
});

test("a sentence moves through the paragraphs, with its lock", () => {
  const draft = { ...draftWith("\nAa. Bbb.\nC.", ["Aa.", "Bbb.", "C."]), locks: [[1, 4]] } as Draft;
  const moved = foresee(draft, { kind: "move", target: "Aa.", before: "" });
  expect([textOf(moved?.paragraphs ?? []), moved?.locks]).toEqual(["\nBbb. C.\nAa.", [[9, 12]]]);
});

test("a scene takes its paragraphs along", () => {
  const draft = draftWith("\nA.\nB.\nC.", ["A.", "B.\nC."], "outline");
  const moved = foresee(draft, { kind: "move", target: "B.\nC.", before: "A." });
  expect(textOf(moved?.paragraphs ?? [])).toBe("\nB.\nC.\nA.");
});

test.each([
  ["static", "\nAa.  Bb."],
  ["outline", "\nAa.\n Bb."],
])("under the %s schema, a typed cue gets one place for its sentence", (schema, text) => {
  let draft = { ...draftWith("\nAa. Bb.", ["Aa.", "Bb."], schema), locks: [[5, 8]] } as Draft;
  draft = foresee(draft, { kind: "insert", before: "Bb.", id: "new" }) as Draft;
  for (const cue of ["ca", "cat"])
    draft = foresee(draft, { kind: "type", target: "new", text: cue, base: "", burst: "" }) as Draft;
  const starts = draft.beats.map((beat) => beat.sentences[0]?.start);
  expect([textOf(draft.paragraphs), starts, draft.locks]).toEqual([text, [1, 5, 6], [[6, 9]]]);
});

test("locked text cannot be changed, but text can be typed beside it", () => {
  const state = stateOf({ ...draftWith("\nAa. Bb.", ["Aa.", "Bb."]), locks: [[5, 8]] });
  for (const change of [state.tr.insertText("x", 6), state.tr.delete(2, 6)]) {
    expect(state.apply(change).doc).toBe(state.doc);
  }
  const typed = draftOf(state.apply(state.tr.insertText("!", 8).insertText("So ", 5)));
  expect([textOf(typed.paragraphs), typed.locks]).toEqual(["\nAa. So Bb.!", [[8, 11]]]);
});

test("a sentence that the server has yet to split can still be taken in hand", () => {
  const saved = stateOf(draftWith("\nAa.", ["Aa."]), 4);
  const state = saved.apply(saved.tr.insertText(" It was"));
  const { from, to } = atHand(state);
  expect([state.doc.textBetween(from, to), isMidSentence(state, true), isMidSentence(saved, true)]).toEqual([
    "It was",
    true,
    false,
  ]);
});

test("replacing keeps capitals, takes the text literally, and leaves locked text", () => {
  const draft = { ...draftWith("\nDog’s dogma. A dog's. My dog's.", []), locks: [[23, 32]] } as Draft;
  const query = { text: "dog's", matchesCase: false, isWholeWord: true };
  const state = stateOf(draft).apply(stateOf(draft).tr.setMeta(findKey, query));
  const [transaction, locked] = replacing(state, matchesIn(state.doc, query), "cat$&");
  expect([transaction.doc.textContent, locked]).toEqual(["Cat$& dogma. A cat$&. My dog's.", 1]);
});

test("replacing a phrase keeps the italics in it", () => {
  const runs: Paragraph["runs"] = [
    ["over ", " "],
    ["the Marigold", "i"],
  ];
  const state = stateOf({ ...draftWith("", []), paragraphs: [{ kind: " ", runs }] });
  const matches = matchesIn(state.doc, { text: "over the Marigold", matchesCase: true, isWholeWord: false });
  const [{ doc }] = replacing(state, matches, "over the Petrel");
  expect(toParagraphs(doc)[0]?.runs).toEqual([runs[0], ["the Petrel", "i"]]);
});

test("a burst is one step, and a new change ends the chance to redo", () => {
  const history = new History<string>();
  for (const [before, burst] of [
    ["", "a"],
    ["x", "a"],
    ["xy", "b"],
  ])
    history.record(before ?? "", burst);
  expect([
    history.step("undo", "xyz")?.snapshot,
    history.step("undo", "xy")?.snapshot,
    history.step("redo", "")?.snapshot,
  ]).toEqual(["xy", "", "xy"]);
  history.record("xy", "c");
  expect(history.step("redo", "xyq")).toBeUndefined();
});
