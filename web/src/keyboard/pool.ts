import { type Press, round } from "./presses";
import { randomBelow } from "./random";
import { EncryptedStore } from "./store";

const pressesPerSave = 25;
const smallestBatch = 200;
const largestBatch = 1000;
const requestTimeout = 10_000;
const refusedForGood = [400, 413, 422];

/** A press with its key, as `POST /v1/presses` takes it. */
type Keyed = Record<string, string | number | null>;

interface Contents {
  /** Always in a random order. */
  waiting: Keyed[];
  /** Fixed once sent, or the difference between two tries would reveal a small set of presses. */
  batch?: Keyed[];
}

export interface Destination {
  endpoint: string;
  token: string;
}

/**
 * Gathers presses with their keys in an encrypted store, and uploads them shuffled, in large
 * batches.
 */
export class Pool {
  readonly #name: string;
  readonly #store: EncryptedStore;
  readonly #destination: Destination;
  readonly #fresh: Keyed[] = [];
  #closed = false;

  private constructor(name: string, store: EncryptedStore, destination: Destination) {
    this.#name = name;
    this.#store = store;
    this.#destination = destination;
  }

  static async open(name: string, destination: Destination): Promise<Pool> {
    return new Pool(name, await EncryptedStore.open(name), destination);
  }

  /** Adds a press, and reports whether it is time to flush. */
  add({ cap, x, y, hold, pressure, size, driftX, driftY }: Press): boolean {
    const press = {
      key: cap.name ?? cap.text,
      x: round(x),
      y: round(y),
      hold_ms: Math.round(hold),
      pressure,
      size,
      drift_x: round(driftX),
      drift_y: round(driftY),
    };
    return this.#fresh.push(press) >= pressesPerSave;
  }

  /** Uploads nothing more, even for a flush that is under way. */
  close(): void {
    this.#closed = true;
  }

  /** Stores the fresh presses, and uploads a batch if there are enough. */
  async flush(): Promise<void> {
    const fresh = this.#fresh.splice(0);
    // Other tabs of the same account share the store.
    await navigator.locks.request(`tactus-keyboard ${this.#name}`, async () => {
      const stored = await this.#store.read();
      const contents: Contents = stored
        ? JSON.parse(new TextDecoder().decode(stored))
        : { waiting: [] };
      const { waiting } = contents;
      for (const press of fresh.slice(0, largestBatch - waiting.length)) {
        waiting.splice(randomBelow(waiting.length + 1), 0, press);
      }
      if (waiting.length >= smallestBatch) contents.batch ??= waiting.splice(0);
      await this.#write(contents);
      if (!contents.batch || this.#closed) return;
      if (await this.#post(contents.batch)) await this.#write({ waiting });
    });
  }

  #write(contents: Contents): Promise<void> {
    return this.#store.write(new TextEncoder().encode(JSON.stringify(contents)));
  }

  /** Reports whether the batch is done with. If not, the next flush tries again. */
  async #post(presses: Keyed[]): Promise<boolean> {
    const { endpoint, token } = this.#destination;
    const response = await fetch(endpoint, {
      method: "POST",
      body: JSON.stringify({ token, presses }),
      credentials: "omit",
      referrerPolicy: "origin",
      signal: AbortSignal.timeout(requestTimeout),
    }).catch(() => undefined);
    return response?.status === 204 || refusedForGood.includes(response?.status ?? 0);
  }
}
