import { createClock, tenths } from "./clock";
import { utf8 } from "./encoding";
import { classify, entryName, Place, targetOf } from "./fields";
import { listen } from "./guard";
import { createKeyboard, type Keystroke, listenToKeys } from "./keyboard";
import { enterCode, longestEntry, longestFieldName, shortestEntry } from "./limits";
import { wasSecret } from "./secrets";

/** One typing of a marked field, timed from its first press. */
export interface Entry {
  field: string;
  keys: [press: number, release: number][];
}

/** What has been typed straight through in a field, with one keystroke for each character. */
interface Draft {
  field: HTMLInputElement;
  keystrokes: Keystroke[];
  /** The latest keystroke, until it inserts a character. Shift and symbol keys never do. */
  latest?: Keystroke;
}

/** Returns a draft's entry, unless a release was lost or the service would refuse it. */
const toEntry = ({ field, keystrokes }: Draft): Entry | undefined => {
  const name = entryName(field);
  if (!name || utf8(name).length > longestFieldName || wasSecret(field)) return undefined;
  if (keystrokes.length < shortestEntry || keystrokes.length > longestEntry) return undefined;

  const start = (keystrokes[0] as Keystroke).press;
  const keys: Entry["keys"] = [];
  let previous = start;
  for (const { press, release } of keystrokes) {
    if (!release || press < previous) return undefined;
    keys.push([tenths(press - start), tenths(release - start)]);
    previous = press;
  }
  return { field: name, keys };
};

/**
 * Records the entries of marked fields. Of a field's value it reads only the length. The function
 * that it returns completes the entry being typed, and gives its last keys a moment to come up.
 */
export const recordEntries = (
  emit: (entry: Entry) => void,
  signal: AbortSignal,
): (() => Promise<void>) => {
  let draft: Draft | undefined;
  /** Complete drafts, of which the last keys may still be down. */
  const completed: Draft[] = [];

  const discard = (): void => {
    draft = undefined;
  };
  const keyboard = createKeyboard();
  const timeOf = createClock(discard);

  const emitReleased = (): void => {
    for (const draft of completed.splice(0)) {
      if (draft.keystrokes.some(({ down }) => down)) {
        completed.push(draft);
      } else {
        const entry = toEntry(draft);
        if (entry) emit(entry);
      }
    }
  };

  const complete = (): void => {
    if (draft && draft.field.value.length === draft.keystrokes.length) completed.push(draft);
    discard();
    emitReleased();
  };

  const onPress = (event: KeyboardEvent): void => {
    const field = targetOf(event);
    if (field !== draft?.field || event.keyCode === enterCode) complete();
    if (!entryName(field) || classify(event.composedPath()) !== Place.Text) return;
    const latest = keyboard.press(event, timeOf(event.timeStamp), Place.Text);
    if (field.value?.length === 0) draft = { field, keystrokes: [] };
    if (/^(Arrow|Page|Home|End)/.test(event.key)) discard();
    if (draft && latest) draft.latest = latest;
  };

  const onRelease = (event: KeyboardEvent): void => {
    // The last character's key often comes up after Tab has moved on to the password.
    keyboard.release(event, timeOf(event.timeStamp), Place.Text);
    emitReleased();
  };

  const onInput = (event: InputEvent): void => {
    const { inputType } = event;
    // Safari ends a composition by deleting its text, and then inserting it again.
    if (targetOf(event) !== draft?.field || inputType === "deleteCompositionText") return;
    const { field, keystrokes, latest } = draft;
    const { length } = field.value;
    const added = length - keystrokes.length;
    const composed = /^insert.*Composition/.test(inputType);
    const typed = composed || inputType === "insertText";
    // Email fields do not tell where their caret is.
    const atEnd = (field.selectionStart ?? length) === length;
    if (event.isTrusted && typed && atEnd && added === 1 && latest) {
      keystrokes.push(latest);
      draft.latest = undefined;
    } else if (added || !composed) {
      // A composition adds nothing when it ends, or when it joins an accent to its letter.
      discard();
    }
  };

  const onBlur = (event: FocusEvent): void => {
    // No release will come once the window has lost the focus.
    if (event.target === window) keyboard.reset();
    complete();
  };

  listenToKeys("keydown", onPress, signal);
  listenToKeys("keyup", onRelease, signal);
  listen("input", (event) => onInput(event as InputEvent), signal);
  listen("pointerdown", (event) => targetOf(event) === draft?.field && discard(), signal);
  listen("blur", onBlur, signal);
  listen("submit", complete, signal);

  return async () => {
    complete();
    await keyboard.finish();
    emitReleased();
  };
};
