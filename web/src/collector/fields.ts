import { isSecret } from "./secrets";

/** Where a key event landed: in a timed field, in one that must not be timed, or in no field. */
export type Place = "text" | "private" | "elsewhere";

// A closed shadow root shows only its host, which is none of these.
const field = "input,textarea,[contenteditable]:not([contenteditable=false])";
const textType = /^(text|textarea|search|email|url|tel|number)$/;

let lastTarget: EventTarget | undefined;
let lastPlace: Place = "elsewhere";

/** Classifies the true target of an event, which may lie inside open shadow roots. */
export function placeOf(event: Event): Place {
  const path = event.composedPath();
  // Looking at a field is most of an event's cost, so a release trusts the press before it,
  // unless that press turned the field into a password.
  const target = path[0] as HTMLInputElement;
  if (event.type === "keydown" || target !== lastTarget || target.type === "password") {
    lastPlace = classify(path);
  }
  lastTarget = target;
  return lastPlace;
}

/** Classifies the first of a path of nodes, each of which holds the one before. */
export function classify(path: EventTarget[]): Place {
  const [target] = path;
  if (!(target instanceof Element && target.matches(field))) return "elsewhere";
  if (isSecret(target) || path.some(isExcluded)) return "private";
  const { type = "text", readOnly } = target as Partial<HTMLInputElement>;
  return textType.test(type) && !readOnly ? "text" : "elsewhere";
}

export function isExcluded(node: EventTarget): boolean {
  return node instanceof Element && node.hasAttribute("data-tactus-ignore");
}
