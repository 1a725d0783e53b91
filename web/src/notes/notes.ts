// The script of examples/notes. The collector is missing without consent, or if it was blocked.

const doubleClickTime = 2000;
const otherTabs = new BroadcastChannel("stop recording");
otherTabs.onmessage = () => window.Tactus?.stop();

for (const form of document.forms) {
  let submitted = 0;
  // The collector holds this event back until the form has its proof.
  form.addEventListener("submit", (event) => {
    if (Date.now() - submitted < doubleClickTime) return event.preventDefault();
    submitted = Date.now();
    const data = new FormData(form);
    if (form.action.startsWith(`${origin}/sensitive/`)) shareWithNginx(String(data.get("proof")));
    if ("stop" in form.dataset) stopRecording();
    if (form.action.endsWith("/consent") && !data.getAll("kind").includes("browser")) {
      void window.Tactus?.forgetBrowser();
    }
  });
}

// By now the collector has loaded, if it is going to.
addEventListener("load", () => showNotes().catch(console.error));

/** nginx cannot read a form's fields. A site that makes its own checks does not need this. */
function shareWithNginx(proof: string): void {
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
