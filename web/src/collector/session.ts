import { Batcher, type Touch } from "./batcher";
import { createClock } from "./clock";
import { placeOf } from "./fields";
import { guard, later, listen, until } from "./guard";
import { Keyboard, type Keystroke, maxHold } from "./keyboard";
import { Outbox } from "./outbox";
import { forget, load, type Saved, save } from "./storage";

const idleCheck = 400;
const idleDelay = 2000;
const releaseWait = 500;
const deliveryWait = 2500;

/** Records this document's typing under one token, from its construction until close. */
export class Session {
  readonly token: string;
  readonly endpoint: string;

  readonly #listening = new AbortController();
  readonly #outbox: Outbox;
  readonly #batcher: Batcher;
  readonly #keyboard = new Keyboard((keystroke) => this.#batcher.add(keystroke));
  readonly #timeOf = createClock(() => this.#endStream());
  #idle = 0;
  #quiet = 0;

  constructor({ token, endpoint, unsent }: Saved) {
    this.token = token;
    this.endpoint = endpoint;
    this.#outbox = new Outbox(endpoint, {
      emptied: () => this.#save(),
      refused: () => {
        this.close();
        if (this.#isSaved()) forget();
      },
    });
    this.#batcher = new Batcher(token, this.#outbox);
    for (const body of unsent) this.#outbox.add(body);
    save({ token, endpoint, unsent });

    const { signal } = this.#listening;
    listen("keydown", (event) => this.#record(event), signal);
    listen("keyup", (event) => this.#record(event), signal);
    listen("submit", () => this.#submit(), signal);
    listen("blur", (event) => event.target === window && this.#keyboard.reset(), signal);
    listen("visibilitychange", () => document.hidden && this.leave(), signal);
    listen("pagehide", () => this.leave(), signal);
    listen("pageshow", (event) => event.persisted && this.#wake(), signal);
    listen("storage", (event) => event.storageArea === sessionStorage && this.#follow(), signal);
  }

  get closed(): boolean {
    return this.#listening.signal.aborted;
  }

  async flush(): Promise<boolean> {
    const waiting = await this.#awaitReleases();
    if (this.closed) return false;
    this.#keyboard.abandon(waiting);
    this.#batcher.send();
    return (await this.#outbox.drain(deliveryWait)) && !this.closed;
  }

  /** Adds a finished press on a drawn keyboard. Presses must come in the order of their landing. */
  addTouch(timeStamp: number, hold: number, touch: Touch): void {
    if (this.closed || hold < 0 || hold > maxHold) return;
    const press = this.#timeOf({ timeStamp });
    const release = Math.round((press + hold) * 10) / 10;
    this.#batcher.add({ press, release, down: false, indirect: false }, touch);
    this.#noteTyping();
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
    this.#outbox.clear();
  }

  #record(event: Event): void {
    // Autofill sends trusted events that are not keyboard events.
    if (!event.isTrusted || !(event instanceof KeyboardEvent)) return;
    const place = placeOf(event);
    const time = this.#timeOf(event);
    if (event.type === "keydown") this.#keyboard.press(event, time, place);
    else this.#keyboard.release(event, time, place);
    // The time at which a batch is sent must not reveal typing in untimed places.
    if (place === "text") this.#noteTyping();
  }

  #noteTyping(): void {
    this.#quiet = 0;
    this.#idle ||= later(() => this.#checkIdle(), idleCheck);
  }

  /** Runs on one repeating timer while there is typing, since a timer for each event is slow. */
  #checkIdle(): void {
    this.#quiet += idleCheck;
    if (this.#quiet > maxHold) this.#keyboard.reset();
    if (this.#quiet >= idleDelay) this.#batcher.send();
    this.#idle = this.#quiet > maxHold ? 0 : later(() => this.#checkIdle(), idleCheck);
  }

  /** Sends finished keystrokes at once, and then the submitting Enter if it comes up in time. */
  #submit(): void {
    this.#batcher.send();
    void this.#awaitReleases().then(guard(() => this.closed || this.#batcher.send()));
  }

  /** Gives the keys that are down a moment to come up, and returns what was waiting for them. */
  async #awaitReleases(): Promise<Keystroke[]> {
    const { waiting } = this.#keyboard;
    await until(() => !waiting.some(({ down }) => down), releaseWait);
    return waiting;
  }

  #endStream(): void {
    this.#keyboard.reset();
    this.#batcher.endStream();
  }

  #wake(): void {
    this.#endStream();
    this.#follow();
  }

  /** Closes if another page or frame of this tab has stopped or replaced the session. */
  #follow(): void {
    if (!this.#isSaved()) this.close();
  }

  #isSaved(): boolean {
    return load()?.token === this.token;
  }

  #save(): void {
    const { token, endpoint } = this;
    if (this.#isSaved()) save({ token, endpoint, unsent: this.#outbox.unsent });
  }
}
