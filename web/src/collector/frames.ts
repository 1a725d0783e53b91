import { within } from "./guard";
import { deliveryWait } from "./limits";

/**
 * Sends a document's input, and with last set also the entry being typed. Resolves to when it last
 * dropped input, in Unix milliseconds, or to Infinity if some is still undelivered.
 */
export type Deliver = (last?: boolean) => Promise<number>;

const name: unique symbol = Symbol.for("tactus frames");

/** Returns the running sessions of a page and its frames, which the outermost of its origin holds. */
export const pageSessions = (view: Window & { [name]?: Set<Deliver> } = window): Set<Deliver> => {
  if (view.frameElement) return pageSessions(view.parent);
  view[name] ??= new Set();
  return view[name];
};

/** Delivers for the page and all its frames. A frame that is removed meanwhile never answers. */
export const deliverPage: Deliver = async (last) => {
  const answers = Promise.all([...pageSessions()].map((deliver) => deliver(last)));
  return Math.max(...((await within(deliveryWait, answers)) ?? [Infinity]));
};
