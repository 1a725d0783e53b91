import { later, until } from "./guard";
import {
  capacity,
  firstBackoff,
  longestBackoff,
  longestRetryAfter,
  requestTimeout,
} from "./limits";

const sessionGone = [401, 403, 404, 410];

/** What an outbox tells its session. */
export interface OutboxEvents {
  queued(): void;
  emptied(): void;
  dropped(): void;
  refused(): void;
}

/** Delivers request bodies in order, and retries each until the server has answered for it. */
export class Outbox {
  /** The bodies that the server has not yet acknowledged, oldest first. */
  unsent: string[] = [];

  readonly #endpoint: string;
  readonly #events: OutboxEvents;
  /** The bodies on their way, and whether each request can outlive the page. */
  readonly #inFlight = new Map<string, boolean>();
  #failures = 0;
  #retry = 0;
  #toldToWait = false;
  #closed = false;

  constructor(endpoint: string, events: OutboxEvents) {
    this.#endpoint = endpoint;
    this.#events = events;
  }

  /** The share of the queue that is in use. */
  get fullness(): number {
    return this.unsent.reduce((size, { length }) => size + length, 0) / capacity;
  }

  /** Queues a body, unless the queue is full. */
  add(body: string): boolean {
    if (this.#closed) return false;
    const fits = this.fullness + body.length / capacity <= 1;
    if (fits) {
      this.unsent.push(body);
      this.#events.queued();
    } else {
      this.#events.dropped();
    }
    this.#next();
    return fits;
  }

  /** Sends everything at once, for a page that may get no later chance. */
  rush(): void {
    for (const body of this.unsent) {
      if (!this.#inFlight.get(body)) void this.#post(body, true);
    }
  }

  /** Tries again now, unless the server has asked for a pause. */
  retry(): void {
    if (!this.#toldToWait) this.#resume();
  }

  /** Reports whether the bodies queued so far all left the queue within limit ms. */
  drain(limit: number): Promise<boolean> {
    const awaited = [...this.unsent];
    this.retry();
    return until(() => !awaited.some((body) => this.unsent.includes(body)), limit);
  }

  /** Drops what is unsent, and whatever is added later. */
  close(): void {
    this.#closed = true;
    this.unsent = [];
    this.#resume();
  }

  #resume(): void {
    clearTimeout(this.#retry);
    this.#retry = 0;
    this.#next();
  }

  #next(): void {
    const [body] = this.unsent;
    if (!body || this.#retry || this.#inFlight.has(body)) return;
    // The page may have used up the quota for keepalive, so every other retry goes without.
    void this.#post(body, this.#failures % 2 === 0);
  }

  async #post(body: string, keepalive: boolean): Promise<void> {
    this.#inFlight.set(body, keepalive);
    let response: Response | undefined;
    try {
      // A string goes as text/plain, which needs no preflight.
      response = await fetch(this.#endpoint, {
        method: "POST",
        body,
        keepalive,
        credentials: "omit",
        referrerPolicy: "origin",
        signal: AbortSignal.timeout(requestTimeout),
      });
    } catch {
      // A network error is retried like a server's.
    }
    this.#inFlight.delete(body);
    if (!this.unsent.includes(body)) return;

    const status = response?.status ?? 0;
    if (sessionGone.includes(status)) {
      this.#events.refused();
    } else if (status === 204 || (status >= 400 && status < 500 && status !== 429)) {
      if (status !== 204) this.#events.dropped();
      this.#failures = 0;
      this.#toldToWait = false;
      this.unsent = this.unsent.filter((other) => other !== body);
      if (this.unsent.length) this.#next();
      else this.#events.emptied();
    } else if (!this.#retry) {
      this.#backOff(response?.headers.get("Retry-After") ?? "");
    }
  }

  #backOff(retryAfter: string): void {
    const asked = /^\d*$/.test(retryAfter)
      ? Number(retryAfter) * 1000
      : Date.parse(retryAfter) - Date.now() || 0;
    const backoff = Math.min(firstBackoff * 2 ** this.#failures++, longestBackoff);
    const delay = Math.max(Math.min(asked, longestRetryAfter), backoff * (0.5 + Math.random() / 2));
    this.#toldToWait = asked > 0;
    this.#retry = later(() => this.#resume(), delay);
  }
}
