// Remote desktops deliver close events slightly out of order.
const reorderTolerance = 100;
const sleepTolerance = 1000;

/**
 * Returns a function that gives an event's time to 0.1 ms, having first called onJump if that time
 * cannot be compared with the ones before it.
 */
export function createClock(onJump: () => void): (event: { timeStamp: number }) => number {
  let last: { time: number; origin: number; stamped: boolean } | undefined;

  return ({ timeStamp }) => {
    const now = performance.now();
    // Some versions of iOS give every key event a timestamp of zero.
    const stamped = Boolean(timeStamp);
    const time = Math.round((stamped ? timeStamp : now) * 10) / 10;
    // On most systems the page's clock stops during sleep, while the wall clock runs on.
    const origin = Date.now() - now;
    if (
      last &&
      (stamped !== last.stamped ||
        time < last.time - reorderTolerance ||
        Math.abs(origin - last.origin) > sleepTolerance)
    ) {
      onJump();
    }
    last = { time, origin, stamped };
    return time;
  };
}
