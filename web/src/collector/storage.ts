import type { Kind } from "./consent";
import { guard } from "./guard";

const name = "tactus";

/** What one page hands to the next in the same tab. */
export interface Saved {
  token: string;
  endpoint: string;
  /** Request bodies that were not acknowledged when the page went away. */
  unsent: string[];
  /** Stored only if it is not the default. */
  kinds: Kind[];
  /** When input was last dropped, in Unix milliseconds. */
  droppedAt?: number;
}

// Storage may be full or forbidden. The collector then works for one page at a time.

export const load = guard((): Saved | null => {
  const saved = JSON.parse(sessionStorage.getItem(name) ?? "null");
  return saved && { kinds: ["keys"], ...saved };
});

export const save = guard((saved: Saved) => {
  const kinds = saved.kinds.join() === "keys" ? undefined : saved.kinds;
  sessionStorage.setItem(name, JSON.stringify({ ...saved, kinds }));
});

export const forget = guard(() => sessionStorage.removeItem(name));
