import { readingsOf, sizeOf } from "./contact";
import type { Landing, Recorder } from "./fingers";
import { EncryptedStore } from "./store";
import { createGuard, type Guard } from "./wasm";

/** A page that is closing cannot encrypt, so what it learns is saved at each pause this long. */
const pauseBeforeSave = 500;
/** In the order by which web/wasm numbers them. */
const verdicts = ["insufficient", "learning", "match", "uncertain", "mismatch"] as const;

/** The judgement of the latest presses, which `tactus-verdict` and `tactus-stranger` carry. */
export interface Judgement {
  verdict: (typeof verdicts)[number];
  /** The natural log of how much likelier the presses are from the owner than from a stranger. */
  score: number;
  /** How many presses the model has learnt. */
  learnt: number;
}

export interface DeviceEvents {
  judged(judgement: Judgement): void;
  stranger(judgement: Judgement): void;
  failed(error: unknown): void;
}

/** Judges and learns presses in the browser, and keeps the model in an encrypted store. */
export class Device implements Recorder {
  readonly #guard: Guard;
  readonly #store: EncryptedStore;
  readonly #events: DeviceEvents;
  readonly #names = new Map<string, number>();
  #saved: { learnt: number; flagged: boolean };
  #writes = Promise.resolve();
  #mismatched = false;
  /** Whether the model may be learning, and so hold presses that `learnt` does not count yet. */
  #vouched = false;
  #saveAt = 0;
  #timer = 0;

  private constructor(guard: Guard, store: EncryptedStore, events: DeviceEvents) {
    this.#guard = guard;
    this.#store = store;
    this.#events = events;
    this.#saved = { learnt: this.learnt, flagged: this.flagged };
  }

  static async open(name: string, population: ArrayBuffer, events: DeviceEvents): Promise<Device> {
    const [guard, store] = await Promise.all([createGuard(), EncryptedStore.open(name)]);
    const saved = (await store.read()) ?? [];
    const buffer = guard.buffer(saved.length + population.byteLength);
    buffer.set(saved);
    buffer.set(new Uint8Array(population), saved.length);
    const problem = new TextDecoder().decode(guard.buffer(guard.open(saved.length)));
    if (problem) throw new Error(`tactus-keyboard: ${problem}`);
    return new Device(guard, store, events);
  }

  get learnt(): number {
    return this.#guard.learnt();
  }

  get flagged(): boolean {
    return this.#guard.flagged() !== 0;
  }

  down(event: PointerEvent, { cap, box, secret }: Landing): void {
    const { pointerId, timeStamp, clientX, clientY, pressure } = event;
    const name = this.#numberOf(cap.name ?? cap.text);
    const contact = [pointerId, timeStamp, clientX, clientY, pressure, sizeOf(event)] as const;
    this.#guard.down(...contact, name, box.left, box.top, box.width, box.height, secret);
  }

  move(event: PointerEvent): void {
    for (const reading of readingsOf(event)) {
      const { timeStamp, clientX, clientY, pressure } = reading;
      // Some versions of Safari give merged readings no pointer ID.
      this.#guard.move(event.pointerId, timeStamp, clientX, clientY, pressure, sizeOf(reading));
    }
  }

  up({ pointerId, timeStamp, clientX, clientY }: PointerEvent): void {
    const guard = this.#guard;
    // A finger that has lifted has neither pressure nor size.
    const verdict = verdicts[guard.up(pointerId, timeStamp, clientX, clientY, 0, 0)] ?? verdicts[0];
    const judgement = { verdict, score: guard.score(), learnt: this.learnt };
    const turned = verdict === "mismatch" && !this.#mismatched;
    this.#mismatched = verdict === "mismatch";
    if (turned) {
      this.flush().catch(this.#events.failed);
    } else if (this.#vouched) {
      this.#saveAt = performance.now() + pauseBeforeSave;
      this.#timer ||= setTimeout(this.#saveIfDue, pauseBeforeSave);
    }
    this.#events.judged(judgement);
    if (turned) this.#events.stranger(judgement);
  }

  cancel(pointerId: number): void {
    this.#guard.cancel(pointerId);
  }

  /** Passes the app's vouch, confirm or reset to the model, and saves the result. */
  tell(signal: "vouch" | "confirm" | "reset"): Promise<void> {
    this.#guard[signal]();
    this.#mismatched = false;
    const saved = this.flush();
    if (signal !== "confirm") this.#vouched = signal === "vouch";
    return saved;
  }

  /** Saves the model if it may have changed, after any earlier save. */
  flush(): Promise<void> {
    const { learnt, flagged } = this;
    const same = learnt === this.#saved.learnt && flagged === this.#saved.flagged;
    if (same && !this.#vouched) return this.#writes;
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#saved = { learnt, flagged };
    const model = this.#guard.buffer(this.#guard.save()).slice();
    const write = this.#writes.then(() => this.#store.write(model));
    this.#writes = write.catch(() => {
      this.#saved = { learnt: 0, flagged: !flagged };
    });
    return write;
  }

  /** Runs on one timer while presses keep coming, since a timer for each is slow. */
  readonly #saveIfDue = (): void => {
    const wait = this.#saveAt - performance.now();
    this.#timer = wait > 0 ? setTimeout(this.#saveIfDue, wait) : 0;
    if (wait <= 0) this.flush().catch(this.#events.failed);
  };

  /** Passing text to WebAssembly is slow, so each key's name is passed once. */
  #numberOf(name: string): number {
    let number = this.#names.get(name);
    if (number === undefined) {
      const bytes = new TextEncoder().encode(name);
      this.#guard.buffer(bytes.length).set(bytes);
      number = this.#guard.name();
      this.#names.set(name, number);
    }
    return number;
  }
}
