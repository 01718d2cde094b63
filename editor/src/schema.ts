// The manuscript as a ProseMirror document.

import { type Node, Schema } from "prosemirror-model";
import { addRun } from "./paragraphs";
import type { Kind, Look, Paragraph } from "./types";

export const LINE_BREAK = "\u2028";

export const schema = new Schema({
  nodes: {
    doc: { content: "block+" },
    paragraph: { group: "block", content: "inline*", parseDOM: [{ tag: "p" }], toDOM: () => ["p", 0] },
    heading: {
      group: "block",
      content: "inline*",
      defining: true,
      attrs: { level: { default: 2 } },
      parseDOM: [1, 2, 3, 4, 5, 6].map((level) => ({
        tag: `h${level}`,
        attrs: { level: Math.min(level, 3) },
      })),
      toDOM: (node) => [`h${node.attrs.level}`, 0],
    },
    sceneBreak: { group: "block", parseDOM: [{ tag: "hr" }], toDOM: () => ["hr"], leafText: () => "* * *" },
    text: { group: "inline" },
    lineBreak: {
      group: "inline",
      inline: true,
      selectable: false,
      parseDOM: [{ tag: "br" }],
      toDOM: () => ["br"],
      leafText: () => "\n",
    },
  },
  marks: {
    italic: {
      parseDOM: [{ tag: "em" }, { tag: "i" }, { style: "font-style=italic" }],
      toDOM: () => ["em", 0],
    },
    bold: {
      parseDOM: [
        { tag: "strong" },
        // Google Docs wraps all that is copied from it in a <b> that is not bold.
        { tag: "b", getAttrs: (node) => node.style.fontWeight !== "normal" && null },
        { style: "font-weight", getAttrs: (weight) => /^(bold|[6-9]00)/.test(weight) && null },
      ],
      toDOM: () => ["strong", 0],
    },
  },
});

const { italic, bold } = schema.marks;
const MARKS = { " ": [], i: [italic.create()], b: [bold.create()], x: [italic.create(), bold.create()] };
const converted = new WeakMap<Node, Paragraph>();

export function toNode({ kind, runs }: Paragraph): Node {
  if (kind === "-") return schema.nodes.sceneBreak.create();
  const content = runs.flatMap(([text, look]) =>
    text
      .split(/(\u2028)/)
      .filter(Boolean)
      .map((piece) =>
        piece === LINE_BREAK
          ? schema.nodes.lineBreak.create(null, null, MARKS[look])
          : schema.text(piece, MARKS[look]),
      ),
  );
  return kind === " "
    ? schema.node("paragraph", null, content)
    : schema.node("heading", { level: +kind }, content);
}

export function toDocument(paragraphs: Paragraph[]): Node {
  return schema.node("doc", null, paragraphs.map(toNode));
}

export function toParagraphs(doc: Node): Paragraph[] {
  return doc.children.map((node) => {
    const paragraph = converted.get(node) ?? toParagraph(node);
    converted.set(node, paragraph);
    return paragraph;
  });
}

function toParagraph(node: Node): Paragraph {
  const runs: Paragraph["runs"] = [];
  for (const { text, marks } of node.children) {
    const look = " ibx"[(italic.isInSet(marks) ? 1 : 0) + (bold.isInSet(marks) ? 2 : 0)] as Look;
    addRun(runs, text?.replace(/[\n\r]/g, LINE_BREAK) ?? LINE_BREAK, look);
  }
  return { kind: (node.isLeaf ? "-" : String(node.attrs.level ?? " ")) as Kind, runs };
}

/** Converts between the server's offsets and the document's positions. */
export class Places {
  readonly #offsets = [0];
  readonly #positions = [0];

  constructor(doc: Node) {
    let offset = 0;
    doc.forEach((node, position) => {
      offset += 1 + node.content.size;
      this.#offsets.push(offset);
      this.#positions.push(position + node.nodeSize);
    });
  }

  position(offset: number): number {
    const [own, position] = this.#paragraphBefore(offset, this.#offsets, this.#positions);
    return position + Math.max(1, Math.min(offset, this.#offsets.at(-1) ?? 0) - own);
  }

  offset(position: number): number {
    const [own, offset, next] = this.#paragraphBefore(position, this.#positions, this.#offsets);
    return Math.min(next, offset + Math.max(1, position - own));
  }

  startOfParagraph(index: number): number {
    return this.#positions[index] ?? 0;
  }

  /** Its start in both ways of counting, and the next one's start in the second. */
  #paragraphBefore(place: number, starts: number[], others: number[]): [number, number, number] {
    let [low, high] = [0, starts.length - 2];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) < place) low = middle;
      else high = middle - 1;
    }
    return [starts[low] ?? 0, others[low] ?? 0, others[low + 1] ?? 0];
  }
}
