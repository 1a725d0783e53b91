import { element, update } from "../ui/live";
import { ignoreEarlyClicks, onErase, say } from "./controls";
import { Kept } from "./kept";
import { topics } from "./prompts";

/** How often to ask the server for news during input, and for the simulation's next frame. */
const beat = 500;
/** How long to go without asking, when there is no input. */
const rest = 5000;
const collect = "keys pointer browser";

const address = element("address", HTMLInputElement);
const typing = element("typing", HTMLTextAreaElement);
const controls = element("controls", HTMLElement);
const visit = () => element("visit", HTMLElement).dataset;
/** The text of the first sign-in, which each later one must repeat. It is never sent. */
const expected = new Kept<string>("sessionStorage", "sign-in");

let requests: Promise<unknown> = Promise.resolve();
let asked = 0;
let hasInput = false;
let acting = false;
let unreachable = false;
let topic = 0;

/**
 * Shows the page that a request answers with, and reports whether there was one. Requests go one
 * at a time, so that an old answer never replaces a newer one.
 */
function request(url: string, init?: RequestInit): Promise<boolean> {
  const done = requests.then(async () => {
    asked = performance.now();
    try {
      const answer = await fetch(url, { ...init, signal: AbortSignal.timeout(15_000) });
      const text = await answer.text();
      if (unreachable || !answer.ok) say("problem", answer.ok ? "" : text);
      unreachable = answer.status >= 500;
      if (answer.ok) update(text);
      return answer.ok;
    } catch {
      unreachable = true;
      say("problem", "The server does not answer. Is it still running?");
      return false;
    } finally {
      follow();
    }
  });
  requests = done;
  return done;
}

const call = (name: string, body?: URLSearchParams) => request(name, { method: "POST", body });

/** Runs the collector only while the visitor has started and has something to do. */
function follow(): void {
  const { phase, stage, token, simulated, signIns } = visit();
  element("erase", HTMLButtonElement).disabled = simulated === "true";
  if (phase === "welcome" || (stage === "sign-in" && signIns === "0")) expected.value = undefined;
  say("expected", expected.value ? `Type ${expected.value}` : "");
  if (simulated === "true" || stage === "code") window.Tactus?.stop();
  else if (window.Tactus) window.Tactus.start({ token, endpoint: "v1/events", collect });
  else say("problem", "The collector did not load. A content blocker may have removed it.");
}

async function signIn(): Promise<boolean> {
  const text = address.value;
  if (!text || text !== (expected.value ?? text)) {
    const wanted = expected.value ? "the same text as the first time" : "something first";
    say("problem", `Please type ${wanted}.`);
    return false;
  }
  const proof = (await window.Tactus?.proof()) ?? "";
  if (!(await call("sign-in", new URLSearchParams({ proof })))) return false;
  if (visit().token) expected.value = text;
  return true;
}

function nextTopic(): void {
  say("topic", topics[topic++ % topics.length] ?? "");
}

/** What the buttons do, where that is more than to call the server. */
const actions: Record<string, (name: string) => unknown> = {
  "sign-in": signIn,
  topic: nextTopic,
  pause: () => document.body.classList.toggle("paused"),
  async start() {
    if (await call("start")) history.replaceState(null, "", "./");
  },
  async erase() {
    await window.Tactus?.forgetBrowser();
    if (await call("erase")) typing.value = "";
  },
};

async function send(name: string): Promise<void> {
  await window.Tactus?.flush();
  await call(name);
}

async function act(name: string): Promise<void> {
  if (acting) return;
  acting = true;
  say("problem", "");
  await (actions[name] ?? send)(name);
  acting = false;
  // An entry is typed into an empty field, but one that never arrived can be sent again.
  if (!unreachable) address.value = "";
  focus();
}

/** Gives the focus to the field if there is one, or else to the main button. */
function focus(): void {
  const field = { "sign-in": address, writing: typing }[visit().stage ?? ""];
  (field ?? (controls.querySelector("a, button") as HTMLElement)).focus({ preventScroll: true });
}

async function watch(): Promise<void> {
  const { next, simulated, stage } = visit();
  if (document.hidden || acting) {
    // There is nobody to show it to, or an answer is on its way.
  } else if (next && !document.body.classList.contains("paused")) {
    const hadFocus = controls.matches(":focus-within");
    if ((await request(next)) && visit().simulated === "true") history.replaceState(null, "", next);
    if (hadFocus && !controls.matches(":focus-within")) focus();
  } else if (simulated === "false" && (hasInput || performance.now() - asked > rest)) {
    hasInput = false;
    if (stage !== "sign-in") await window.Tactus?.flush();
    if (!acting && visit().simulated === "false") await call("refresh");
  }
  setTimeout(watch, beat);
}

ignoreEarlyClicks(controls);
onErase(() => act("erase"));
controls.addEventListener("click", ({ target }) => {
  const name = (target as Element).closest<HTMLElement>("[data-call]")?.dataset.call;
  if (name) void act(name);
});
element("form", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  void act("sign-in");
});
for (const type of ["keydown", "keyup", "pointermove"]) {
  addEventListener(type, () => {
    hasInput = Boolean(visit().token);
  });
}
// The back/forward cache can bring back a page of a visit that has since moved on.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

nextTopic();
follow();
setTimeout(watch, beat);
