// A draft stays in its tab, under its account's name. The server gets no text until the visitor
// has been vouched for, and neither another tab nor another account can overwrite it.

const keyOf = (account?: string): string => `draft ${account}`;
const key = keyOf(document.querySelector("nav")?.dataset.account);

/** Fills the page's editor from the draft, and saves each change. */
export function keepDraft(): void {
  const editor = document.querySelector<HTMLTextAreaElement>("#draft");
  if (!editor) return;
  editor.value = sessionStorage.getItem(key) ?? editor.value;
  editor.addEventListener("input", () => sessionStorage.setItem(key, editor.value));
}

/** Forgets a draft that the page says was published, or was a stranger's. */
export function discardFinishedDraft(): void {
  const account = document.querySelector("main")?.dataset.discard;
  // Back may show such a page again after another draft has been begun.
  const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  if (account && load?.type === "navigate") sessionStorage.removeItem(keyOf(account));
}

/** Asks before it forgets the draft, and reports whether there is none left. */
export function offerToDiscardDraft(): boolean {
  if (sessionStorage.getItem(key) && !confirm("Sign out, and discard your draft?")) return false;
  sessionStorage.removeItem(key);
  return true;
}
