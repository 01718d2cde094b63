// The ways out: files from the server, and the clipboard.

import { DOMSerializer } from "prosemirror-model";
import { element } from "./dom";
import { type MenuEntry, openMenu } from "./menu";
import { schema } from "./schema";
import type { Session } from "./session";

const FORMATS = { Word: "docx", Text: "txt", Markdown: "md", "Web page": "html", JSON: "json" };

export function openExports(session: Session, anchor: HTMLElement, onCopied: () => void): void {
  const options = {
    plan: element("input", { type: "checkbox" }),
    authors: element("input", { type: "checkbox" }),
  };
  const download = (extension: string) => async () => {
    const query = Object.entries(options).flatMap(([name, box]) => (box.checked ? [name] : []));
    const href = `${session.url}/export/${extension}?${query.join("&")}`;
    if (await session.saved()) element("a", { href, download: true }).click();
  };
  const entries: MenuEntry[] = [
    [
      "Copy story",
      () =>
        copyStory(session)
          ? onCopied()
          : session.refuse("This browser would not copy. Select the text, and copy that."),
    ],
    ...Object.entries(FORMATS).map(([label, extension]): MenuEntry => [label, download(extension)]),
  ];
  openMenu(anchor, entries, null, [
    element("label.option", {}, options.plan, "With the plan"),
    element("label.option", {}, options.authors, "Mark who wrote what"),
  ]);
}

/** The newer clipboard interface is closed to a class's plain-HTTP address, so this uses the old. */
function copyStory({ page }: Session): boolean {
  const blocks = page.state.doc.children.filter((node) => node.textContent.trim());
  const serializer = DOMSerializer.fromSchema(schema);
  const html = element(
    "div",
    {},
    blocks.map((node) => (node.isLeaf ? element("p", {}, node.textContent) : serializer.serializeNode(node))),
  ).innerHTML;
  const onCopy = (event: ClipboardEvent) => {
    event.preventDefault();
    event.stopPropagation();
    event.clipboardData?.setData("text/plain", blocks.map((node) => node.textContent.trim()).join("\n\n"));
    event.clipboardData?.setData("text/html", html);
  };
  addEventListener("copy", onCopy, true);
  const isCopied = document.execCommand("copy");
  removeEventListener("copy", onCopy, true);
  return isCopied;
}
