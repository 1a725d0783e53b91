import { type BrowserKey, loadKey } from "./browser";
import { nonce } from "./encoding";
import type { Entry } from "./entry";
import type { Keystroke } from "./keyboard";
import { largestGrowth, mostEntriesInBatch, pointerShare, usualKeys, usualSteps } from "./limits";
import type { Outbox } from "./outbox";
import type { Step } from "./pointer";
import { measureTimer } from "./timer";

/** A press on a drawn keyboard: x, y, pressure, size and drift in x and y, or null if unmeasured. */
export type Touch = (number | null)[];

/** Groups input into numbered batches. A stream has one clock, one browser and one kind of typing. */
export class Batcher {
  readonly #token: string;
  readonly #outbox: Outbox;
  readonly #timerStep = measureTimer();
  #stream = "";
  #seq = 0;
  #keys: [press: number, release: number][] = [];
  #touches: Touch[] = [];
  #entries: Entry[] = [];
  #steps: Step[] = [];
  #last?: { press: number; kind: unknown };
  #key?: BrowserKey;
  #awaitingKey = false;

  constructor(token: string, outbox: Outbox) {
    this.#token = token;
    this.#outbox = outbox;
  }

  /** Loads the browser's key, holding batches back meanwhile, and tells the server of it at once. */
  async identify(): Promise<void> {
    this.#awaitingKey = true;
    await loadKey((key) => {
      if (this.#stream) this.endStream();
      this.#key = key;
      this.#post();
    });
    this.#awaitingKey = false;
    this.send();
  }

  add({ press, release, indirect }: Required<Keystroke>, touch?: Touch): void {
    const kind = touch ? "touch" : indirect;
    if (this.#last && (kind !== this.#last.kind || press < this.#last.press)) this.endStream();
    this.#last = { press, kind };
    if (touch) this.#touches.push(touch);
    this.#sendIfFull(this.#keys.push([press, release]), usualKeys);
  }

  addEntry(entry: Entry): void {
    if (this.#entries.push(entry) >= mostEntriesInBatch || !this.#awaitingKey) this.send();
  }

  /** Adds a step, unless the queue has no room for more of them. */
  addStep(step: Step): boolean {
    if (this.#outbox.fullness > pointerShare) return false;
    this.#sendIfFull(this.#steps.push(step), usualSteps);
    return true;
  }

  /** Posts the input gathered so far, unless the browser's key is about to arrive. */
  sendSoon(): void {
    if (!this.#awaitingKey) this.send();
  }

  /** Posts the input gathered so far. */
  send(): void {
    if (this.#keys.length + this.#entries.length + this.#steps.length) this.#post();
  }

  /** Posts the input gathered so far, and then a batch with a proof. */
  async sendProof(proof: string): Promise<void> {
    // Signing takes a moment, in which the page may go, so input does not wait for it.
    this.send();
    const batch = this.#next();
    const message = ["tactus proof", batch.token, batch.stream, batch.seq, proof].join("\n");
    const signature = await this.#key?.sign(message);
    this.#queue({ ...batch, proof, signature });
  }

  endStream(): void {
    this.send();
    this.#stream = "";
    this.#seq = 0;
    this.#last = undefined;
  }

  #sendIfFull(count: number, usual: number): void {
    const behind = this.#awaitingKey || this.#outbox.unsent.length;
    if (count >= usual * (behind ? largestGrowth : 1)) this.send();
  }

  #post(): void {
    this.#queue(this.#next());
  }

  #next() {
    this.#stream ||= nonce();
    return {
      token: this.#token,
      stream: this.#stream,
      seq: this.#seq++,
      keys: this.#keys.splice(0),
      touches: takeAll(this.#touches),
      entries: takeAll(this.#entries),
      pointer: takeAll(this.#steps),
      browser: this.#key?.publicKey,
      timer_step: this.#timerStep(),
      automated: navigator.webdriver || undefined,
    };
  }

  /** The body is fixed here, so every retry is identical. */
  #queue(batch: object): void {
    // A batch that does not fit would leave a hole in the stream.
    if (!this.#outbox.add(JSON.stringify(batch))) this.endStream();
  }
}

/** Empties a list and returns its items, or nothing if it had none. */
function takeAll<Item>(list: Item[]): Item[] | undefined {
  return list.length ? list.splice(0) : undefined;
}
