import { type BrowserKey, loadKey } from "./browser";
import type { Kind } from "./consent";
import { base64url, ifAny, nonce, utf8 } from "./encoding";
import { type Entry, recordEntries } from "./entry";
import { entryName, targetOf } from "./fields";
import { listen } from "./guard";
import { mostEntriesInProof } from "./limits";
import type { Recorder } from "./shared";
import { measureTimer } from "./timer";

/** Records entries before there is a session. It sends nothing: they leave only in a proof. */
export const recordSignIn = (kinds: Kind[]): Recorder => {
  const listening = new AbortController();
  const { signal } = listening;
  const timerStep = measureTimer();
  const entries = new Map<string | undefined, Entry>();
  let key: BrowserKey | undefined;

  const identified = kinds.includes("browser") && loadKey((loaded) => (key = loaded));
  const finishEntry = kinds.includes("keys")
    ? recordEntries((entry) => entries.set(entry.field, entry), signal)
    : undefined;
  // An edited field no longer holds the text that was timed.
  listen("input", (event) => entries.delete(entryName(targetOf(event))), signal);

  /** Every proof carries the entries, since a wrong password makes the site ask again. */
  const proof = async (): Promise<string | null> => {
    await Promise.all([finishEntry?.(), identified]);
    const json = JSON.stringify({
      time: Date.now(),
      nonce: nonce(),
      entries: ifAny([...entries.values()].slice(-mostEntriesInProof)),
      browser: key?.publicKey,
      timer_step: timerStep(),
      automated: navigator.webdriver || undefined,
    });
    const body = base64url(utf8(json));
    const signature = await key?.sign(`tactus sign-in\n${body}`);
    if (signal.aborted) return null;
    return signature ? `${body}.${signature}` : body;
  };

  return { kinds, signal, proof, close: () => listening.abort() };
};
