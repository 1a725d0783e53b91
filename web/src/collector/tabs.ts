// A session's tabs tell each other of undelivered batches by holding a shared Web Lock meanwhile.
// Without Web Locks, as over plain HTTP, a tab knows only of its own.

import { deliveryWait } from "./limits";

let release: (() => void) | undefined;

/** Holds the lock until held resolves. Gives false only if the wait for it was aborted. */
const lock = async (token: string, options: LockOptions, held?: Promise<void>) => {
  try {
    await navigator.locks.request(`tactus ${token}`, options, () => held);
    return true;
  } catch {
    return !options.signal?.aborted;
  }
};

export const markUndelivered = (token: string): void => {
  if (!release) void lock(token, { mode: "shared" }, new Promise((resolve) => (release = resolve)));
};

export const unmark = (): void => {
  release?.();
  release = undefined;
};

/** Reports whether, as far as can be known, every tab delivered in time. */
export const allDelivered = (token: string): Promise<boolean> =>
  lock(token, { signal: AbortSignal.timeout(deliveryWait) });
