import { pollInterval } from "./limits";

/** Wraps an entry point of the collector so that it never throws into the page. */
export const guard =
  <Args extends unknown[], Result>(action: (...args: Args) => Result) =>
  (...args: Args): Result | undefined => {
    try {
      return action(...args);
    } catch {
      return undefined;
    }
  };

type AllEvents = WindowEventMap & DocumentEventMap;

/** Listens ahead of the page's own handlers, which may stop an event's propagation. */
export const listen = <Type extends keyof AllEvents>(
  type: Type,
  handler: (event: AllEvents[Type]) => void,
  signal?: AbortSignal,
): void => {
  const listener = guard(handler) as EventListener;
  const add = () => addEventListener(type, listener, { capture: true, signal });
  // document.open() removes every listener, and shows only as a change of the document's children.
  const observer = new MutationObserver(add);
  observer.observe(document, { childList: true });
  signal?.addEventListener("abort", () => observer.disconnect());
  add();
};

/** Runs an action after a delay in milliseconds, and returns a handle for clearTimeout. */
export const later = (action: () => void, delay: number): number =>
  setTimeout(guard(action), delay);

/** Resolves to the result of some work, or to nothing if it fails or takes over limit ms. */
export const within = <Result>(limit: number, work: Promise<Result>): Promise<Result | undefined> =>
  new Promise((resolve) => {
    const giveUp = () => resolve(undefined);
    later(giveUp, limit);
    work.then(resolve, giveUp);
  });

/** Resolves to true once a condition holds, or to false after about limit milliseconds. */
export const until = (condition: () => boolean, limit: number): Promise<boolean> =>
  new Promise((resolve) => {
    let late = false;
    later(() => (late = true), limit);
    const check = () => (condition() || late ? resolve(condition()) : later(check, pollInterval));
    check();
  });
