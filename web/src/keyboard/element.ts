import { guard } from "../collector/guard";
import { watchSecrets } from "../collector/secrets";
import { Board } from "./board";
import type { Judgement } from "./device";
import { Editor } from "./editor";
import { Fingers } from "./fingers";
import { full, pin } from "./layouts";
import { Recorders } from "./recorders";
import {
  dropPresses,
  eraseAccount,
  type LayoutName,
  openRecording,
  type Recording,
  type StartOptions,
} from "./recording";

declare global {
  interface HTMLElementTagNameMap {
    "tactus-keyboard": TactusKeyboard;
  }
  interface HTMLElementEventMap {
    "tactus-verdict": CustomEvent<Judgement>;
    "tactus-stranger": CustomEvent<Judgement>;
    "tactus-error": CustomEvent<unknown>;
  }
}

/** A keyboard drawn in the page. It types at once, and records nothing until it is started. */
export class TactusKeyboard extends HTMLElement {
  static readonly observedAttributes = ["layout"];

  readonly #board = new Board(this.attachShadow({ mode: "open" }));
  readonly #editor = new Editor(this);
  readonly #isSecret = (): boolean => this.#layout === "pin" || !this.#editor.ordinary;
  readonly #recorders = new Recorders();
  readonly #fingers = new Fingers(this.#board, this.#editor, this.#recorders, this.#isSecret);
  #options?: StartOptions;
  #recording?: Recording;
  /** The calls so far. Each waits for those before it, since most wait for storage. */
  #calls: Promise<unknown> = Promise.resolve();

  constructor() {
    super();
    this.#draw();
  }

  /** Starts recording, in place of any earlier start. It needs the user's consent. */
  start(options: StartOptions = {}): Promise<void> {
    this.#close();
    const mine = { ...options };
    this.#options = mine;
    return this.#enqueue(async () => {
      const recording = await openRecording(mine, this.#layout, {
        judged: (judgement) => this.#raise("tactus-verdict", judgement),
        stranger: (judgement) => this.#raise("tactus-stranger", judgement),
        failed: this.#fail,
      });
      if (this.#options !== mine) return;
      this.#recording = recording;
      this.#recorders.replace(recording.recorders);
      const { flagged, learnt } = this;
      // Loading the page again must not clear a mismatch.
      if (flagged) this.#raise("tactus-stranger", { verdict: "mismatch", score: 0, learnt });
    });
  }

  /** Stops recording, and drops the presses with keys that are unsent. The model is kept. */
  async stop(): Promise<void> {
    const { account, send } = this.#options ?? {};
    this.#recording?.pool?.close();
    this.#close();
    await this.#enqueue(async () => {
      if (account && send === "presses") await dropPresses(account);
    });
  }

  /** Stops, and deletes all that this browser keeps of an account: by default the one started. */
  async erase(account = this.#options?.account ?? ""): Promise<void> {
    this.stop().catch(this.#fail);
    await this.#enqueue(() => eraseAccount(account));
  }

  /** Says that the owner is typing. The model learns until trust ends, or the page is hidden. */
  vouch(): Promise<void> {
    return this.#tell("vouch");
  }

  /** Says that the PIN or password just typed was right, so that the model learns from it. */
  confirm(): Promise<void> {
    return this.#tell("confirm");
  }

  /** Says that the device may change hands. Learning stops, and judging starts afresh. */
  reset(): Promise<void> {
    return this.#tell("reset");
  }

  /** Stores what has been learnt or gathered, and uploads presses with keys if there are enough. */
  async flush(): Promise<void> {
    await this.#calls;
    await Promise.all([this.#recording?.device?.flush(), this.#recording?.pool?.flush()]);
  }

  /** How many presses the model on the device has learnt. */
  get learnt(): number {
    return this.#recording?.device?.learnt ?? 0;
  }

  /** Whether there has been a mismatch since the app last vouched, on this page or an earlier. */
  get flagged(): boolean {
    return this.#recording?.device?.flagged ?? false;
  }

  connectedCallback(): void {
    document.addEventListener("visibilitychange", this.#follow);
  }

  disconnectedCallback(): void {
    document.removeEventListener("visibilitychange", this.#follow);
    this.#follow();
  }

  attributeChangedCallback(_name: string, before: string | null, after: string | null): void {
    if (before === after) return;
    this.#draw();
    // Each layout has a model of its own.
    if (this.#options) this.start(this.#options).catch(this.#fail);
  }

  get #layout(): LayoutName {
    return this.getAttribute("layout") === "pin" ? "pin" : "full";
  }

  #draw(): void {
    this.#fingers.reset();
    if (this.#layout === "pin") this.#board.draw(pin, "PIN pad");
    else this.#board.draw(full, "Keyboard");
  }

  readonly #follow = (): void => {
    if (this.isConnected && !document.hidden) return;
    this.#fingers.reset();
    resetAndFlush(this.#recording).catch(this.#fail);
  };

  /** Stops recording at once, and then stores what there is. */
  #close(): void {
    const flushed = resetAndFlush(this.#recording).catch(this.#fail);
    this.#recorders.replace([]);
    this.#options = this.#recording = undefined;
    void this.#enqueue(() => flushed);
  }

  #tell(signal: "vouch" | "confirm" | "reset"): Promise<void> {
    const tell = async () => this.#recording?.device?.tell(signal);
    // Unless the model is still loading, the call applies before the next press.
    return this.#recording ? tell() : this.#enqueue(tell);
  }

  #enqueue(call: () => Promise<void>): Promise<void> {
    const result = this.#calls.then(call);
    this.#calls = Promise.allSettled([result]);
    return result;
  }

  readonly #fail = (error: unknown): void => this.#raise("tactus-error", error);

  #raise(type: string, detail: unknown): void {
    this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }
}

/** Ends any trust, and stores what a recording holds. */
async function resetAndFlush(recording?: Recording): Promise<void> {
  await Promise.all([recording?.device?.tell("reset"), recording?.pool?.flush()]);
}

guard(watchSecrets)();
if (!customElements.get("tactus-keyboard"))
  customElements.define("tactus-keyboard", TactusKeyboard);
