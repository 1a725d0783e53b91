// The script of examples/notes. The collector is missing without consent, or if it was blocked.

import { discardFinishedDraft, keepDraft, offerToDiscardDraft } from "./draft";

const doubleClickTime = 2000;
const otherTabs = new BroadcastChannel("stop recording");
otherTabs.onmessage = () => window.Tactus?.stop();

keepDraft();
discardFinishedDraft();

// A page from the back/forward cache may be that of an account which has since signed out.
addEventListener("pageshow", (event) => event.persisted && location.reload());

for (const form of document.forms) {
  let submitted = 0;
  // The collector holds this event back until the form has its proof.
  form.addEventListener("submit", (event) => {
    // A sign-in that is sent twice would look like a replay of its own typing.
    if (Date.now() - submitted < doubleClickTime || !prepare(form)) event.preventDefault();
    else submitted = Date.now();
  });
}

// By now the collector has loaded, if it is going to.
addEventListener("load", () => showNotes().catch(console.error));

/** Does what must come before a form is sent, and reports whether to send it. */
function prepare(form: HTMLFormElement): boolean {
  const [path, data] = [new URL(form.action).pathname, new FormData(form)];
  if (path.startsWith("/sensitive/")) shareWithProxy(String(data.get("proof")));
  if (path === "/logout" && !offerToDiscardDraft()) return false;
  if (path === "/logout" || path === "/consent") stopRecording();
  if (path === "/consent" && !data.getAll("kind").includes("browser")) {
    void window.Tactus?.forgetBrowser();
  }
  return true;
}

/** A proxy cannot read a form's fields. A site that makes its own checks does not need this. */
function shareWithProxy(proof: string): void {
  // biome-ignore lint/suspicious/noDocumentCookie: it must be set before the form is sent
  document.cookie = `tactus_proof=${proof}; Path=/sensitive; Max-Age=60; Secure; SameSite=Strict`;
}

/** Stops this tab and the others, even if the site cannot reach Tactus to end the session. */
function stopRecording(): void {
  window.Tactus?.stop();
  otherTabs.postMessage(null);
}

/** Fills the archive. If the request is challenged or fails, the page's form is left to ask. */
async function showNotes(): Promise<void> {
  const form = document.querySelector<HTMLFormElement>("#locked");
  const list = document.querySelector<HTMLElement>("#notes");
  if (!form || !list) return;
  const proof = (await window.Tactus?.proof()) ?? "";
  const headers = { "X-Tactus-Proof": proof };
  const response = await fetch(form.action, { headers, redirect: "manual" });
  if (!response.ok) return;
  for (const note of await response.json()) {
    list.appendChild(document.createElement("li")).textContent = note;
  }
  list.hidden = false;
  form.remove();
}
