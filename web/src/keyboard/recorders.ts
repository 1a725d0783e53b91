import { isFinger } from "./contact";
import type { Landing, Recorder } from "./fingers";

/**
 * Forwards the events of real fingers to the recorders that the site has started: at first, none.
 */
export class Recorders implements Recorder {
  readonly #down = new Set<number>();
  #active: Recorder[] = [];

  replace(recorders: Recorder[]): void {
    this.#down.clear();
    this.#active = recorders;
  }

  down(event: PointerEvent, landing: Landing): void {
    if (!this.#active.length || !isFinger(event)) return;
    this.#down.add(event.pointerId);
    for (const recorder of this.#active) recorder.down(event, landing);
  }

  move(event: PointerEvent): void {
    if (!event.isTrusted || !this.#down.has(event.pointerId)) return;
    for (const recorder of this.#active) recorder.move(event);
  }

  up(event: PointerEvent): void {
    if (!event.isTrusted) this.cancel(event.pointerId);
    if (!this.#down.delete(event.pointerId)) return;
    for (const recorder of this.#active) recorder.up(event);
  }

  cancel(pointerId: number): void {
    if (!this.#down.delete(pointerId)) return;
    for (const recorder of this.#active) recorder.cancel(pointerId);
  }
}
