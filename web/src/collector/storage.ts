import type { Kind } from "./consent";
import { guard } from "./guard";

/** What one page hands to the next in the same tab, and shares with its frames. */
export interface Saved {
  token: string;
  endpoint: string;
  /** Request bodies that were not acknowledged when their page went away. */
  unsent: string[];
  kinds: Kind[];
  /** When input was last dropped, in Unix milliseconds. */
  droppedAt: number;
}

// Storage may be full or forbidden. The collector then works for one page at a time.

export const load = guard((): Saved | null => {
  const saved = JSON.parse(sessionStorage.getItem("tactus") ?? "null");
  // The first release stored neither of these.
  return saved && { kinds: ["keys"], droppedAt: 0, ...saved };
});

export const save = guard((saved: Saved) =>
  sessionStorage.setItem("tactus", JSON.stringify(saved)),
);

export const forget = guard(() => sessionStorage.removeItem("tactus"));
