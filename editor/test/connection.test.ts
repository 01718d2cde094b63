import { afterEach, expect, test, vi } from "vitest";
import { Connection } from "../src/connection";
import { textOf } from "../src/paragraphs";
import type { Paragraph } from "../src/types";
import { memoryStore, paragraphsOf } from "./support";

interface Posted {
  kind: string;
  rewrite: { seen: string | Paragraph[]; paragraphs: Paragraph[] };
}

let ids = 0;
afterEach(() => vi.unstubAllGlobals());

/** Answers each post with the next of the statuses, and then with 200. 0 is no answer. */
function serve(...statuses: number[]): Posted[] {
  const posted: Posted[] = [];
  vi.stubGlobal("fetch", async (_: URL, { body }: { body?: string }) => {
    const status = body ? (statuses.shift() ?? 200) : 200;
    if (!status) throw new TypeError("Failed to fetch");
    if (body) posted.push(JSON.parse(body));
    const draft = { token: "t", paragraphs: paragraphsOf("\nA"), beats: [] };
    return Response.json(status === 200 ? { version: 1, draft } : { message: "Too long." }, { status });
  });
  return posted;
}

function open(store = memoryStore(), inUse: string[] = []): Connection {
  const newId = () => String(ids++);
  return new Connection({
    url: new URL("http://localhost/d"),
    storageKey: "k",
    store: () => store,
    newId,
    inUse,
    onAnswer() {},
  });
}

function type(connection: Connection, before: string, after: string, burst = after): void {
  connection.send({ kind: "edit", cursor: 1, burst }, paragraphsOf(before), paragraphsOf(after));
}

async function drain(connection: Connection): Promise<void> {
  while (connection.isSaving && !connection.textRefusal) await connection.step();
}

test("what was not sent survives a reload, and goes in order", async () => {
  const [store, posted] = [memoryStore(), serve(0)];
  const first = open(store);
  type(first, "\nA", "\nAB");
  first.send({ kind: "lock", span: [1, 3] }, paragraphsOf("\nAB"));
  type(first, "\nAB", "\nAB\nC", "one");
  type(first, "\nAB\nC", "\nAB\nCD", "one");
  await first.step();
  expect(first.trouble).toContain("not answering");
  await drain(open(store));
  expect(posted.map(({ kind }) => kind)).toEqual(["edit", "lock", "edit"]);
  expect([textOf(posted[2]?.rewrite.paragraphs ?? []), store.length]).toEqual(["\nCD", 0]);
});

test("another tab's outbox is left to that tab", () => {
  const store = memoryStore();
  type(open(store), "\nA", "\nAB");
  expect([open(store, [store.key(0) ?? ""]).isSaving, open(store).isSaving]).toEqual([false, true]);
});

test("the whole text is sent only when the server's has changed", async () => {
  const [connection, posted] = [open(), serve(409)];
  await connection.step();
  type(connection, "\nA", "\nAB");
  await drain(connection);
  expect(posted.map(({ rewrite }) => rewrite.seen)).toEqual(["t", paragraphsOf("\nA")]);
});

test("a refused text stays, and its correction is measured from what was saved", async () => {
  const [connection, posted] = [open(), serve(400)];
  type(connection, "\nA", "\nA long");
  await drain(connection);
  expect([connection.textRefusal, textOf(connection.unsavedText ?? [])]).toEqual(["Too long.", "\nA long"]);
  type(connection, "\nA long", "\nA l");
  await drain(connection);
  expect([textOf(posted[1]?.rewrite.seen as Paragraph[]), connection.isSaving]).toEqual(["\nA", false]);
});

test("a browser that cannot store still sends, and says so", async () => {
  const posted = serve();
  const full = () => {
    throw new Error("Quota");
  };
  const connection = open(Object.assign(memoryStore(), { setItem: full }));
  type(connection, "\nA", "\nAB");
  expect(connection.isKept).toBe(false);
  await drain(connection);
  expect([posted.length, connection.isKept]).toEqual([1, true]);
});
