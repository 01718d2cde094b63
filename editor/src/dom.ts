// The helpers that every page shares, with types. Strings only ever become text nodes.

import * as shared from "../../planwrite/ui/frontend/dom.js";

export type Child = Node | string | false | null | undefined;
type Tag<Selector> = Selector extends `${infer Name}.${string}` ? Name : Selector;
type ElementOf<Selector> =
  Tag<Selector> extends keyof HTMLElementTagNameMap ? HTMLElementTagNameMap[Tag<Selector>] : HTMLElement;

export const element: <Selector extends string>(
  tagAndClasses: Selector,
  attributes?: Record<string, unknown>,
  ...children: (Child | Child[])[]
) => ElementOf<Selector> = shared.element;
export const button: (label: Child | Child[], onclick: () => unknown, classes?: string) => HTMLButtonElement =
  shared.button;
/** Rebuilds the children only when `state` has changed, so that focus and hover survive. */
export const paint: (node: HTMLElement, state: unknown, build: () => Child | Child[]) => void = shared.paint;
export const attach: (parent: Node, root: HTMLElement, stylesheet?: string) => Promise<() => void> =
  shared.attach;
export const apiUrl: (path: string) => URL = shared.apiUrl;
export const randomId: () => string = shared.randomId;

export interface ItemView<Item> {
  root: HTMLElement;
  update(item: Item, index: number): void;
  leave?(): void;
}

/** Keeps one view for each item, by id. */
export function keyedList<Item extends { id: string }, Own extends ItemView<Item>>(
  container: HTMLElement,
  makeView: (id: string) => Own & ItemView<Item>,
): { views: Map<string, Own>; update(items: Item[]): void } {
  const views = new Map<string, Own>();
  const update = (items: Item[]) => {
    const ids = new Set(items.map(({ id }) => id));
    for (const [id, view] of views) {
      if (ids.has(id)) continue;
      views.delete(id);
      view.leave?.();
      view.root.remove();
    }
    items.forEach((item, index) => {
      const view = views.get(item.id) ?? makeView(item.id);
      views.set(item.id, view);
      const occupant = container.children[index];
      if (occupant !== view.root) container.insertBefore(view.root, occupant ?? null);
      view.update(item, index);
    });
  };
  return { views, update };
}

export function counted(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function literally(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}
