// A session's tabs tell each other of undelivered batches by holding a shared Web Lock meanwhile.
// Without Web Locks, as over plain HTTP, a tab knows only of its own.

let release: (() => void) | undefined;

export function markUndelivered(token: string): void {
  if (release) return;
  const held = new Promise<void>((resolve) => (release = resolve));
  void lock(token, { mode: "shared" }, held);
}

export function unmark(): void {
  release?.();
  release = undefined;
}

/** Reports whether, as far as can be known, every tab had delivered within limit ms. */
export function allDelivered(token: string, limit: number): Promise<boolean> {
  return lock(token, { signal: AbortSignal.timeout(limit) });
}

/** Holds the lock until held resolves. Gives false only if the wait for it was aborted. */
async function lock(token: string, options: LockOptions, held?: Promise<void>): Promise<boolean> {
  try {
    await navigator.locks.request(`tactus ${token}`, options, () => held);
    return true;
  } catch {
    return !options.signal?.aborted;
  }
}
