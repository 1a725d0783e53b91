import { classify, focused, isExcluded, Place, pathOf, targetOf } from "./fields";
import { later, listen } from "./guard";
import {
  buttonDown,
  buttonUp,
  longestDistance,
  longestGap,
  longestGroup,
  mostHeldSteps,
  nearClick,
  unknownGap,
} from "./limits";
import { isKeyboard } from "./secrets";

/** A mouse event with no position or heading. Distance and turn are on coarse logarithmic scales. */
export type Step = [gap: number, distance: number, turn: number];

const isUntimed = (target: Element): boolean =>
  pathOf(target).some((node) => isExcluded(node) || isKeyboard(node));

/**
 * Turns the events of a mouse or trackpad into steps, and gives them to emit, which reports whether
 * there was room. The function that it returns emits those that are waiting.
 *
 * Events wait in groups, since code that runs once a frame is several times slower than in a loop.
 * The focus, and the target inside any shadow root, are looked at only for a group's first event,
 * so every button and change of focus begins a new group.
 */
export const recordPointer = (emit: (step: Step) => boolean, signal: AbortSignal): (() => void) => {
  const group: PointerEvent[] = [];
  let groupIsSecret = false;
  /** The latest event. Its heading is NaN until the pointer has moved. */
  let last: { time: number; x: number; y: number; heading: number } | undefined;
  /** The latest click, and the steps since then, for as long as the pointer stays near it. */
  let click: { x: number; y: number; held: Step[] } | undefined;
  let dropped = false;

  const send = (step: Step): void => {
    if (dropped) step[0] = unknownGap;
    dropped = !emit(step);
  };

  const measure = (type: string, time: number, x: number, y: number): Step => {
    const from = last;
    const gap = from ? Math.min(Math.max(time - from.time, 0), longestGap) : unknownGap;
    last = { time, x, y, heading: NaN };
    if (type !== "pointermove") return [gap, type === "pointerdown" ? buttonDown : buttonUp, 0];
    if (!from) return [gap, 0, 0];

    const distance = Math.hypot(x - from.x, y - from.y);
    last.heading = distance ? Math.atan2(y - from.y, x - from.x) : from.heading;
    const turn = Math.abs(last.heading - from.heading) || 0;
    return [
      gap,
      Math.min(Math.round(3 * Math.log2(1 + distance)), longestDistance),
      Math.round(Math.log2(1 + 16 * Math.min(turn, 2 * Math.PI - turn))),
    ];
  };

  const record = ({ type, timeStamp, clientX: x, clientY: y }: PointerEvent): void => {
    const step = measure(type, Math.round(timeStamp), x, y);
    // The way between two clicks close together is never sent: on a PIN pad it would tell the keys.
    if (!click || Math.hypot(x - click.x, y - click.y) > nearClick) {
      click?.held.forEach(send);
      click = undefined;
    } else if (type !== "pointermove" || click.held.length >= mostHeldSteps) {
      step[0] = unknownGap;
      click.held = [];
      if (type !== "pointermove") click = undefined;
    }
    if (click) click.held.push(step);
    else send(step);
    if (type === "pointerup") click = { x, y, held: [] };
  };

  const endGroup = (): void => {
    for (const event of group.splice(0)) {
      if (!event.isTrusted || event.pointerType !== "mouse") continue;
      if (groupIsSecret || isUntimed(event.target as Element)) last = click = undefined;
      else record(event);
    }
  };

  const onMove = (event: PointerEvent): void => {
    if (group.push(event) > 1) return;
    groupIsSecret = classify(pathOf(focused())) === Place.Private || isUntimed(targetOf(event));
    later(endGroup, longestGroup);
  };

  const onButton = (event: PointerEvent): void => {
    endGroup();
    onMove(event);
    endGroup();
  };

  listen("pointermove", onMove, signal);
  listen("pointerdown", onButton, signal);
  listen("pointerup", onButton, signal);
  listen("focus", endGroup, signal);
  listen("blur", endGroup, signal);
  return endGroup;
};
