import { reorderTolerance, sleepTolerance } from "./limits";

/** Rounds milliseconds to the tenths in which they are sent. */
export const tenths = (time: number): number => Math.round(time * 10) / 10;

/**
 * Returns a function that gives an event's time, having first called onSleep if the machine has
 * slept since the last one.
 *
 * Events arrive in order, so a timestamp from before an earlier event is wrong. Under fcitx5 a
 * press can have that of the key's previous press, and some versions of iOS give zero. Such an
 * event is timed from the last good one, by when each was handled.
 */
export const createClock = (onSleep: () => void): ((timeStamp: number) => number) => {
  let good = 0;
  let handled = 0;
  let origin = NaN;

  return (timeStamp) => {
    const now = performance.now();
    // On most systems the page's clock stops during sleep, while the wall clock runs on.
    const previous = origin;
    origin = Date.now() - now;
    if (Math.abs(origin - previous) > sleepTolerance) onSleep();
    if (timeStamp > 0 && timeStamp > good - reorderTolerance) {
      good = timeStamp;
      handled = now;
    }
    return tenths(good + now - handled);
  };
};
