// Text in a field that the server would not take. It waits, also over a reload, to be corrected.

export interface Refused {
  text: string;
  message: string;
}

export class RefusedTexts {
  byTarget: Record<string, Refused> = {};
  readonly #key: string;

  constructor(key: string) {
    this.#key = key;
    try {
      this.byTarget = JSON.parse(localStorage.getItem(key) ?? "{}");
    } catch {
      // Storage may be forbidden.
    }
  }

  get isEmpty(): boolean {
    return Object.keys(this.byTarget).length === 0;
  }

  set(target: string, refused: Refused | null): void {
    if (refused) this.byTarget[target] = refused;
    else delete this.byTarget[target];
    try {
      if (this.isEmpty) localStorage.removeItem(this.#key);
      else localStorage.setItem(this.#key, JSON.stringify(this.byTarget));
    } catch {
      // It is still shown in its field.
    }
  }
}
