import { later } from "./guard";
import {
  frozenStep,
  leastCoarseStep,
  mostSlices,
  readingsPerSlice,
  slicesToRuleOutFine,
} from "./limits";

/**
 * Starts measuring the step of the browser's timer, in slices of about 1 ms, and returns a function
 * that gives it in milliseconds.
 *
 * The step is the smallest change between readings. Load can only lengthen a change, and jitter
 * moves when the timer ticks but not how far, so neither affects the smallest.
 */
export const measureTimer = (): (() => number) => {
  let step = frozenStep;
  let slices = 0;
  let previous = performance.now();

  const slice = (): void => {
    slices++;
    for (let i = 0; i < readingsPerSlice; i++) {
      const now = performance.now();
      if (now > previous) step = Math.min(step, now - previous);
      previous = now;
    }
  };
  const proceed = (): void => {
    slice();
    if (step >= leastCoarseStep && slices < mostSlices) later(proceed, 0);
  };
  later(proceed, 0);

  return () => {
    while (step >= leastCoarseStep && slices < slicesToRuleOutFine) slice();
    return Math.max(Math.round(step * 1000), 1) / 1000;
  };
};
