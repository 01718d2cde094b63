// The page's own latest steps, so that undo shows at once, and works with the server down.
// The server keeps the real history. When the two may differ, this one is forgotten.

interface Step<Snapshot> {
  burst: string;
  snapshot: Snapshot;
}

const MOST_STEPS = 200;

export class History<Snapshot> {
  #past: Step<Snapshot>[] = [];
  #future: Step<Snapshot>[] = [];

  get canUndo(): boolean {
    return this.#past.length > 0;
  }

  get canRedo(): boolean {
    return this.#future.length > 0;
  }

  /** Changes with the same `burst` are one step, as on the server. */
  record(before: Snapshot, burst = ""): void {
    const goesOn = burst !== "" && this.#past.at(-1)?.burst === burst && !this.canRedo;
    if (!goesOn) this.#past = [...this.#past.slice(1 - MOST_STEPS), { burst, snapshot: before }];
    this.#future = [];
  }

  step(kind: "undo" | "redo", now: Snapshot): Step<Snapshot> | undefined {
    const [source, other] = kind === "undo" ? [this.#past, this.#future] : [this.#future, this.#past];
    const step = source.pop();
    if (step) other.push({ burst: step.burst, snapshot: now });
    else this.forget();
    return step;
  }

  forget(): void {
    this.#past = [];
    this.#future = [];
  }
}
