import { deleteKey } from "./browser";
import { covers, parseKinds } from "./consent";
import { fillProofs } from "./forms";
import { guard } from "./guard";
import type { Collector, StartOptions } from "./module";
import { watchSecrets } from "./secrets";
import { recordSession } from "./session";
import { shared } from "./shared";
import { recordSignIn } from "./signin";
import { forget, load } from "./storage";

const createCollector = (source: string): Collector => {
  /** The options with which the recorder was started. */
  let current = "";

  const stop = guard((): void => {
    shared.recorder?.close();
    shared.recorder = undefined;
    forget();
  });

  const start = guard(({ token, endpoint, collect }: StartOptions = {}): void => {
    const kinds = parseKinds(collect);
    if (!kinds) {
      stop();
      return;
    }
    if (token && typeof token !== "string") return;
    const url = endpoint
      ? new URL(endpoint, document.baseURI)
      : token && new URL("v1/events", source);
    const wanted = [token, url, kinds].join();
    const { recorder } = shared;
    if (recorder && !recorder.signal.aborted) {
      if (wanted === current) return;
      if (token && covers(kinds, recorder.kinds)) recorder.leave?.();
    }
    current = wanted;

    // What is unsent may be of a kind for which consent has since been withdrawn.
    const saved = load();
    const goesOn = saved && saved.token === token && covers(kinds, saved.kinds);
    const earlier = goesOn ? saved : { unsent: [], droppedAt: 0 };
    stop();
    shared.recorder = token
      ? recordSession({ ...earlier, token, endpoint: `${url}`, kinds })
      : recordSignIn(kinds);
  });

  const flush = async (): Promise<boolean> =>
    (await shared.recorder?.flush?.().catch(() => false)) ?? false;

  const proof = async (): Promise<string | null> =>
    (await shared.recorder?.proof().catch(() => null)) ?? null;

  const forgetBrowser = (): Promise<boolean> => {
    stop();
    return deleteKey();
  };

  guard(watchSecrets)();
  guard(fillProofs)(proof);
  return { start, stop, flush, proof, forgetBrowser };
};

/**
 * Returns the page's one collector, however often and in whichever form it was loaded. The first
 * load, from the URL source, makes it. It records nothing until it is started.
 */
export const pageCollector = (source: string): Collector => {
  shared.collector ??= createCollector(source);
  return shared.collector;
};

/**
 * Carries on the session that an earlier page of this tab started, unless this page names another
 * token, as it does after a logout or for another user. The page can narrow what is collected, but
 * only start can widen it.
 */
export const resume = (collector: Collector, token?: string, collect?: string): void => {
  const saved = load();
  const allowed = collect === undefined ? saved?.kinds : parseKinds(collect);
  if (saved && allowed && (token ?? saved.token) === saved.token) {
    const kinds = saved.kinds.filter((kind) => allowed.includes(kind));
    collector.start({ ...saved, collect: kinds.join(" ") });
  } else {
    collector.stop();
  }
};
