import { guard, listen } from "./guard";
import { longestCode, narrowestText } from "./limits";
import { shared } from "./shared";

const secretPurpose = /password|one-time-code|\bcc-/i;
// The short ones must begin or end a word, or "footprint" and "shipping" would be secrets.
const secretWord =
  /pass(w|c|ph|\b)|pwd|secret|recovery|cv[vc]|card\W*num|\b(otp|pin|cc|[mt]?fa\b)|(otp|pin|pw|csc|ssn)\b/i;
// An editor may well be for code, or be labelled with any sentence, so these are for inputs only.
const codeWord = /[ck]od[ei]|card|token|verif|secur|expir|digit/i;

const { secrets, secretNames } = shared;

const attributes = (field: Element, ...names: string[]): string[] =>
  names.flatMap((name) => field.getAttribute(name) || []);

const namesOf = (field: Element): string[] => attributes(field, "name", "id");

/** Parts the words of names such as userPin, OTPInput, cc_number and otp1. */
const wordsOf = (texts: unknown[]): string =>
  texts.join().replace(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g, " $& ");

/** Reports whether a field's type, autocomplete or style says that it is secret. */
export const isDeclaredSecret = (field: Element): boolean =>
  secretPurpose.test(attributes(field, "type", "autocomplete").join()) ||
  /disc|circle|square/.test(getComputedStyle(field).getPropertyValue("-webkit-text-security"));

export const hasSecretsName = (field: Element): boolean =>
  namesOf(field).some((name) => secretNames.has(name));

/** Reports whether a field is declared secret, ever was, or has the name of one that was. */
export const wasSecret = (field: Element): boolean => {
  const declared = isDeclaredSecret(field);
  // Only the names that it has meanwhile are a secret's: a framework may reuse the element.
  if (declared) for (const name of namesOf(field)) secretNames.add(name);
  if (declared || hasSecretsName(field)) secrets.add(field);
  return secrets.has(field);
};

/** Returns the word in a field's names or labels that suggests a secret, if there is one. */
export const secretWordOf = (field: HTMLInputElement): RegExpExecArray | null => {
  if (field.localName !== "input") return secretWord.exec(wordsOf(namesOf(field)));
  const labels = [...(field.labels ?? []), ...(field.ariaLabelledByElements ?? [])];
  const words = wordsOf([
    attributes(field, "name", "id", "aria-label", "placeholder", "data-tactus-field"),
    labels.map((label) => label.textContent),
  ]);
  return secretWord.exec(words) ?? codeWord.exec(words);
};

/** Reports whether an input takes only digits or a few characters, as for a code in any language. */
export const isShapedLikeCode = (field: HTMLInputElement): boolean =>
  field.localName === "input" &&
  (field.inputMode === "numeric" ||
    /^\W*(d|0-9)\b/.test(field.pattern) ||
    (field.maxLength > 0 && field.maxLength <= longestCode) ||
    field.offsetWidth < narrowestText);

/** The field last found to have neither such a word nor such a shape. */
let ordinary: Element | undefined;

/** Reports whether a field might hold a password, a card or a one-time code. */
export const maybeSecret = (field: HTMLInputElement): boolean => {
  // Words and shapes are slow to read, and a field that is put to a new use starts with new text.
  if (field !== ordinary || !(field.value?.length > 1)) {
    ordinary = secretWordOf(field) || isShapedLikeCode(field) ? undefined : field;
  }
  return wasSecret(field) || field !== ordinary;
};

export const isKeyboard = (target: EventTarget | null): boolean =>
  (target as Element).localName === "tactus-keyboard";

/**
 * Notes which fields are secret before a toggle can disguise them. It runs from the moment the
 * collector loads, since a toggle may come before consent, and reads no keys or values.
 */
export const watchSecrets = (): void => {
  if (shared.watching) return;
  shared.watching = true;
  const observer = new MutationObserver(
    guard((changes: MutationRecord[]) => {
      for (const { target, oldValue } of changes) {
        if (secretPurpose.test(oldValue ?? "")) secrets.add(target as Element);
      }
    }),
  );
  const survey = (root: Document | ShadowRoot): void => {
    observer.observe(root, {
      subtree: true,
      attributeFilter: ["type", "autocomplete"],
      attributeOldValue: true,
    });
    for (const field of root.querySelectorAll("input,textarea")) wasSecret(field);
    const elements = document.createTreeWalker(root, 1 satisfies typeof NodeFilter.SHOW_ELEMENT);
    while (elements.nextNode()) {
      const { shadowRoot } = elements.currentNode as Element;
      if (shadowRoot) survey(shadowRoot);
    }
  };

  survey(document);
  listen("DOMContentLoaded", () => survey(document));
  // The observer misses styles, replaced fields and new shadow roots, so look again just before
  // anything that may be a toggle: a pointer, or a click made without one.
  listen("pointerdown", (event) => isKeyboard(event.target) || survey(document));
  listen("click", (event) => event.detail || survey(document));
};
