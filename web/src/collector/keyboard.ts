import { Place } from "./fields";
import { listen, until } from "./guard";
import {
  injectedTextCode,
  inputMethodCode,
  longestIndirectHold,
  longestRepeatDelay,
  maxHold,
  releaseWait,
  shortestRest,
} from "./limits";
import { createRepeats } from "./repeats";

const modifier =
  /^(Shift|Control|Alt|Meta|OS|Super|Hyper|Fn|Symbol|ContextMenu|(Caps|Num|Scroll)Lock)/;

/** One press of a key. */
export interface Keystroke {
  press: number;
  /** Unset until it comes. Where none need come, as from an input method, it starts as the press. */
  release?: number;
  down: boolean;
}

/** A keystroke, and what it takes to find its release. */
interface Pending extends Keystroke {
  code: string;
  key: string;
  /** The time of its press, or of its latest repeat. */
  seen: number;
}

export type Keyboard = ReturnType<typeof createKeyboard>;

/** Listens for events that came from a key. Autofill sends trusted ones that are not key events. */
export const listenToKeys = (
  type: "keydown" | "keyup",
  handler: (event: KeyboardEvent) => void,
  signal: AbortSignal,
): void =>
  listen(
    type,
    (event) => event.isTrusted && event instanceof KeyboardEvent && handler(event),
    signal,
  );

/** Returns an event's physical key, which some layouts, input methods and privacy modes hide. */
const codeOf = ({ code }: KeyboardEvent): string => (code === "Unidentified" ? "" : code);

const isModifier = (event: KeyboardEvent): boolean =>
  modifier.test(event.keyCode === inputMethodCode ? event.code : event.key);

/** Pairs key events into keystrokes, and hands their times on in the order of their presses. */
export const createKeyboard = (emit?: (press: number, release: number) => void) => {
  const held = new Map<string, Pending>();
  const waiting: Pending[] = [];
  const repeats = createRepeats();

  const advance = (now: number): void => {
    for (let first = waiting[0]; first; first = waiting[0]) {
      const { down, press, release } = first;
      if (down && now - press <= (release ? longestIndirectHold : maxHold)) return;
      first.down = false;
      waiting.shift();
      if (release) emit?.(press, release);
    }
  };

  /** Ends a keystroke at a time, or with no release. */
  const close = (keystroke?: Pending, time = -1): void => {
    if (!keystroke) return;
    const { code, down, press } = keystroke;
    if (down && time >= press && time - press <= maxHold) keystroke.release = time;
    keystroke.down = false;
    held.delete(code);
  };

  /** Stops waiting for the releases of some keystrokes. No release is ever invented. */
  const abandon = (keystrokes: Keystroke[]): void => {
    for (const keystroke of keystrokes) keystroke.down = false;
    advance(0);
  };

  /** Abandons all keys that are down, and forgets which they were. */
  const reset = (): void => {
    held.clear();
    repeats.reset();
    abandon(waiting);
  };

  /** Gives the keys that are down a moment to come up, and then abandons them. */
  const finish = async (): Promise<void> => {
    const keystrokes = [...waiting];
    await until(() => !keystrokes.some(({ down }) => down), releaseWait);
    abandon(keystrokes);
  };

  /** Returns the keystroke that a press begins, if it begins one. */
  const press = (event: KeyboardEvent, time: number, place: Place): Keystroke | undefined => {
    let keystroke: Pending | undefined;
    const { key, keyCode } = event;
    const code = codeOf(event);
    const earlier = held.get(code);
    const indirect = !code || keyCode === inputMethodCode || event.isComposing;
    if (event.metaKey) {
      // macOS sends no release for a key let go while Command is down.
      reset();
    } else if (place !== Place.Text) {
      close(earlier);
    } else if (earlier && !earlier.release && time - earlier.seen <= maxHold) {
      // A repeat, whatever its flag says. After a long silence it may instead be a new press, with
      // the release of the earlier one lost. Neither can then be timed.
      if (time - earlier.seen > longestRepeatDelay) earlier.down = false;
      earlier.seen = time;
    } else if (
      !event.repeat &&
      keyCode !== injectedTextCode &&
      !isModifier(event) &&
      // WebKit reports twice the press that ends a composition.
      !waiting.some((other) => other.key === key && time - other.press < shortestRest) &&
      !repeats.press(code, time)
    ) {
      close(earlier);
      const release = indirect ? time : undefined;
      keystroke = { code, key, press: time, seen: time, release, down: true };
      if (code) held.set(code, keystroke);
      waiting.push(keystroke);
      waiting.sort((a, b) => a.press - b.press);
    }
    advance(time);
    return keystroke;
  };

  const release = (event: KeyboardEvent, time: number, place: Place): void => {
    const code = codeOf(event);
    if (/^(Meta|OS)/.test(code)) reset();
    repeats.release(code, time);
    advance(time);
    // A press without a code is found by its key's name, or else taken to come up in its turn.
    const uncoded = waiting.filter(({ code, down }) => down && !code && !isModifier(event));
    const keystroke = held.get(code) ?? uncoded.find(({ key }) => key === event.key) ?? uncoded[0];
    // A virtual keyboard makes up a release for each edit, which says nothing of the finger.
    const madeUp = !code && event.keyCode === inputMethodCode;
    close(keystroke, madeUp || place === Place.Private ? undefined : time);
    advance(time);
  };

  return { press, release, reset, finish };
};
