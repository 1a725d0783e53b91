import { later, until } from "./guard";
import {
  capacity,
  deliveryWait,
  firstBackoff,
  longestBackoff,
  longestRetryAfter,
  requestTimeout,
} from "./limits";
import { shared } from "./shared";

export type Outbox = ReturnType<typeof createOutbox>;

/** What an outbox tells its session. */
interface OutboxEvents {
  queued(): void;
  emptied(): void;
  dropped(): void;
  refused(): void;
}

/**
 * Delivers request bodies in order, and retries each until the server has answered for it. Once
 * the signal is aborted, it drops what is unsent and whatever is added.
 */
export const createOutbox = (endpoint: string, events: OutboxEvents, signal: AbortSignal) => {
  /** The bodies that the server has not yet acknowledged, oldest first. */
  const unsent: string[] = [];
  /** The bodies on their way, and whether each request can outlive the page. */
  const inFlight = new Map<string, boolean>();
  let failures = 0;
  let pause = 0;
  let toldToWait = false;

  const hasRoom = (limit: number): boolean =>
    unsent.reduce((size, { length }) => size + length, 0) <= limit;

  const next = (): void => {
    const [body] = unsent;
    // The page may have used up the quota for keepalive, so every other retry goes without.
    if (body && !pause && !inFlight.has(body)) void post(body, failures % 2 === 0);
  };

  const resume = (): void => {
    clearTimeout(pause);
    pause = 0;
    next();
  };

  const backOff = (retryAfter: string): void => {
    const asked = Number(retryAfter) * 1000 || Date.parse(retryAfter) - Date.now() || 0;
    const backoff = Math.min(firstBackoff * 2 ** failures++, longestBackoff);
    const delay = Math.max(Math.min(asked, longestRetryAfter), backoff * (0.5 + Math.random() / 2));
    toldToWait = asked > 0;
    pause = later(resume, delay);
  };

  const post = async (body: string, keepalive: boolean): Promise<void> => {
    if (signal.aborted) return;
    inFlight.set(body, keepalive);
    let response: Response | undefined;
    try {
      // A string goes as text/plain, which needs no preflight.
      response = await fetch(endpoint, {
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
    inFlight.delete(body);
    shared.onAnswer?.(body, response);
    if (signal.aborted || !unsent.includes(body)) return;

    const status = response?.status ?? 0;
    if ([401, 403, 404, 410].includes(status)) {
      events.refused();
    } else if (status === 204 || (status >= 400 && status < 500 && status !== 429)) {
      if (status !== 204) events.dropped();
      failures = 0;
      toldToWait = false;
      unsent.splice(unsent.indexOf(body), 1);
      if (unsent.length) next();
      else events.emptied();
    } else if (!pause) {
      backOff(response?.headers.get("Retry-After") ?? "");
    }
  };

  /** Tries again now, unless the server has asked for a pause. */
  const retry = (): void => {
    if (!toldToWait) resume();
  };

  return {
    unsent,
    hasRoom,
    retry,

    /** Queues a body, and reports false if the queue had no room for it. */
    add(body: string): boolean {
      if (signal.aborted || unsent.includes(body)) return true;
      const fits = hasRoom(capacity - body.length);
      if (fits) {
        unsent.push(body);
        events.queued();
      } else {
        events.dropped();
      }
      next();
      return fits;
    },

    /** Sends everything at once, for a page that may get no later chance. */
    rush(): void {
      for (const body of unsent) if (!inFlight.get(body)) void post(body, true);
    },

    /** Reports whether the bodies queued so far all left the queue in time. */
    drain(): Promise<boolean> {
      const awaited = [...unsent];
      retry();
      return until(
        () => signal.aborted || !awaited.some((body) => unsent.includes(body)),
        deliveryWait,
      );
    },
  };
};
