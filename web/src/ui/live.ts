/**
 * Brings the page's data-live elements up to date with a newer copy of it. Those that have not
 * changed are left alone, so that live regions speak only when there is news.
 */
export function update(html: string): void {
  const newer = new DOMParser().parseFromString(html, "text/html");
  for (const region of document.querySelectorAll("[data-live]")) {
    const next = newer.getElementById(region.id);
    if (!next || next.innerHTML === region.innerHTML) continue;
    const focused = region.querySelector(":focus");
    region.replaceChildren(...next.childNodes);
    const controls = region.querySelectorAll<HTMLElement>("a, button");
    [...controls].find((control) => control.isEqualNode(focused))?.focus({ preventScroll: true });
  }
}

/** Returns the element with an ID, which the page must have. */
export function element<T extends Element>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}
