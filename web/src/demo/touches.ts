import { element } from "../ui/live";

/** A press without its key: its place from the key's centre in keys, and its times in ms. */
export interface Touch {
  x: number;
  y: number;
  hold: number;
  gap: number;
}

/** As many as are judged together. */
const latestShown = 15;
const learntShown = 150;

/** Returns the share of the way from low to high that a time lies, on a logarithmic scale. */
const along = (ms: number, low: number, high: number): number =>
  Math.log(Math.max(ms, low) / low) / Math.log(high / low);

/** Where each of the two pictures puts a press, in shares of its width and height. */
const pictures: Record<string, (touch: Touch) => [number, number]> = {
  places: ({ x, y }) => [0.5 + x, 0.5 + y],
  times: ({ hold, gap }) => [along(hold, 30, 300), 1 - along(gap + 30, 40, 2000)],
};

/** The presses that the pictures show. */
export interface Touches {
  learnt: Touch[];
  latest: Touch[];
}

export function withTouch({ learnt, latest }: Touches, touch: Touch, learning: boolean): Touches {
  return learning
    ? { learnt: [...learnt, touch].slice(-learntShown), latest: [] }
    : { learnt, latest: [...latest, touch].slice(-latestShown) };
}

export function draw(touches: Touches): void {
  const percent = (share: number): string => `${Math.min(Math.max(100 * share, 3), 97)}%`;
  for (const [id, place] of Object.entries(pictures)) {
    const dots = (["learnt", "latest"] as const).flatMap((kind) =>
      touches[kind].map((touch) => {
        const dot = document.createElementNS("http://www.w3.org/2000/svg", "circle");
        const [x, y] = place(touch);
        const attributes = { class: kind, cx: percent(x), cy: percent(y), r: "3" };
        for (const [name, value] of Object.entries(attributes)) dot.setAttribute(name, value);
        return dot;
      }),
    );
    element(id, SVGElement).replaceChildren(...dots);
  }
}

/** Returns a function that gives the press that is now ending on a keyboard. */
export function measure(keyboard: HTMLElement): () => Touch | undefined {
  const down = new Map<number, Touch & { time: number }>();
  let lifted = 0;
  let latest: Touch | undefined;
  keyboard.addEventListener("pointerdown", (event) => {
    const box = (event.composedPath()[0] as Element).getBoundingClientRect();
    const x = (event.clientX - box.left) / box.width - 0.5;
    const y = (event.clientY - box.top) / box.height - 0.5;
    down.set(event.pointerId, {
      x,
      y,
      hold: 0,
      gap: event.timeStamp - lifted,
      time: event.timeStamp,
    });
  });
  const onUp = ({ pointerId, timeStamp }: PointerEvent): void => {
    const landing = down.get(pointerId);
    down.delete(pointerId);
    latest = landing && {
      x: landing.x,
      y: landing.y,
      gap: landing.gap,
      hold: timeStamp - landing.time,
    };
    lifted = timeStamp;
  };
  // This must come before the keyboard's own handler, which raises the verdict.
  keyboard.addEventListener("pointerup", onUp, true);
  return () => latest;
}
