import { type BrowserKey, loadKey } from "./browser";
import { ifAny, nonce } from "./encoding";
import type { Entry } from "./entry";
import { mostEntries, mostKeys, mostSteps, pointerCapacity, usualKeys, usualSteps } from "./limits";
import type { Outbox } from "./outbox";
import type { Step } from "./pointer";
import { measureTimer } from "./timer";

/** A press on a drawn keyboard: x, y, pressure, size and drift in x and y, or null if unmeasured. */
export type Touch = (number | null)[];

/** Groups input into numbered batches. A stream has one clock, one browser and one keyboard. */
export const createBatcher = (token: string, outbox: Outbox) => {
  const timerStep = measureTimer();
  const keys: Entry["keys"] = [];
  const touches: Touch[] = [];
  const entries: Entry[] = [];
  const steps: Step[] = [];
  let stream = "";
  let seq = 0;
  let lastPress = 0;
  let lastTouch: Touch | undefined;
  let key: BrowserKey | undefined;
  let awaitingKey = false;

  const next = () => {
    stream ||= nonce();
    return {
      token,
      stream,
      seq: seq++,
      keys: keys.splice(0),
      touches: ifAny(touches.splice(0)),
      entries: ifAny(entries.splice(0)),
      pointer: ifAny(steps.splice(0)),
      browser: key?.publicKey,
      timer_step: timerStep(),
      automated: navigator.webdriver || undefined,
    };
  };

  /** The body is fixed here, so every retry is identical. */
  const post = (batch: object): void => {
    // A batch that does not fit would leave a hole in the stream.
    if (!outbox.add(JSON.stringify(batch))) endStream();
  };

  /** Posts the input gathered so far. */
  const send = (): void => {
    if (keys.length + entries.length + steps.length) post(next());
  };

  const endStream = (): void => {
    send();
    stream = "";
    seq = lastPress = 0;
  };

  const sendIfFull = (count: number, usual: number, most: number): void => {
    if (count >= (awaitingKey || outbox.unsent.length ? most : usual)) send();
  };

  return {
    send,
    endStream,

    /** Posts the input gathered so far, unless the browser's key is about to arrive. */
    sendSoon(): void {
      if (!awaitingKey) send();
    },

    /** Posts the input gathered so far, and then a batch with a proof. */
    async sendProof(proof: string): Promise<void> {
      // Signing takes a moment, in which the page may go, so input does not wait for it.
      send();
      const batch = next();
      const signature = await key?.sign(
        `tactus proof\n${token}\n${stream}\n${batch.seq}\n${proof}`,
      );
      post({ ...batch, proof, signature });
    },

    /** Loads the browser's key, holding batches back meanwhile, and tells the server of it at once. */
    async identify(): Promise<void> {
      awaitingKey = true;
      await loadKey((loaded) => {
        if (stream) endStream();
        key = loaded;
        post(next());
      });
      awaitingKey = false;
      send();
    },

    addKey(press: number, release: number, touch?: Touch): void {
      if (lastPress && (!touch !== !lastTouch || press < lastPress)) endStream();
      lastPress = press;
      lastTouch = touch;
      if (touch) touches.push(touch);
      sendIfFull(keys.push([press, release]), usualKeys, mostKeys);
    },

    addEntry(entry: Entry): void {
      if (entries.push(entry) >= mostEntries || !awaitingKey) send();
    },

    /** Posts at once, since the time of a paste is that at which it arrives. */
    addPaste(pasted: number): void {
      post({ ...next(), pasted });
    },

    /** Adds a step, unless the queue has no room for more of them. */
    addStep(step: Step): boolean {
      if (!outbox.hasRoom(pointerCapacity)) return false;
      sendIfFull(steps.push(step), usualSteps, mostSteps);
      return true;
    },
  };
};
