import style from "./keyboard.css";
import type { Key, Layout } from "./layouts";

/** Off, on for the next character, or on until it is pressed again. */
export type Shift = "off" | "once" | "locked";

/** A key as drawn. */
export interface Cap extends Key {
  button: HTMLButtonElement;
}

// A constructed sheet needs no place in a content security policy.
const sheet = new CSSStyleSheet();
sheet.replaceSync(style);

/** Draws a layout, and knows which layer shows and whether it is shifted. */
export class Board {
  readonly element = create("div", "board");

  readonly #root: ShadowRoot;
  readonly #caps = new Map<EventTarget | null, Cap>();
  readonly #layers = new Map<string, HTMLElement>();
  #shift: Shift = "off";

  constructor(root: ShadowRoot) {
    this.#root = root;
    root.adoptedStyleSheets = [sheet];
    root.append(this.element);
    this.element.setAttribute("role", "group");
  }

  draw(layout: Layout, name: string): void {
    this.#caps.clear();
    this.#layers.clear();
    this.#shift = "off";
    for (const [id, rows] of Object.entries(layout)) {
      const layer = create("div", "layer");
      layer.hidden = this.#layers.size > 0;
      for (const keys of rows) {
        layer.appendChild(create("div", "row")).append(...keys.map((key) => this.#drawKey(key)));
      }
      this.#layers.set(id, layer);
    }
    this.element.setAttribute("aria-label", name);
    this.element.replaceChildren(...this.#layers.values());
  }

  capOf(target: EventTarget | null): Cap | undefined {
    return this.#caps.get(target);
  }

  /** Finds the key under a point. An event's target may be a neighbour that the browser prefers. */
  capAt({ clientX, clientY }: MouseEvent): Cap | undefined {
    return this.capOf(this.#root.elementFromPoint(clientX, clientY));
  }

  showLayer(shown: string): void {
    for (const [id, layer] of this.#layers) layer.hidden = id !== shown;
    this.shift = "off";
  }

  get shift(): Shift {
    return this.#shift;
  }

  set shift(shift: Shift) {
    if (shift === this.#shift) return;
    this.#shift = shift;
    for (const cap of this.#caps.values()) this.#label(cap);
  }

  /** What a key types now. */
  textOf({ text }: Key): string {
    return this.#shift === "off" ? text : text.toUpperCase();
  }

  #drawKey(key: Key): HTMLElement {
    const button = create("button", key.action);
    // Keys are left out of the tab order, since a Tab key means a real keyboard. Screen readers
    // still reach them.
    button.tabIndex = -1;
    button.style.setProperty("--width", String(key.width));
    button.appendChild(create("span", "")).append(key.icon ? icon(key.icon) : "");
    const cap = { ...key, button };
    this.#caps.set(button, cap);
    this.#label(cap);
    return button;
  }

  #label(cap: Cap): void {
    const { button, name, caption, action } = cap;
    const text = this.textOf(cap);
    const locked = action === "shift" && this.#shift === "locked";
    button.setAttribute("aria-label", locked ? "Caps lock" : (name ?? text));
    button.classList.toggle("locked", locked);
    if (action === "shift") button.setAttribute("aria-pressed", String(this.#shift !== "off"));
    if (!cap.icon) button.firstElementChild?.replaceChildren(caption ?? text);
  }
}

function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), { className });
}

function icon(outline: string): SVGElement {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", outline);
  return svg;
}
