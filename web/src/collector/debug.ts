// Says in the console what the page's collector records, and why a field is not timed. It is a
// script of its own so that its words cost other visitors nothing.

import { type Entry, recordEntries } from "./entry";
import { classify, entryName, focused, isExcluded, Place, pathOf } from "./fields";
import { guard, later, listen } from "./guard";
import { longestEntry, longestFieldName, shortestEntry } from "./limits";
import {
  hasSecretsName,
  isDeclaredSecret,
  isShapedLikeCode,
  secretWordOf,
  wasSecret,
} from "./secrets";
import { type Recorder, shared } from "./shared";

const log = (text: string, ...details: unknown[]): void =>
  console.info("Tactus: %s", text, ...details);

const running = (): Recorder | undefined =>
  shared.recorder?.signal.aborted ? undefined : shared.recorder;

const describeRecorder = (): string => {
  const recorder = running();
  if (!shared.collector) return "the collector is not loaded";
  if (!recorder) return "not recording: it has not been started, or has stopped";
  const kinds = recorder.kinds.join(", ") || "nothing";
  if (recorder.token) return `recording ${kinds}`;
  return `no token, so only proofs carry anything: entries and the browser's key, as far as collect (${kinds}) allows`;
};

const whyPrivate = (field: HTMLInputElement): string => {
  const word = secretWordOf(field)?.[0];
  if (pathOf(field).some(isExcluded)) return "it or an ancestor has data-tactus-ignore";
  if (isDeclaredSecret(field)) return "its type, autocomplete or style says that it is secret";
  if (hasSecretsName(field)) return "a secret field on this page has had its name or id";
  if (wasSecret(field)) {
    return "this element was a secret field earlier. If a framework reused it, give each field its own key";
  }
  if (word) return `"${word}" in its name, id or label suggests a secret`;
  if (isShapedLikeCode(field)) return "it takes only digits or a few characters, as for a code";
  return "it might be secret";
};

const whyUntimed = (field: HTMLInputElement): string | undefined => {
  const place = classify(pathOf(field));
  const recorder = running();
  if (field.localName === "iframe") return "only a collector inside a frame sees typing there";
  if (place === Place.Private) return whyPrivate(field);
  if (place === Place.Elsewhere)
    return "it takes no text, is read-only, or is in a closed shadow root";
  if (!recorder) return "the collector is not recording";
  if (!recorder.kinds.includes("keys")) return "collect does not include keys";
  if (!recorder.token && !entryName(field)) return "without a token, it needs data-tactus-field";
  return undefined;
};

const describeField = (field: HTMLInputElement): string => {
  const reason = whyUntimed(field);
  const name = entryName(field);
  if (reason) return `is not timed: ${reason}`;
  if (!name) return "is timed as free typing";
  return (
    `is timed as the entry "${name}", if ${shortestEntry} to ${longestEntry} characters are typed ` +
    `straight through from empty, and its name is within ${longestFieldName} bytes`
  );
};

const describeBatch = (body: string): string => {
  const { keys, entries = [], pointer = [], browser, proof } = JSON.parse(body);
  const parts = [
    `${keys.length} keystrokes`,
    `${entries.length} entries`,
    `${pointer.length} pointer steps`,
    browser && "the browser's key",
    proof && "a proof",
  ];
  return parts.filter(Boolean).join(", ");
};

const onAnswer = async (body: string, response?: Response): Promise<void> => {
  const batch = describeBatch(body);
  if (response?.status === 204) log(`delivered ${batch}`);
  else if (!response) log(`no answer to ${batch}. Check the network, connect-src and --origin`);
  else log(`got ${response.status} for ${batch}`, await response.text().catch(() => ""));
  later(report, 0);
};

const onEntry = ({ field, keys }: Entry): void =>
  log(`the entry "${field}" is complete, with ${keys.length} keystrokes`);

let last: { recorder?: Recorder; state?: string; field?: Element; verdict?: string } = {};

/** Logs whatever has changed: the collector's state, the focus, or how the focus is treated. */
const report = (): void => {
  const recorder = running();
  const state = describeRecorder();
  if (state !== last.state) log(state);
  if (recorder !== last.recorder && recorder?.kinds.includes("keys")) {
    recordEntries(onEntry, recorder.signal);
  }
  const field = (focused() ?? undefined) as HTMLInputElement | undefined;
  const nowhere = !field || (field === document.body && !field.isContentEditable);
  const verdict = nowhere ? undefined : describeField(field);
  if (field && verdict && (field !== last.field || verdict !== last.verdict)) {
    const name = field.getAttribute("name") || field.id;
    log(`<${field.localName}>${name && ` "${name}"`} ${verdict}`, field);
  }
  last = { recorder, state, field, verdict };
};

guard(() => {
  if (shared.onAnswer) return;
  shared.onAnswer = onAnswer;
  // The collector spends no bytes on announcing that it starts or stops.
  let { recorder } = shared;
  Object.defineProperty(shared, "recorder", {
    get: () => recorder,
    set(next) {
      recorder = next;
      report();
    },
  });
  report();
  listen("focusin", report);
  listen("keydown", report);
  // The focus moves into a frame with no event but the window's blur, and just after it.
  listen("blur", () => later(report, 0));
})();
