import type { TactusKeyboard } from "../keyboard/element";
import { element } from "../ui/live";

const account = "tactus-demo";
const advice = {
  welcome:
    "On a touch screen, this keyboard learns where and how you press, and notices another hand. " +
    "Nothing leaves your browser. A mouse types, but teaches nothing.",
  enrolling: "Write a few sentences as you usually do. Mistakes are part of your style.",
  ready: "It is judging your last 15 presses now, and still learning. More typing sharpens it.",
  watching: "It has stopped learning. Let a friend type a few words, or try your other hand.",
};

const keyboard = element("keyboard", HTMLElement) as TactusKeyboard;
const typing = element("typing", HTMLTextAreaElement);
const progress = element("lesson", HTMLProgressElement);
const lock = element("lock", HTMLDialogElement);
const problem = element("problem", HTMLElement);

let started = false;
let watching = false;
/** The presses typed for enrolment so far. The model learns each one some presses later. */
let given = 0;

function show(verdict?: string): void {
  const enrolled = keyboard.learnt >= progress.max;
  const stage = !started ? "welcome" : !enrolled ? "enrolling" : watching ? "watching" : "ready";
  const said = element("advice", HTMLElement);
  if (said.textContent !== advice[stage]) said.textContent = advice[stage];
  given = started ? Math.max(given, keyboard.learnt) : 0;
  progress.value = given;
  element("learnt", HTMLElement).textContent = enrolled
    ? `${keyboard.learnt} presses learnt`
    : `${given} of ${progress.max} presses`;
  element("begin", HTMLElement).hidden = started;
  element("handOver", HTMLElement).hidden = stage !== "ready";
  for (const badge of document.querySelectorAll<HTMLElement>("[data-verdict]")) {
    badge.hidden = badge.dataset.verdict !== verdict;
  }
}

function report(error: unknown): void {
  problem.textContent = error instanceof Error ? error.message : String(error);
}

/** Makes a handler that does something and then shows the outcome. */
function step(action: () => Promise<void>): () => void {
  return () => {
    problem.textContent = "";
    action().then(() => show(), report);
  };
}

/** Takes whoever types to be the owner until there is a model, and after that watches. */
async function proceed(): Promise<void> {
  watching = keyboard.learnt >= progress.max;
  await (watching ? keyboard.reset() : keyboard.vouch());
}

const buttons = {
  async begin() {
    await keyboard.start({ account, onDevice: true, send: "nothing" });
    started = true;
    await proceed();
  },
  handOver: proceed,
  async erase() {
    await keyboard.erase(account);
    started = false;
    typing.value = "";
  },
};
for (const [id, action] of Object.entries(buttons)) {
  element(id, HTMLElement).addEventListener("click", step(action));
}
// The keyboard's trust ends when the page is hidden.
document.addEventListener("visibilitychange", () => document.hidden || step(proceed)());

keyboard.addEventListener("tactus-verdict", ({ detail }) => {
  // Vouching again makes the model learn the latest presses, which it otherwise delays.
  if (detail.learnt < progress.max && ++given >= progress.max) keyboard.vouch().catch(report);
  show(detail.verdict);
});
keyboard.addEventListener("tactus-error", ({ detail }) => report(detail));
keyboard.addEventListener("tactus-stranger", () => {
  lock.returnValue = "";
  lock.showModal();
});
lock.addEventListener(
  "close",
  step(async () => {
    watching = lock.returnValue !== "owner";
    await (watching ? keyboard.reset() : keyboard.vouch());
  }),
);
show();
