import { createBatcher, type Touch } from "./batcher";
import { createClock, tenths } from "./clock";
import { covers } from "./consent";
import { nonce } from "./encoding";
import { recordEntries } from "./entry";
import { type Deliver, deliverPage, pageSessions } from "./frames";
import { later, listen } from "./guard";
import { createKeyboard } from "./keyboard";
import { dropMemory, idleDelay, maxHold } from "./limits";
import { createOutbox } from "./outbox";
import { recordPastes } from "./paste";
import { recordPointer, type Step } from "./pointer";
import type { Recorder } from "./shared";
import { forget, load, type Saved, save } from "./storage";
import { allDelivered, markUndelivered, unmark } from "./tabs";
import { recordTyping } from "./typing";

/** Records this document's input under one token, and sends it. */
export const recordSession = (start: Saved): Recorder => {
  const { token, endpoint, kinds } = start;
  const listening = new AbortController();
  const { signal } = listening;
  let { droppedAt } = start;
  /** The latest drop that a flush has reported. */
  let reported = droppedAt;
  /** The bodies in storage that are this document's to deliver. The rest are its frames'. */
  let stored: string[] = [];
  /** When the last input came, or zero if that is so long ago that no key can still be down. */
  let lastInput = 0;

  const close = (): void => {
    listening.abort();
    withdraw();
  };

  /** Stops speaking for this document to other tabs and frames. */
  const withdraw = (): void => {
    unmark();
    pageSessions().delete(deliver);
  };

  const noteDrop = (): void => {
    droppedAt = Date.now();
  };

  /** Returns what the tab has stored, unless it has stopped, replaced or narrowed the session. */
  const loadOwn = (): Saved | undefined => {
    const saved = load();
    return saved?.token === token && covers(saved.kinds, kinds) ? saved : undefined;
  };

  const store = (): void => {
    const saved = loadOwn();
    if (!saved) return;
    const others = saved.unsent.filter((body) => !stored.includes(body));
    stored = [...outbox.unsent];
    droppedAt = Math.max(droppedAt, saved.droppedAt);
    save({ ...saved, unsent: [...others, ...stored], droppedAt });
  };

  /** Takes on what another page or frame of this tab left undelivered, or stops if that has. */
  const follow = (saved = loadOwn()): void => {
    if (saved) {
      stored = saved.unsent;
      droppedAt = Math.max(droppedAt, saved.droppedAt);
      stored.forEach(outbox.add);
      pageSessions().add(deliver);
    } else {
      close();
    }
  };

  const outbox = createOutbox(
    endpoint,
    {
      queued: () => markUndelivered(token),
      emptied() {
        unmark();
        store();
      },
      dropped: noteDrop,
      refused() {
        close();
        if (load()?.token === token) forget();
      },
    },
    signal,
  );
  const batcher = createBatcher(token, outbox);
  const keyboard = createKeyboard(batcher.addKey);

  const endStream = (): void => {
    keyboard.reset();
    batcher.endStream();
  };
  const timeOf = createClock(endStream);

  /** Runs on one timer while there is input, since a timer for each event is slow. */
  const checkIdle = (): void => {
    const quiet = performance.now() - lastInput;
    if (quiet > maxHold) {
      keyboard.reset();
      lastInput = 0;
    } else {
      later(checkIdle, idleDelay - (quiet % idleDelay));
    }
    if (quiet >= idleDelay) batcher.sendSoon();
  };

  const noteInput = (): void => {
    if (!lastInput) later(checkIdle, idleDelay);
    lastInput = performance.now();
  };

  const addStep = (step: Step): boolean => {
    const added = batcher.addStep(step);
    if (added) noteInput();
    else noteDrop();
    return added;
  };

  const addTouch = (timeStamp: number, hold: number, touch: Touch): void => {
    if (!kinds.includes("keys") || hold < 0 || hold > maxHold) return;
    const press = timeOf(timeStamp);
    batcher.addKey(press, tenths(press + hold), touch);
    noteInput();
  };

  /** Waits briefly for the keys that are down and for the browser's key, and sends all input. */
  const finish = async (last?: boolean): Promise<void> => {
    await Promise.all([last && finishEntry?.(), keyboard.finish(), identified]);
    finishSteps?.();
    batcher.send();
  };

  const deliver: Deliver = async (last) => {
    await finish(last);
    return (await outbox.drain()) ? droppedAt : Infinity;
  };

  const flush = async (): Promise<boolean> => {
    const known = reported;
    const lost = await deliverPage();
    reported = lost < Infinity ? lost : droppedAt;
    return lost <= known && !signal.aborted;
  };

  const proof = async (): Promise<string | null> => {
    const value = nonce();
    await finish(true);
    await batcher.sendProof(value);
    const [lost, otherTabs] = await Promise.all([deliverPage(true), allDelivered(token)]);
    return Date.now() - lost >= dropMemory && otherTabs && !signal.aborted ? value : null;
  };

  const leave = (): void => {
    keyboard.reset();
    finishSteps?.();
    batcher.send();
    outbox.rush();
    store();
  };

  /** Sends finished input at once, and then the submitting Enter if it comes up in time. */
  const onSubmit = (): void => {
    batcher.sendSoon();
    void finish();
  };

  /** Sends at once, since the window that now has the focus may be about to ask for a proof. */
  const onBlur = (event: FocusEvent): void => {
    if (event.target !== window) return;
    keyboard.reset();
    batcher.sendSoon();
  };

  const onPageHide = (): void => {
    leave();
    // A page that holds a lock is kept out of the back/forward cache.
    withdraw();
  };

  const onPageShow = (event: PageTransitionEvent): void => {
    if (!event.persisted) return;
    endStream();
    follow();
  };

  save(start);
  follow(start);
  const identified = kinds.includes("browser") && batcher.identify();
  const finishSteps = kinds.includes("pointer") ? recordPointer(addStep, signal) : undefined;
  const finishEntry = kinds.includes("keys") ? recordEntries(batcher.addEntry, signal) : undefined;
  if (kinds.includes("keys")) recordTyping(keyboard, timeOf, noteInput, signal);
  if (kinds.includes("paste")) recordPastes(batcher.addPaste, signal);
  listen("submit", onSubmit, signal);
  listen("blur", onBlur, signal);
  listen("online", outbox.retry, signal);
  listen("visibilitychange", () => document.hidden && leave(), signal);
  listen("pagehide", onPageHide, signal);
  listen("pageshow", onPageShow, signal);
  listen("storage", (event) => event.storageArea === sessionStorage && follow(), signal);

  return { token, kinds, signal, proof, close, flush, leave, addTouch };
};
