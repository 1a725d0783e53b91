import { evenness, longestEvenCycle, shortestCycle, shortestRest } from "./limits";

/** Recognises auto-repeat that arrives as separate, unflagged presses and releases of one key. */
export const createRepeats = () => {
  let last = "";
  let pressed = 0;
  let released = NaN;
  let cycle = NaN;

  return {
    /** Notes a press, and reports whether it only repeats the one before. */
    press(code: string, time: number): boolean {
      const previous = cycle;
      cycle = code && code === last ? time - pressed : NaN;
      last = code;
      pressed = time;
      return (
        cycle < shortestCycle ||
        (cycle > 0 && time - released < shortestRest) ||
        (cycle < longestEvenCycle && Math.abs(cycle - previous) < evenness)
      );
    },

    release(code: string, time: number): void {
      if (code === last) released = time;
    },

    /** Forgets which key came last. */
    reset(): void {
      last = "";
    },
  };
};
