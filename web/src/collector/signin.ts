import { type BrowserKey, loadKey } from "./browser";
import type { Kind } from "./consent";
import { base64url, nonce, utf8 } from "./encoding";
import { Entries, type Entry, entryName } from "./entry";
import { listen } from "./guard";
import { mostEntriesInProof } from "./limits";
import { measureTimer } from "./timer";

/** Records entries before there is a session. It sends nothing: they leave only in a proof. */
export class SignIn {
  readonly kinds: Kind[];

  readonly #listening = new AbortController();
  readonly #timerStep = measureTimer();
  readonly #recorder?: Entries;
  readonly #entries = new Map<string | undefined, Entry>();
  readonly #keyLoaded?: Promise<unknown>;
  #key?: BrowserKey;

  constructor(kinds: Kind[]) {
    this.kinds = kinds;
    const { signal } = this.#listening;
    if (kinds.includes("browser")) this.#keyLoaded = loadKey((key) => (this.#key = key));
    if (kinds.includes("keys")) {
      this.#recorder = new Entries((entry) => this.#entries.set(entry.field, entry), signal);
      // An edited field no longer holds the text that was timed.
      listen("input", (event) => this.#entries.delete(entryName(event.composedPath()[0])), signal);
    }
  }

  /** Every proof carries the entries, since a wrong password makes the site ask again. */
  async proof(): Promise<string | null> {
    await Promise.all([this.#keyLoaded, this.#recorder?.flush()]);
    const key = this.#key;
    const entries = [...this.#entries.values()].slice(-mostEntriesInProof);
    const json = JSON.stringify({
      time: Date.now(),
      nonce: nonce(),
      browser: key?.publicKey,
      entries: entries.length ? entries : undefined,
      timer_step: this.#timerStep(),
      automated: navigator.webdriver || undefined,
    });
    const body = base64url(utf8(json));
    const proof = key ? `${body}.${await key.sign(`tactus sign-in\n${body}`)}` : body;
    return this.#listening.signal.aborted ? null : proof;
  }

  close(): void {
    this.#listening.abort();
  }
}
