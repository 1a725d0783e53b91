import { element } from "../ui/live";

/** Longer than a double click, and shorter than it takes to read a new button. */
const settleTime = 500;

/**
 * Makes the page's buttons ignore clicks just after they have changed. Such a click was meant for
 * what was there before.
 */
export function ignoreEarlyClicks(controls: HTMLElement): void {
  let timer = 0;
  const unsettle = (): void => {
    controls.ariaBusy = "true";
    clearTimeout(timer);
    timer = setTimeout(() => controls.removeAttribute("aria-busy"), settleTime);
  };
  unsettle();
  new MutationObserver(unsettle).observe(controls, { childList: true });
  const block = (event: Event): void => {
    if (!controls.ariaBusy) return;
    event.preventDefault();
    event.stopPropagation();
  };
  // Blocking mousedown too keeps the focus where the first click sent it.
  for (const type of ["mousedown", "click"]) controls.addEventListener(type, block, true);
}

/** Makes the Erase button ask first. */
export function onErase(erase: () => void): void {
  const dialog = element("erasing", HTMLDialogElement);
  element("erase", HTMLElement).addEventListener("click", () => {
    dialog.returnValue = "";
    dialog.showModal();
  });
  dialog.addEventListener("close", () => dialog.returnValue === "erase" && erase());
}

/** Sets an element's text. Leaving it alone when it is the same keeps live regions quiet. */
export function say(id: string, text: string): void {
  const target = element(id, HTMLElement);
  if (target.textContent !== text) target.textContent = text;
}
