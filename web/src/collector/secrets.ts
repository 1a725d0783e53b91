import { guard, listen } from "./guard";
import { shared } from "./shared";

const secretPurpose = /password|one-time-code|(^|\s)cc-/i;
const secretName = /passw|passcode|pwd|cv[vc]|card.?n(um|o)|(^|[^a-z])(t?otp|pin)([^a-z]|$)/i;

const { secrets, secretNames } = shared;

function namesOf(field: Element): string[] {
  return ["name", "id"].flatMap((attribute) => field.getAttribute(attribute) || []);
}

function remember(field: Element): void {
  secrets.add(field);
  for (const name of namesOf(field)) secretNames.add(name);
}

function looksSecret(field: Element): boolean {
  return (
    secretPurpose.test(`${field.getAttribute("type")} ${field.getAttribute("autocomplete")}`) ||
    namesOf(field).some((name) => secretNames.has(name) || secretName.test(name)) ||
    /disc|circle|square/.test(getComputedStyle(field).getPropertyValue("-webkit-text-security"))
  );
}

export function isKeyboard(target: EventTarget | null): boolean {
  return (target as Element).localName === "tactus-keyboard";
}

/** Reports whether a field holds a password, card or one-time code, or ever did. */
export function isSecret(field: Element): boolean {
  if (!secrets.has(field) && looksSecret(field)) remember(field);
  return secrets.has(field);
}

/**
 * Notes which fields are secret before a toggle can disguise them. It runs from the moment the
 * collector loads, since a toggle may come before consent, and reads no keys or values.
 */
export function watchSecrets(): void {
  if (shared.watching) return;
  shared.watching = true;
  const observer = new MutationObserver(
    guard((changes: MutationRecord[]) => {
      for (const { target, oldValue } of changes) {
        if (secretPurpose.test(oldValue ?? "")) remember(target as Element);
      }
    }),
  );
  const survey = (root: Document | ShadowRoot): void => {
    observer.observe(root, {
      subtree: true,
      attributeFilter: ["type", "autocomplete"],
      attributeOldValue: true,
    });
    for (const field of root.querySelectorAll("input,textarea")) isSecret(field);
    const elements = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    while (elements.nextNode()) {
      const { shadowRoot } = elements.currentNode as Element;
      if (shadowRoot) survey(shadowRoot);
    }
  };
  const surveyPage = (): void => survey(document);

  surveyPage();
  listen("DOMContentLoaded", surveyPage);
  // The observer misses styles, replaced fields and new shadow roots, so look again just before
  // anything that may be a toggle: a pointer, or a click made without one.
  listen("pointerdown", ({ target }) => isKeyboard(target) || surveyPage());
  listen("click", (event) => event.detail || surveyPage());
}
