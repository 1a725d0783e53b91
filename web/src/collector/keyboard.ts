import type { Place } from "./fields";
import { until } from "./guard";
import { releaseWait } from "./limits";
import { Repeats } from "./repeats";

/** The longest hold that counts as typing, as timeline.MaxHold. */
export const maxHold = 10_000;

// No system waits longer than this before it repeats a held key.
const longestRepeatDelay = 2000;

const inputMethodCode = 229;
const injectedTextCode = 231;
const modifier =
  /^(Shift|Control|Alt|Meta|OS|Super|Hyper|Fn|Symbol|ContextMenu|(Caps|Num|Scroll)Lock)/;
const command = /^(Meta|OS)/;

/** One press of a key, with no trace of which. */
export interface Keystroke {
  press: number;
  /** Unset while the key is down, and for good if the release was lost. */
  release?: number;
  down: boolean;
  /** From a virtual keyboard or an input method, which give no hold times. */
  indirect: boolean;
}

/** Reports whether an event came from a key. Autofill sends trusted ones that are not key events. */
export function isFromKey(event: Event): boolean {
  return event.isTrusted && event instanceof KeyboardEvent;
}

/** Pairs key events into keystrokes, and hands them on in the order of their presses. */
export class Keyboard {
  readonly #emit: (keystroke: Required<Keystroke>) => void;
  readonly #held = new Map<string, { keystroke: Keystroke; seen: number }>();
  readonly #repeats = new Repeats();
  readonly #waiting: Keystroke[] = [];
  #afterDeadKey = false;

  constructor(emit: (keystroke: Required<Keystroke>) => void) {
    this.#emit = emit;
  }

  /** Gives the keys that are down a moment to come up, and returns what was waiting for them. */
  async awaitReleases(): Promise<Keystroke[]> {
    const waiting = [...this.#waiting];
    await until(() => !waiting.some(({ down }) => down), releaseWait);
    return waiting;
  }

  /** Returns the keystroke that a press begins, if it begins one. */
  press(event: KeyboardEvent, time: number, place: Place): Keystroke | undefined {
    let keystroke: Keystroke | undefined;
    const { code, key, keyCode } = event;
    const held = this.#held.get(code);
    if (event.metaKey) {
      // macOS sends no release for a key let go while Command is down.
      this.reset();
    } else if (place !== "text") {
      this.#close(code);
    } else if (held && time - held.seen <= maxHold) {
      // A repeat, whatever its flag says. After a long silence it may instead be a new press, with
      // the release of the earlier one lost. Neither can then be timed.
      if (time - held.seen > longestRepeatDelay) held.keystroke.down = false;
      held.seen = time;
    } else if (
      !event.repeat &&
      keyCode !== injectedTextCode &&
      !modifier.test(keyCode === inputMethodCode ? code : key) &&
      !this.#repeats.press(code, time)
    ) {
      keystroke = this.#open(event, time);
    }
    this.#advance(time);
    return keystroke;
  }

  release({ code }: KeyboardEvent, time: number, place: Place): void {
    if (command.test(code)) this.reset();
    this.#repeats.release(code, time);
    this.#close(code, place === "private" ? undefined : time);
    this.#advance(time);
  }

  /** Drops those of the keystrokes that are still down. No release is ever invented. */
  abandon(keystrokes: Keystroke[]): void {
    for (const keystroke of keystrokes) keystroke.down = false;
    this.#advance(-Infinity);
  }

  /** Abandons all keys that are down, and forgets which they were. */
  reset(): void {
    this.#held.clear();
    this.#repeats.forget();
    this.abandon(this.#waiting);
  }

  #open({ code, key, keyCode, isComposing }: KeyboardEvent, press: number): Keystroke {
    // macOS composes accents as an input method would, but from ordinary typing.
    const accent = key === "Dead" || this.#afterDeadKey;
    this.#afterDeadKey = key === "Dead";
    const indirect =
      !code || code === "Unidentified" || (!accent && (isComposing || keyCode === inputMethodCode));
    const keystroke = { press, release: indirect ? press : undefined, down: !indirect, indirect };
    this.#close(code);
    if (!indirect) this.#held.set(code, { keystroke, seen: press });
    this.#waiting.push(keystroke);
    this.#waiting.sort((a, b) => a.press - b.press);
    return keystroke;
  }

  #close(code: string, time?: number): void {
    const keystroke = this.#held.get(code)?.keystroke;
    this.#held.delete(code);
    if (!keystroke?.down) return;
    keystroke.down = false;
    if (time !== undefined && time >= keystroke.press && time - keystroke.press <= maxHold) {
      keystroke.release = time;
    }
  }

  #advance(now: number): void {
    for (let first = this.#waiting[0]; first; first = this.#waiting[0]) {
      if (first.down && now - first.press <= maxHold) return;
      first.down = false;
      this.#waiting.shift();
      if (first.release !== undefined) this.#emit(first as Required<Keystroke>);
    }
  }
}
