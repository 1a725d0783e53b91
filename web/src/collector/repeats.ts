// No person presses a key again this soon after releasing it, or after pressing it.
const shortestRest = 5;
const shortestCycle = 60;
// No person repeats a key this fast and this evenly.
const longestEvenCycle = 120;
const evenness = 3;

/** Recognises auto-repeat that arrives as separate, unflagged presses and releases of one key. */
export class Repeats {
  #code = "";
  #pressed = 0;
  #released = Number.NaN;
  #cycle = Number.NaN;

  /** Notes a press, and reports whether it only repeats the one before. */
  press(code: string, time: number): boolean {
    const cycle = code && code === this.#code ? time - this.#pressed : Number.NaN;
    const repeat =
      cycle < shortestCycle ||
      (cycle > 0 && time - this.#released < shortestRest) ||
      (cycle < longestEvenCycle && Math.abs(cycle - this.#cycle) < evenness);
    this.#code = code;
    this.#pressed = time;
    this.#cycle = cycle;
    return repeat;
  }

  release(code: string, time: number): void {
    if (code === this.#code) this.#released = time;
  }

  /** Forgets which key came last. */
  forget(): void {
    this.#code = "";
  }
}
