import type { Judgement } from "../keyboard/device";
import type { TactusKeyboard } from "../keyboard/element";
import { element } from "../ui/live";
import { ignoreEarlyClicks, onErase, say } from "./controls";
import { Kept } from "./kept";
import { type Action, obstacle, type State, scenes, storyOf } from "./keyboard-story";
import { draw, measure, type Touch, type Touches, withTouch } from "./touches";

type SimulatedPress = Touch & Pick<Judgement, "verdict" | "score"> & { key: string };

const account = "tactus-demo";
const vouchEvery = 300_000;
const noTouches: Touches = { learnt: [], latest: [] };

const keyboard = element("keyboard", HTMLElement) as TactusKeyboard;
const typing = element("typing", HTMLTextAreaElement);
const progress = element("enrolment", HTMLProgressElement);
const controls = element("controls", HTMLElement);
/** Whether the visitor has started, and so consented, and not erased since. */
const started = new Kept<true>("localStorage", "keyboard");
const ownTouches = new Kept<Touches>("sessionStorage", "touches");

let state: State = { phase: "welcome" };
let touches = noTouches;
/** The presses given for learning so far. The model learns each one some presses later. */
let given = 0;
let vouched = 0;
let simulation: Promise<SimulatedPress[][]> | undefined;
let player = 0;
let unplayed: SimulatedPress[] = [];
let shownButtons = "";

const isLive = (): boolean => ["enrolling", "owner", "friend"].includes(state.phase);

function show(): void {
  const [heading, advice, ...buttons] = storyOf(state);
  say("task", heading);
  say("advice", advice);
  if (shownButtons !== buttons.join()) {
    const hadFocus = controls.matches(":focus-within");
    shownButtons = buttons.join();
    controls.replaceChildren(...buttons.map(([action, label]) => control(action, label)));
    if (hadFocus && !isLive()) (controls.firstElementChild as HTMLElement).focus();
  }
  for (const badge of document.querySelectorAll<HTMLElement>("[data-verdict]")) {
    badge.hidden = badge.dataset.verdict !== state.verdict;
  }
  progress.value = state.phase === "enrolling" ? Math.min(given, progress.max - 1) : given;
  const count = progress.position < 1 ? `${progress.value} of ${progress.max}` : given;
  say("count", state.phase === "welcome" ? "Simulated example" : `${count} presses`);
  element("erase", HTMLButtonElement).disabled = !started.value;
  document.body.dataset.phase = state.phase;
  draw(touches);
}

function control(action: Action, label: string): HTMLElement {
  if (action === "guide") {
    const link = { className: "button", href: controls.dataset.guide, textContent: label };
    return Object.assign(document.createElement("a"), link);
  }
  const button = Object.assign(document.createElement("button"), { textContent: label });
  button.dataset.call = action;
  button.addEventListener("click", () => run(actions[action]));
  return button;
}

/** Does something, and then shows the outcome. */
function run(action: () => unknown): void {
  say("problem", "");
  Promise.resolve().then(action).then(show, report);
}

function report(error: unknown): void {
  console.error(error);
  say(
    "problem",
    "That did not load, or could not be saved. Check the network and this site's storage, then try again.",
  );
}

/** Takes whoever types to be the owner if they say so, or until there is a model. */
async function proceed(isOwner: boolean): Promise<void> {
  const enrolled = keyboard.learnt >= progress.max;
  await (isOwner || !enrolled ? keyboard.vouch() : keyboard.reset());
  const phase = !enrolled ? "enrolling" : isOwner ? "owner" : "friend";
  state = {
    phase,
    verdict: keyboard.flagged ? "mismatch" : enrolled ? "insufficient" : "learning",
  };
  given = keyboard.learnt;
  touches = { learnt: ownTouches.value?.learnt ?? [], latest: [] };
}

/** Loads the model, to which another tab may have added, and carries on from it. */
async function resume(): Promise<void> {
  await keyboard.start({ account, onDevice: true, send: "nothing" });
  await proceed(false);
}

function loadSimulation(): Promise<SimulatedPress[][]> {
  simulation ??= fetch("keyboard/simulation").then((answer) => answer.json());
  return simulation.catch((error) => {
    simulation = undefined;
    throw error;
  });
}

async function playScene(scene: number): Promise<void> {
  const presses = (await loadSimulation())[scene] ?? [];
  await keyboard.stop();
  clearInterval(player);
  if (scene === 0) [touches, given] = [noTouches, 0];
  touches = { ...touches, latest: [] };
  typing.value = "";
  state = { phase: scenes[scene] ?? scenes[0], playing: true, verdict: presses[0]?.verdict };
  unplayed = [...presses];
  const sceneTime = 5000;
  player = setInterval(() => {
    playPress();
    show();
  }, sceneTime / presses.length);
}

function playPress(): void {
  const press = unplayed.shift();
  for (const key of keyboard.shadowRoot?.querySelectorAll("button") ?? []) {
    key.classList.toggle("down", key.ariaLabel === press?.key);
  }
  if (!press) {
    clearInterval(player);
    state.playing = false;
    return;
  }
  const { key, verdict, score } = press;
  const learning = state.phase === scenes[0];
  typing.value =
    key === "Backspace" ? typing.value.slice(0, -1) : typing.value + key.replace("Space", " ");
  typing.scrollTop = typing.scrollHeight;
  touches = withTouch(touches, press, learning);
  given += Number(learning);
  state = { ...state, verdict, score };
}

/** Shows the first screen, with the simulation's presses in its pictures. */
async function welcome(): Promise<void> {
  [state, touches, given, typing.value] = [{ phase: "welcome" }, noTouches, 0, ""];
  show();
  const [enrolment = [], , stranger = []] = await loadSimulation();
  if (state.phase !== "welcome") return;
  for (const press of enrolment) touches = withTouch(touches, press, true);
  for (const press of stranger) touches = withTouch(touches, press, false);
}

const actions = {
  async start() {
    actions.skip();
    typing.value = "";
    await resume();
    started.value = true;
  },
  simulate: () => playScene(0),
  next: () => playScene((scenes as readonly string[]).indexOf(state.phase) + 1),
  skip() {
    while (state.playing) playPress();
  },
  "hand-over": () => proceed(false),
  vouch: () => proceed(true),
};

async function erase(): Promise<void> {
  actions.skip();
  await keyboard.erase(account);
  started.value = ownTouches.value = undefined;
  await welcome();
}

const latestTouch = measure(keyboard);
keyboard.addEventListener("tactus-verdict", ({ detail: { verdict, score, learnt } }) => {
  const enrolling = state.phase === "enrolling";
  const touch = latestTouch();
  if (touch) ownTouches.value = touches = withTouch(touches, touch, enrolling);
  state = { ...state, verdict, score };
  given = enrolling ? given + 1 : learnt;
  say("problem", "");
  show();
  if (enrolling && given >= progress.max) {
    // Vouching again makes the model learn the latest presses, which it otherwise delays.
    run(async () => {
      await keyboard.vouch();
      if (keyboard.learnt >= progress.max) await proceed(true);
    });
  }
});
// A vouch expires, and an enrolment may be left half done for longer than that.
keyboard.addEventListener("pointerdown", ({ timeStamp }) => {
  if (state.phase !== "enrolling" || timeStamp - vouched < vouchEvery) return;
  vouched = timeStamp;
  keyboard.vouch().catch(report);
});
keyboard.addEventListener("pointerup", ({ pointerType }) => {
  if (state.phase === "welcome") {
    say(
      "problem",
      obstacle()
        ? "That typed, but nothing is measured here. Watch the simulation instead."
        : "Nothing is measured until you press Start.",
    );
  } else if (isLive() && pointerType !== "touch") {
    say("problem", "Only fingers are measured. A mouse or a pen types, but does not count.");
  }
});
keyboard.addEventListener("tactus-error", ({ detail }) => report(detail));
// The keyboard's trust ends when the page is hidden.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && isLive()) run(resume);
});
ignoreEarlyClicks(controls);
onErase(() => run(erase));

show();
run(started.value && !obstacle() ? actions.start : welcome);
