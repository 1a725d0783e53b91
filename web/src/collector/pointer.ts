import { classify, isExcluded } from "./fields";
import { listen } from "./guard";
import { longestDistance, longestGap, mostHeldSteps, nearClick } from "./limits";
import { isKeyboard } from "./secrets";

const unknownGap = -1;
const buttonDown = -1;
const buttonUp = -2;

/** A mouse event with no position or heading. Distance and turn are on coarse logarithmic scales. */
export type Step = [gap: number, distance: number, turn: number];

/** Turns the events of a mouse or trackpad into steps. */
export class Pointer {
  /** Takes a step, and reports whether there was room for it. */
  readonly #emit: (step: Step) => boolean;
  #last?: { time: number; x: number; y: number; heading?: number };
  /** The latest click, and the steps since then, for as long as the pointer stays near it. */
  #click?: { x: number; y: number; held: Step[] };
  #dropped = false;
  #place?: { target?: EventTarget; focus: Element | null; secret: boolean };

  constructor(emit: (step: Step) => boolean, signal: AbortSignal) {
    this.#emit = emit;
    for (const type of ["pointermove", "pointerdown", "pointerup"] as const) {
      listen(type, (event) => this.#record(event), signal);
    }
  }

  #record(event: PointerEvent): void {
    if (!event.isTrusted || event.pointerType !== "mouse") return;
    if (this.#isSecret(event)) {
      this.#last = this.#click = undefined;
      return;
    }
    const { type, clientX: x, clientY: y } = event;
    const step = this.#measure(type, Math.round(event.timeStamp), x, y);

    // The way between two clicks close together is never sent: on a PIN pad it would tell the keys.
    const click = this.#click;
    if (!click || Math.hypot(x - click.x, y - click.y) > nearClick) {
      for (const held of click?.held ?? []) this.#send(held);
      this.#click = undefined;
    } else if (type !== "pointermove" || click.held.length >= mostHeldSteps) {
      step[0] = unknownGap;
      click.held = [];
      if (type !== "pointermove") this.#click = undefined;
    }
    if (this.#click) this.#click.held.push(step);
    else this.#send(step);
    if (type === "pointerup") this.#click = { x, y, held: [] };
  }

  #measure(type: string, time: number, x: number, y: number): Step {
    const last = this.#last;
    const gap = last ? Math.min(Math.max(time - last.time, 0), longestGap) : unknownGap;
    this.#last = { time, x, y };
    if (type !== "pointermove") return [gap, type === "pointerdown" ? buttonDown : buttonUp, 0];
    if (!last) return [gap, 0, 0];

    const distance = Math.hypot(x - last.x, y - last.y);
    const heading = distance ? Math.atan2(y - last.y, x - last.x) : last.heading;
    this.#last.heading = heading;
    const turn = Math.abs((heading ?? 0) - (last.heading ?? heading ?? 0));
    return [
      gap,
      Math.min(Math.round(3 * Math.log2(1 + distance)), longestDistance),
      Math.round(Math.log2(1 + 16 * Math.min(turn, 2 * Math.PI - turn))),
    ];
  }

  #send(step: Step): void {
    if (this.#dropped) step[0] = unknownGap;
    this.#dropped = !this.#emit(step);
  }

  /** Reports whether a secret field has the focus, or the pointer is where it must not be timed. */
  #isSecret(event: PointerEvent): boolean {
    const path = event.composedPath();
    const [target] = path;
    let focus = document.activeElement;
    while (focus?.shadowRoot?.activeElement) focus = focus.shadowRoot.activeElement;
    // Looking at a field is slow, so moves trust the last look until something changes.
    let place = this.#place;
    if (!place || place.target !== target || place.focus !== focus || event.button >= 0) {
      const secret =
        classify(pathOf(focus)) === "private" || path.some(isExcluded) || path.some(isKeyboard);
      place = this.#place = { target, focus, secret };
    }
    return place.secret;
  }
}

/** Returns a node and its ancestors, through shadow roots. */
function pathOf(node?: Node | null): Node[] {
  return node ? [node, ...pathOf(node instanceof ShadowRoot ? node.host : node.parentNode)] : [];
}
