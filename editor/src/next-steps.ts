// What the model can usefully be asked for next, the likeliest first.

import type { Draft, Request } from "./types";

export type NextStep = [label: string, request: Request | "keep_all", isAtCursor?: boolean];

export function nextSteps(draft: Draft, cursor: "none" | "mid-sentence" | "elsewhere"): NextStep[] {
  const { schema, beats, writesProse, composes } = draft;
  const sentences = beats.flatMap((beat) => beat.sentences);
  const unwritten = sentences.filter(({ author }) => !author).length;
  const isStale = sentences.some(({ stale }) => stale);
  const isUnplanned =
    schema !== "direct" && beats.some((beat) => !beat.cue && !beat.sentences.some((s) => s.author));
  const finish: NextStep = [unwritten === sentences.length ? "Write the story" : "Write the rest", "finish"];
  const turn: NextStep = ["Next sentence", "turn"];
  const plan: NextStep = [schema === "outline" ? "Plan the outline" : "Plan the keywords", "plan"];
  const steps: (NextStep | false)[] = [
    cursor === "mid-sentence" && composes && ["Finish my sentence", "complete", true],
  ];
  if (isStale) steps.push(["Rewrite what is out of date", "refresh"], ["Keep all", "keep_all"]);
  if (writesProse) {
    const onward: NextStep[] = [
      ["Next sentence", "sentence", true],
      ["Next paragraph", "paragraph", true],
    ];
    const rest = [(unwritten > 0 || draft.fallsShort) && finish, isUnplanned && plan];
    steps.push(
      ...(cursor === "none" && unwritten
        ? rest
        : [...onward.slice(Number(cursor === "mid-sentence")), ...rest]),
    );
  } else if (!unwritten) steps.push(["Continue the story", "continue"]);
  else if (schema === "dynamic") steps.push(turn, isUnplanned && ["Next word only", "next_word"], finish);
  else steps.push(finish, turn, isUnplanned && plan);
  return steps.filter((step) => step !== false);
}
