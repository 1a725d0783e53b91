import type { Touch } from "./batcher";
import type { Kind } from "./consent";
import type { Collector } from "./module";

/** Records a document's input until it is closed: in a session, or before sign-in. */
export interface Recorder {
  /** Unset before sign-in. */
  token?: string;
  kinds: Kind[];
  /** Aborted once it is closed. */
  signal: AbortSignal;
  /** Stops recording, and drops what is unsent. */
  close(): void;
  proof(): Promise<string | null>;
  flush?(): Promise<boolean>;
  /** Sends all there is, and keeps a copy for the next page in case it does not arrive. */
  leave?(): void;
  /** Adds a finished press on a drawn keyboard. Presses must come in the order of their landing. */
  addTouch?(timeStamp: number, hold: number, touch: Touch): void;
}

/** What a page has one of, however many of the collector's and the keyboard's bundles it loads. */
interface Shared {
  collector?: Collector;
  recorder?: Recorder;
  /** Set by the debug script, to hear how each request ended. */
  onAnswer?(body: string, response?: Response): void;
  secrets: WeakSet<Element>;
  /** Some show-password toggles replace the field with a plain one of the same name or id. */
  secretNames: Set<string>;
  watching?: boolean;
}

const name: unique symbol = Symbol.for("tactus");
const scope = globalThis as { [name]?: Shared };
scope[name] ??= { secrets: new WeakSet(), secretNames: new Set() };

export const shared = scope[name];
