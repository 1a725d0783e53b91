import { shared } from "../collector/shared";
import type { Press } from "./presses";
import { random, randomBelow } from "./random";

/** As touch.BlurStep. */
const blurStep = 1 / 16;
const offsetsKept = 32;

/** Dithers and rounds as touch.Press.Blurred does: an exact fraction of a pixel reveals its key. */
function blur(length: number): number {
  return blurStep * Math.floor(length / blurStep + random());
}

/** A greater offset would reveal a key at the keyboard's edge, and a greater drift a wide key. */
function within(length: number, limit: number): number {
  return Math.max(-limit, Math.min(length, limit));
}

/** Returns a function that adds presses to the collector's session, with no trace of their keys. */
export function keylessSender(): (press: Press) => void {
  const recent: number[] = [];

  return ({ cap, time, hold, x: own, y, pressure, size, driftX, driftY }) => {
    // As on any keyboard, modifiers are left out: they would show capitals and digits.
    if (cap.action === "shift" || cap.action === "layer") return;
    // On any scale, an offset along a wide key such as the space bar stands out, and so would
    // a null. Such a press takes the offset of a recent ordinary one.
    const x = cap.width === 1 ? own : recent[randomBelow(recent.length)];
    if (x === undefined) return;
    if (cap.width === 1 && recent.push(own) > offsetsKept) recent.shift();
    const offset = [blur(within(x, 0.5)), blur(within(y, 0.5))];
    const drift = [blur(within(driftX * cap.width, 1)), blur(driftY)];
    shared.recorder?.addTouch?.(time, hold, [...offset, pressure, size, ...drift]);
  };
}
