import { classify, Place, pathOf } from "../collector/fields";

const editable =
  "input:read-write,textarea:read-write,[contenteditable]:not([contenteditable=false])";

/** Types into the field that the keyboard's `for` names, or else the one that has the focus. */
export class Editor {
  readonly #host: HTMLElement;
  #last?: HTMLElement;

  constructor(host: HTMLElement) {
    this.#host = host;
  }

  /** The field that a key would type into now. */
  get #field(): HTMLElement | undefined {
    const id = this.#host.getAttribute("for");
    if (id) return (this.#host.getRootNode() as Document).getElementById(id) ?? undefined;
    let focused = document.activeElement;
    while (focused !== this.#host && focused?.shadowRoot?.activeElement) {
      focused = focused.shadowRoot.activeElement;
    }
    // A screen reader may move the focus to the key that it activates.
    if (focused !== this.#host) {
      this.#last = focused?.matches(editable) ? (focused as HTMLElement) : undefined;
    }
    return this.#last;
  }

  /** Whether the field is one that the collector would time, and so holds no secret. */
  get ordinary(): boolean {
    return classify(pathOf(this.#field)) === Place.Text;
  }

  /** Notes the field that is losing the focus to one of the keys. */
  leave(field: EventTarget | null): void {
    if (field instanceof HTMLElement && field.matches(editable)) this.#last = field;
  }

  insert(text: string): void {
    this.#edit("insertText", text);
  }

  backspace(): void {
    this.#edit("delete");
  }

  enter(): void {
    const field = this.#field;
    if (!(field instanceof HTMLInputElement)) this.#edit("insertLineBreak");
    else if (field.form) submit(field.form);
  }

  // Only execCommand edits as a keyboard does: with undo, maxlength and a trusted input event.
  #edit(command: string, text?: string): void {
    const field = this.#field;
    if (field && !field.matches(":focus")) field.focus({ preventScroll: true });
    // A field that refuses the focus must not leave the text to whichever has it.
    if (field?.matches(":focus"))
      followCaret(field, () => document.execCommand(command, false, text));
  }
}

/**
 * Scrolls a field with its caret, which execCommand does not. A page cannot ask where an input's
 * caret is drawn, but an edit leaves it as far from the end of the text as it was.
 */
function followCaret(field: HTMLElement, edit: () => void): void {
  const { selectionEnd, value } = field as Partial<HTMLInputElement>;
  const atEnd = value !== undefined && selectionEnd === value.length;
  const side = field.matches(":dir(rtl)") ? -1 : 1;
  const below = atEnd ? 0 : field.scrollHeight - field.scrollTop;
  const beyond = atEnd ? 0 : field.scrollWidth - side * field.scrollLeft;
  edit();
  field.scrollTo(side * (field.scrollWidth - beyond), field.scrollHeight - below);
}

/** Submits as the Enter key does: by the form's first submit button, unless that is disabled. */
function submit(form: HTMLFormElement): void {
  const button = Array.from(form.elements).find(
    (element) => (element as HTMLButtonElement).type === "submit",
  );
  if (button instanceof HTMLElement) button.click();
  else form.requestSubmit();
}
