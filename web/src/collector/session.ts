import { Batcher, type Touch } from "./batcher";
import { createClock } from "./clock";
import { covers, type Kind } from "./consent";
import { nonce } from "./encoding";
import { Entries, entryName } from "./entry";
import { placeOf } from "./fields";
import { guard, later, listen } from "./guard";
import { isFromKey, Keyboard, maxHold } from "./keyboard";
import { deliveryWait, dropMemory, idleCheck, idleDelay } from "./limits";
import { Outbox } from "./outbox";
import { Pointer, type Step } from "./pointer";
import { forget, load, type Saved, save } from "./storage";
import { allDelivered, markUndelivered, unmark } from "./tabs";

/** Records this document's input under one token, from its construction until close. */
export class Session {
  readonly token: string;
  readonly endpoint: string;
  readonly kinds: Kind[];

  readonly #listening = new AbortController();
  readonly #outbox: Outbox;
  readonly #batcher: Batcher;
  readonly #entries?: Entries;
  readonly #identified?: Promise<unknown>;
  readonly #keyboard = new Keyboard((keystroke) => this.#batcher.add(keystroke));
  readonly #timeOf = createClock(() => this.#endStream());
  #idle = 0;
  #quiet = 0;
  #drops = 0;
  #reportedDrops = 0;
  #droppedAt?: number;

  constructor(saved: Saved) {
    this.token = saved.token;
    this.endpoint = saved.endpoint;
    this.kinds = saved.kinds;
    this.#outbox = new Outbox(this.endpoint, {
      queued: () => markUndelivered(this.token),
      emptied: () => {
        unmark();
        this.#save();
      },
      dropped: () => this.#noteDrop(),
      refused: () => {
        this.close();
        if (load()?.token === this.token) forget();
      },
    });
    this.#batcher = new Batcher(this.token, this.#outbox);
    this.#takeOver(saved);
    save(saved);

    const { signal } = this.#listening;
    if (this.kinds.includes("browser")) this.#identified = this.#batcher.identify();
    if (this.kinds.includes("pointer")) new Pointer((step) => this.#addStep(step), signal);
    if (this.kinds.includes("keys")) {
      this.#entries = new Entries((entry) => this.#batcher.addEntry(entry), signal);
      listen("keydown", (event) => this.#record(event), signal);
      listen("keyup", (event) => this.#record(event), signal);
    }
    listen("submit", () => this.#submit(), signal);
    listen("blur", (event) => event.target === window && this.#blur(), signal);
    listen("online", () => this.#outbox.retry(), signal);
    listen("visibilitychange", () => document.hidden && this.leave(), signal);
    listen("pagehide", () => this.#sleep(), signal);
    listen("pageshow", (event) => event.persisted && this.#wake(), signal);
    listen("storage", (event) => event.storageArea === sessionStorage && this.#follow(), signal);
  }

  get closed(): boolean {
    return this.#listening.signal.aborted;
  }

  /** Reports whether all input was delivered, with none dropped since the last flush. */
  async flush(): Promise<boolean> {
    const reported = this.#reportedDrops;
    await this.#finishKeys();
    this.#batcher.send();
    const delivered = await this.#outbox.drain(deliveryWait);
    this.#reportedDrops = this.#drops;
    return delivered && this.#drops === reported && !this.closed;
  }

  async proof(): Promise<string | null> {
    const proof = nonce();
    await Promise.all([this.#entries?.flush(), this.#finishKeys()]);
    await this.#batcher.sendProof(proof);
    const [here, inOtherTabs] = await Promise.all([
      this.#outbox.drain(deliveryWait),
      allDelivered(this.token, deliveryWait),
    ]);
    const dropped = Date.now() - (this.#droppedAt ?? 0) < dropMemory;
    return here && inOtherTabs && !dropped && !this.closed ? proof : null;
  }

  /** Adds a finished press on a drawn keyboard. Presses must come in the order of their landing. */
  addTouch(timeStamp: number, hold: number, touch: Touch): void {
    if (this.closed || !this.kinds.includes("keys") || hold < 0 || hold > maxHold) return;
    const press = this.#timeOf({ timeStamp });
    const release = Math.round((press + hold) * 10) / 10;
    this.#batcher.add({ press, release, down: false, indirect: false }, touch);
    this.#noteInput();
  }

  /** Sends all there is, and keeps a copy for the next page in case it does not arrive. */
  leave(): void {
    this.#keyboard.reset();
    this.#batcher.send();
    this.#outbox.rush();
    this.#save();
  }

  /** Stops recording, and drops what is unsent. */
  close(): void {
    this.#listening.abort();
    clearTimeout(this.#idle);
    this.#outbox.close();
    unmark();
  }

  #record(event: KeyboardEvent): void {
    if (!isFromKey(event)) return;
    // A marked field's keystrokes go only as its entry.
    let place = placeOf(event);
    if (place === "text" && entryName(event.composedPath()[0])) place = "elsewhere";
    const time = this.#timeOf(event);
    if (event.type === "keydown") this.#keyboard.press(event, time, place);
    else this.#keyboard.release(event, time, place);
    // The time at which a batch is sent must not reveal typing in untimed places.
    if (place === "text") this.#noteInput();
  }

  #addStep(step: Step): boolean {
    const added = this.#batcher.addStep(step);
    if (added) this.#noteInput();
    else this.#noteDrop();
    return added;
  }

  #noteDrop(): void {
    this.#drops++;
    this.#droppedAt = Date.now();
  }

  #noteInput(): void {
    this.#quiet = 0;
    this.#idle ||= later(() => this.#checkIdle(), idleCheck);
  }

  /** Runs on one repeating timer while there is input, since a timer for each event is slow. */
  #checkIdle(): void {
    this.#quiet += idleCheck;
    if (this.#quiet > maxHold) this.#keyboard.reset();
    if (this.#quiet >= idleDelay) this.#batcher.sendSoon();
    this.#idle = this.#quiet > maxHold ? 0 : later(() => this.#checkIdle(), idleCheck);
  }

  /** Sends finished keystrokes at once, and then the submitting Enter if it comes up in time. */
  #submit(): void {
    this.#batcher.sendSoon();
    void this.#keyboard.awaitReleases().then(guard(() => this.#batcher.sendSoon()));
  }

  /** Waits briefly for the keys that are down, and for the browser's key. */
  async #finishKeys(): Promise<void> {
    this.#keyboard.abandon(await this.#keyboard.awaitReleases());
    await this.#identified;
  }

  /** Sends at once, since the window that now has the focus may be about to ask for a proof. */
  #blur(): void {
    this.#keyboard.reset();
    this.#batcher.sendSoon();
  }

  #endStream(): void {
    this.#keyboard.reset();
    this.#batcher.endStream();
  }

  #sleep(): void {
    this.leave();
    // A page that holds a lock is kept out of the back/forward cache.
    unmark();
  }

  #wake(): void {
    this.#endStream();
    this.#follow();
    const saved = this.#saved();
    if (saved) this.#takeOver(saved);
  }

  /** Takes on what another page of this tab left undelivered. */
  #takeOver({ unsent, droppedAt }: Saved): void {
    this.#droppedAt = droppedAt;
    for (const body of unsent) if (!this.#outbox.unsent.includes(body)) this.#outbox.add(body);
  }

  /** Closes if another page or frame of this tab has stopped, replaced or narrowed the session. */
  #follow(): void {
    if (!this.#saved()) this.close();
  }

  #saved(): Saved | undefined {
    const saved = load();
    return saved?.token === this.token && covers(saved.kinds, this.kinds) ? saved : undefined;
  }

  #save(): void {
    const saved = this.#saved();
    if (saved) save({ ...saved, unsent: this.#outbox.unsent, droppedAt: this.#droppedAt });
  }
}
