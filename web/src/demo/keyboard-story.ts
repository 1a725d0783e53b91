import type { Judgement } from "../keyboard/device";

/** The scenes of the simulation, in order. */
export const scenes = ["simulated-enrolment", "simulated-owner", "simulated-stranger"] as const;

export type Phase = "welcome" | "enrolling" | "owner" | "friend" | (typeof scenes)[number];

/** What a button does. The guide is a link. */
export type Action = "start" | "simulate" | "next" | "skip" | "hand-over" | "vouch" | "guide";

export interface State extends Partial<Pick<Judgement, "verdict" | "score">> {
  phase: Phase;
  /** Whether a scene of the simulation is under way. */
  playing?: boolean;
}

/** The room for a heading is half a line of a small phone, and that for advice is three lines. */
export type Story = [heading: string, advice: string, ...buttons: [Action, string][]];

const simulate: [Action, string] = ["simulate", "Watch a simulation"];
const guide: [Action, string] = ["guide", "Add it to your app"];

/** Says why this browser cannot try the keyboard for itself, if it cannot. */
export function obstacle(): string | undefined {
  if (!navigator.maxTouchPoints) return "It needs fingers: open this page on a phone to try it.";
  if (!isSecureContext) return "Browsers allow that only over HTTPS, which this page lacks.";
  return undefined;
}

/** Returns what the page says. The verdict chooses the heading, so that the two always agree. */
export function storyOf(state: State): Story {
  const { phase, verdict, score = 0 } = state;
  if (phase === "welcome") {
    const why = obstacle();
    const what = "This keyboard learns how you press, and notices another hand, all on the device.";
    return why
      ? ["It knows your touch", `${what} ${why}`, simulate]
      : [
          "It knows your touch",
          `${what} Nothing leaves your browser.`,
          ["start", "Start"],
          simulate,
        ];
  }
  if (phase.startsWith("simulated")) return simulatedStory(state);
  if (verdict === "mismatch") {
    const advice = "An app would lock here, and ask for a fingerprint. No more typing clears it.";
    return ["Someone else", advice, guide, ["vouch", "I am the owner"]];
  }
  if (phase === "enrolling") {
    const advice =
      "Write a few sentences on the keys below, as you usually do. Mistakes are part of your style.";
    return ["Type as usual", advice, simulate];
  }
  const heading = {
    match: "Reads as you",
    uncertain: score < 0 ? "Unsure: maybe not you" : "Unsure: maybe you",
    learning: "Still learning you",
    insufficient: "Type a few words",
  }[verdict ?? "insufficient"];
  if (phase === "owner") {
    const advice =
      "It judges your last 15 presses, and goes on learning. Until a site fits it to its own users, it is slow to say Match.";
    return [heading, advice, ["hand-over", "Hand the phone over"]];
  }
  const advice =
    "It has stopped learning. Let a friend type a few words, or try your other hand. Some strangers go unnoticed.";
  return [heading, advice, ["vouch", "It is me again"], guide];
}

function simulatedStory({ phase, verdict, playing }: State): Story {
  const next = (label: string): [Action, string] =>
    playing ? ["skip", "Skip ahead"] : ["next", label];
  const leave: [Action, string] = obstacle()
    ? ["simulate", "Play again"]
    : ["start", "Try it yourself"];
  if (phase === "simulated-enrolment") {
    const advice =
      "Simulation: made-up people and words, picked because they show it clearly. The model is the real one.";
    return ["It learns an owner", advice, next("Next: the owner"), leave];
  }
  if (phase === "simulated-owner") {
    const advice =
      "Simulation: on another day, the owner's latest presses fall among those that were learnt.";
    return [
      verdict === "match" ? "It knows the owner" : "The owner returns",
      advice,
      next("Next: a stranger"),
      leave,
    ];
  }
  const advice = "Simulation: a stranger picks up the unlocked phone.";
  const main = playing ? next("") : guide;
  return verdict === "mismatch"
    ? [
        "It caught a stranger",
        `${advice} Their presses are unlike the owner's, so an app would lock.`,
        main,
        leave,
      ]
    : ["A stranger types", advice, main, leave];
}
