import type { Board, Cap } from "./board";
import type { Editor } from "./editor";

const repeatDelay = 450;
const repeatPeriod = 60;
const doubleTap = 350;
// How far beyond its key, in widths of an ordinary key, a finger must slide to choose another.
const slideMargin = 0.6;
// A click this soon after a pointer came up is that pointer's.
const clickEcho = 100;

/** Where a finger came down. */
export interface Landing {
  cap: Cap;
  box: DOMRect;
  /** Whether the key must be kept from onlookers and models, and the whole press from servers. */
  secret: boolean;
}

/**
 * Receives each finger's events, from when it lands on a key. Pointer IDs tell the fingers apart.
 */
export interface Recorder {
  down(event: PointerEvent, landing: Landing): void;
  move(event: PointerEvent): void;
  up(event: PointerEvent): void;
  /** The finger made no ordinary press: it slid away, repeated or was interrupted. */
  cancel(pointerId: number): void;
}

interface Finger extends Landing {
  /** Whether its key has yet to act. Characters wait for the release, so that a finger can slide. */
  pending: boolean;
  /** For a held shift: whether another finger has typed meanwhile. */
  used?: boolean;
  repeat?: number;
}

/** Turns pointers and screen readers' clicks on a board into text. */
export class Fingers {
  readonly #board: Board;
  readonly #editor: Editor;
  readonly #recorder: Recorder;
  readonly #isSecret: () => boolean;
  readonly #fingers = new Map<number, Finger>();
  #lastRelease = -Infinity;
  #lastShift = -Infinity;

  constructor(board: Board, editor: Editor, recorder: Recorder, isSecret: () => boolean) {
    this.#board = board;
    this.#editor = editor;
    this.#recorder = recorder;
    this.#isSecret = isSecret;

    const { element } = board;
    element.addEventListener("pointerdown", (event) => this.#down(event));
    element.addEventListener("pointermove", (event) => this.#move(event));
    element.addEventListener("pointerup", (event) => this.#up(event));
    element.addEventListener("pointercancel", ({ pointerId }) => this.#cancel(pointerId));
    element.addEventListener("click", (event) => this.#click(event));
    element.addEventListener("focusin", ({ relatedTarget }) => editor.leave(relatedTarget));
    // These would take the focus from the field, zoom, or open a menu.
    for (const type of ["touchstart", "mousedown", "contextmenu"]) {
      element.addEventListener(type, (event) => event.cancelable && event.preventDefault(), {
        passive: false,
      });
    }
  }

  /** Lets go of every key without typing it. */
  reset(): void {
    for (const id of this.#fingers.keys()) this.#cancel(id);
  }

  #down(event: PointerEvent): void {
    const cap = this.#board.capAt(event);
    if (!cap || event.button !== 0) return;
    this.#cancel(event.pointerId);
    const box = cap.button.getBoundingClientRect();
    // A touch is captured already. A mouse must be, or its release could be missed.
    if (event.isTrusted && event.pointerType !== "touch") {
      cap.button.setPointerCapture(event.pointerId);
    }
    // Text comes in the order in which fingers land, whichever lifts first.
    for (const earlier of this.#fingers.values()) this.#commit(earlier, event);

    const landing = { cap, box, secret: this.#isSecret() };
    const finger = { ...landing, pending: true };
    this.#fingers.set(event.pointerId, finger);
    this.#recorder.down(event, landing);
    highlight(finger);
    if (cap.action !== "type" && cap.action !== "enter") this.#commit(finger, event);
    if (cap.action === "backspace") this.#repeat(event.pointerId, finger, repeatDelay);
  }

  #move(event: PointerEvent): void {
    const finger = this.#fingers.get(event.pointerId);
    if (!finger) return;
    this.#recorder.move(event);
    const { left, right, top, bottom, width } = finger.box;
    const { clientX: x, clientY: y } = event;
    const beyond = Math.max(left - x, x - right, top - y, y - bottom);
    if (beyond <= (slideMargin * width) / finger.cap.width) return;

    this.#recorder.cancel(event.pointerId);
    if (!finger.pending) return;
    const cap = this.#board.capAt(event);
    unhighlight(finger);
    if (cap?.action !== "type") {
      finger.pending = false;
      return;
    }
    Object.assign(finger, { cap, box: cap.button.getBoundingClientRect() });
    highlight(finger);
  }

  #up(event: PointerEvent): void {
    const finger = this.#fingers.get(event.pointerId);
    if (!finger) return;
    this.#lastRelease = event.timeStamp;
    // A key types as it lifts, and by then the focus may be in a secret field.
    if (!finger.secret && this.#isSecret()) this.#recorder.cancel(event.pointerId);
    else this.#recorder.up(event);
    this.#remove(event.pointerId);
    this.#commit(finger, event);
  }

  #cancel(id: number): void {
    this.#recorder.cancel(id);
    this.#remove(id);
  }

  #remove(id: number): void {
    const finger = this.#fingers.get(id);
    if (!finger) return;
    this.#fingers.delete(id);
    clearTimeout(finger.repeat);
    unhighlight(finger);
    if (finger.used && this.#board.shift === "once") this.#board.shift = "off";
  }

  /** A screen reader activates a key by a click, with or without a pointer before it. */
  #click(event: MouseEvent): void {
    const cap = this.#board.capOf(event.target);
    if (cap && Math.abs(event.timeStamp - this.#lastRelease) > clickEcho) this.#act(cap, event);
  }

  #repeat(id: number, finger: Finger, delay: number): void {
    finger.repeat = setTimeout(() => {
      this.#recorder.cancel(id);
      this.#repeat(id, finger, repeatPeriod);
      this.#editor.backspace();
    }, delay);
  }

  #commit(finger: Finger, event: Event): void {
    if (!finger.pending) return;
    finger.pending = false;
    finger.cap.button.classList.remove("preview");
    this.#act(finger.cap, event);
  }

  #act(cap: Cap, { timeStamp }: Event): void {
    const board = this.#board;
    const lastShift = this.#lastShift;
    this.#lastShift = cap.action === "shift" ? timeStamp : -Infinity;
    switch (cap.action) {
      case "type": {
        this.#editor.insert(board.textOf(cap));
        const held = [...this.#fingers.values()].find(({ cap }) => cap.action === "shift");
        if (held) held.used = true;
        else if (board.shift === "once") board.shift = "off";
        break;
      }
      case "shift":
        if (board.shift === "once" && timeStamp - lastShift < doubleTap) board.shift = "locked";
        else board.shift = board.shift === "off" ? "once" : "off";
        break;
      case "layer":
        board.showLayer(cap.text);
        break;
      case "backspace":
        this.#editor.backspace();
        break;
      case "enter":
        this.#editor.enter();
    }
  }
}

function highlight({ cap, secret }: Finger): void {
  cap.button.classList.add("down");
  if (cap.action === "type" && !cap.name && !secret) cap.button.classList.add("preview");
}

function unhighlight({ cap }: Finger): void {
  cap.button.classList.remove("down", "preview");
}
