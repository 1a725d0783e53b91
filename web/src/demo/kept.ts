/** A value that outlives a reload, where the browser allows storage. */
export class Kept<Value> {
  readonly #storage: "localStorage" | "sessionStorage";
  readonly #name: string;
  #value?: Value;

  constructor(storage: "localStorage" | "sessionStorage", name: string) {
    this.#storage = storage;
    this.#name = `tactus-demo-${name}`;
    try {
      this.#value = JSON.parse(window[storage].getItem(this.#name) ?? "null") ?? undefined;
    } catch {
      // It then lasts only as long as the page.
    }
  }

  get value(): Value | undefined {
    return this.#value;
  }

  set value(value: Value | undefined) {
    this.#value = value;
    try {
      if (value === undefined) window[this.#storage].removeItem(this.#name);
      else window[this.#storage].setItem(this.#name, JSON.stringify(value));
    } catch {
      // Likewise.
    }
  }
}
