import { createClock } from "./clock";
import { utf8 } from "./encoding";
import { classify } from "./fields";
import { listen } from "./guard";
import { isFromKey, Keyboard, type Keystroke } from "./keyboard";
import { longestEntry, longestFieldName, shortestEntry } from "./limits";
import { isSecret } from "./secrets";

const enterCode = 13;
const movesCaret = /^(Arrow|Page|Home|End)/;

/** One typing of a marked field, timed from its first press. */
export interface Entry {
  field: string;
  keys: [press: number, release: number][];
}

type Field = HTMLInputElement | HTMLTextAreaElement;

/** What has been typed straight through in a field, with one keystroke for each character. */
interface Draft {
  field: Field;
  keystrokes: Keystroke[];
  /** The latest keystroke, until it inserts a character. Shift and symbol keys never do. */
  latest?: Keystroke;
}

/** Returns the name under which an element's typing is an entry, if the site has marked it. */
export function entryName(target?: EventTarget): string | undefined {
  return (target as Partial<Field>).dataset?.tactusField;
}

/** Records the entries of marked fields. Of a field's value it reads only the length. */
export class Entries {
  readonly #emit: (entry: Entry) => void;
  readonly #keyboard = new Keyboard(() => {});
  readonly #timeOf = createClock(() => this.#discard());
  #draft?: Draft;
  /** Complete drafts, of which the last keys may still be down. */
  #complete: Draft[] = [];

  constructor(emit: (entry: Entry) => void, signal: AbortSignal) {
    this.#emit = emit;
    listen("keydown", (event) => isFromKey(event) && this.#press(event), signal);
    listen("keyup", (event) => isFromKey(event) && this.#release(event), signal);
    listen("input", (event) => this.#input(event as InputEvent), signal);
    listen("pointerdown", (event) => this.#isInDraft(event) && this.#discard(), signal);
    listen("blur", (event) => (event.target === window ? this.#leave() : this.#finish()), signal);
    listen("submit", () => this.#finish(), signal);
  }

  /** Completes the entry being typed, and gives its last keys a moment to come up. */
  async flush(): Promise<void> {
    this.#finish();
    this.#keyboard.abandon(await this.#keyboard.awaitReleases());
    this.#emitReleased();
  }

  #press(event: KeyboardEvent): void {
    const path = event.composedPath();
    const field = path[0] as Field;
    if (field !== this.#draft?.field || event.keyCode === enterCode) this.#finish();
    if (!entryName(field) || classify(path) !== "text") return;
    const latest = this.#keyboard.press(event, this.#timeOf(event), "text");
    if (field.value?.length === 0) this.#draft = { field, keystrokes: [] };
    if (movesCaret.test(event.key)) this.#discard();
    if (this.#draft && latest) this.#draft.latest = latest;
  }

  #release(event: KeyboardEvent): void {
    // The last character's key often comes up after Tab has moved on to the password.
    this.#keyboard.release(event, this.#timeOf(event), "text");
    this.#emitReleased();
  }

  #input(event: InputEvent): void {
    const draft = this.#draft;
    // Safari ends a composition by deleting its text, and then inserting it again.
    if (!draft || !this.#isInDraft(event) || event.inputType === "deleteCompositionText") return;
    const { field, keystrokes, latest } = draft;
    const { length } = field.value;
    const added = length - keystrokes.length;
    const composed = /^insert.*Composition/.test(event.inputType);
    const typed = composed || event.inputType === "insertText";
    // Email fields do not tell where their caret is.
    const atEnd = (field.selectionStart ?? length) === length;
    if (event.isTrusted && typed && atEnd && added === 1 && latest) {
      keystrokes.push(latest);
      draft.latest = undefined;
    } else if (added || !composed) {
      // A composition adds nothing when it ends, or when it joins an accent to its letter.
      this.#discard();
    }
  }

  #isInDraft(event: Event): boolean {
    return event.composedPath()[0] === this.#draft?.field;
  }

  #discard(): void {
    this.#draft = undefined;
  }

  /** Finishes when the window loses the focus, after which no release will come. */
  #leave(): void {
    this.#keyboard.reset();
    this.#finish();
  }

  #finish(): void {
    const draft = this.#draft;
    if (draft && draft.field.value.length === draft.keystrokes.length) this.#complete.push(draft);
    this.#discard();
    this.#emitReleased();
  }

  #emitReleased(): void {
    for (const draft of this.#complete.splice(0)) {
      if (draft.keystrokes.some(({ down }) => down)) {
        this.#complete.push(draft);
      } else {
        const entry = toEntry(draft);
        if (entry) this.#emit(entry);
      }
    }
  }
}

/** Returns a draft's entry, unless a release was lost or the service would refuse it. */
function toEntry({ field, keystrokes }: Draft): Entry | undefined {
  const name = entryName(field);
  if (!name || utf8(name).length > longestFieldName || isSecret(field)) return undefined;
  if (keystrokes.length < shortestEntry || keystrokes.length > longestEntry) return undefined;

  const holds = !keystrokes.some(({ indirect }) => indirect);
  const start = keystrokes[0]?.press ?? 0;
  const since = (time: number): number => Math.round((time - start) * 10) / 10;
  const keys: Entry["keys"] = [];
  let previous = start;
  for (const { press, release } of keystrokes) {
    if (release === undefined || press < previous) return undefined;
    keys.push([since(press), since(holds ? release : press)]);
    previous = press;
  }
  return { field: name, keys };
}
