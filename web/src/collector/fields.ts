import { maybeSecret } from "./secrets";

/** Where a key event landed: in a timed field, in one that must not be timed, or in no field. */
export enum Place {
  Text,
  Private,
  Elsewhere,
}

type Field = HTMLInputElement & { editContext?: object };

/**
 * Reports whether text can be typed in an element. A closed shadow root shows only its host, so
 * merely lying in an editable region is not enough: the host may hide a password.
 */
const takesText = (target: Field): boolean =>
  !!target.editContext ||
  (target.isContentEditable && target.matches("html,body,[contenteditable]")) ||
  (target.matches?.("input,textarea") &&
    /^(text|search|email|url|tel|number|password)/.test(target.type));

export const isExcluded = (node: EventTarget): boolean =>
  (node as Element).hasAttribute?.("data-tactus-ignore");

/** Classifies the first of a path of nodes, each of which holds the one before. */
export const classify = (path: EventTarget[]): Place => {
  const field = path[0] as Field | undefined;
  if (!field || !takesText(field)) return Place.Elsewhere;
  if (maybeSecret(field) || path.some(isExcluded)) return Place.Private;
  return field.readOnly ? Place.Elsewhere : Place.Text;
};

/** Returns a node and its ancestors, through shadow roots. */
export const pathOf = (node?: Node | null): Node[] =>
  node ? [node, ...pathOf(node instanceof ShadowRoot ? node.host : node.parentNode)] : [];

/** Returns the element that has the focus, which may lie inside open shadow roots. */
export const focused = (root: DocumentOrShadowRoot = document): Element | null => {
  const element = root.activeElement;
  return (element?.shadowRoot && focused(element.shadowRoot)) || element;
};

/** Returns the true target of an event, which may lie inside open shadow roots. */
export const targetOf = (event: Event): HTMLInputElement =>
  event.composedPath()[0] as HTMLInputElement;

/** Returns the name under which an element's typing is an entry, if the site has marked it. */
export const entryName = (field: HTMLElement): string | undefined => field.dataset?.tactusField;
