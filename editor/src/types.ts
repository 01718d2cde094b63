// What the server and the page say to each other. Offsets count a "\n" before each paragraph.

/** Plain, italic, bold, or both. */
export type Look = " " | "i" | "b" | "x";
/** Prose, a heading of that level, or a scene break. */
export type Kind = " " | "1" | "2" | "3" | "-";
export type Span = [start: number, end: number];

export interface Paragraph {
  kind: Kind;
  runs: [text: string, look: Look][];
}

export interface Sentence {
  id: string;
  start: number;
  end: number;
  /** None while it is unwritten. */
  author?: "person" | "model" | "edited";
  locked?: boolean;
  stale?: boolean;
  missed?: boolean;
  unknown?: boolean;
  mark?: Span;
  betterCue?: string;
}

export interface Beat {
  id: string;
  cue: string;
  idea: string;
  length: number;
  sentences: Sentence[];
}

export interface Offer {
  id: number;
  target: string;
  text: string;
  mark: string;
  idea: string;
  missed: boolean;
  reason: "suggested" | "revised" | "held_back" | "collided" | "earlier";
  difference: [kind: "same" | "gone" | "new", text: string][] | null;
}

export interface Style {
  tone: string;
  characters: string[];
  avoid: string[];
  premise: string;
  notes: string;
  point_of_view: string;
  tense: string;
}

export interface Scene {
  id: string;
  opening: string;
  summary: string;
  corrected: boolean;
}

export interface Draft {
  title: string;
  schema: "static" | "dynamic" | "outline" | "direct";
  seed: number;
  creativity: number;
  style: Style;
  ignored: string;
  composes: boolean;
  writesProse: boolean;
  deleted: boolean;
  undo: string;
  redo: string;
  words: number;
  length: number;
  fallsShort: boolean;
  token: string;
  paragraphs: Paragraph[];
  beats: Beat[];
  offers: Offer[];
  scenes: Scene[];
  /** Kept apart from the sentences, since text can be locked before the server has split it. */
  locks: Span[];
}

export interface Work {
  kind: "plan" | "write" | "continue" | "scene" | "revise" | "summarise";
  running: boolean;
  partial: string;
  suggesting: boolean;
  offset: number;
}

export interface ModelStatus {
  name: string;
  stage: string;
  error: string;
}

export interface State {
  version: number;
  model: string;
  draft: Draft;
  work: Record<string, Work>;
  error: string | null;
  status: ModelStatus;
  checkpoints?: string[];
}

export type Request =
  | "plan"
  | "next_word"
  | "turn"
  | "finish"
  | "continue"
  | "refresh"
  | "rewrite"
  | "rewrite_onward"
  | "suggest"
  | "other_cues"
  | "replan"
  | "complete"
  | "sentence"
  | "paragraph"
  | "revise"
  | "summarise";

export type Action =
  | { kind: "edit"; cursor: number; burst: string }
  | { kind: "type"; target: string; text: string; base: string; burst: string }
  | { kind: "insert"; before: string; id: string }
  | { kind: "move"; target: string; before: string }
  | { kind: "delete"; target: string; confirmed: boolean }
  | { kind: "lock" | "unlock" | "split"; span: Span }
  | { kind: "keep" | "drop_cue" | "dismiss"; target: string }
  | { kind: "pick"; offer: number }
  | { kind: "rename"; old: string; new: string }
  | { kind: "length"; words: number; target: string }
  | { kind: "configure"; [setting: string]: string | number }
  | { kind: "generate"; request: Request; target?: string; span?: Span; instruction?: string }
  | { kind: "undo" | "redo"; burst?: string }
  | { kind: "keep_all" | "stop" | "retry" | "restore" };

export interface View {
  root: HTMLElement;
  update(): void;
}
