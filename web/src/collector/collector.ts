import { deleteKey } from "./browser";
import { covers, type Kind, parseKinds } from "./consent";
import { fillProofs } from "./forms";
import { guard } from "./guard";
import type { Collector, StartOptions } from "./module";
import { watchSecrets } from "./secrets";
import { Session } from "./session";
import { shared } from "./shared";
import { SignIn } from "./signin";
import { forget, load } from "./storage";

/**
 * Returns the page's one collector, however often and in whichever form it was loaded. The first
 * load, from the URL source, makes it. It records nothing until it is started.
 */
export function pageCollector(source: string): Collector {
  shared.collector ??= createCollector(source);
  return shared.collector;
}

function createCollector(source: string): Collector {
  // At most one of these is running.
  let session: Session | undefined;
  let signIn: SignIn | undefined;

  const close = (): void => {
    session?.close();
    signIn?.close();
    session = signIn = undefined;
  };

  const stop = (): void => {
    close();
    forget();
  };

  const startSignIn = (kinds: Kind[]): void => {
    if (signIn?.kinds.join() === kinds.join()) return;
    stop();
    signIn = new SignIn(kinds);
  };

  const startSession = (token: string, endpoint: string, kinds: Kind[]): void => {
    if (session && !session.closed) {
      const same = session.token === token && session.endpoint === endpoint;
      if (same && session.kinds.join() === kinds.join()) return;
      if (covers(kinds, session.kinds)) session.leave();
    }
    close();
    // What is unsent may be of a kind for which consent has since been withdrawn.
    const saved = load();
    const earlier = saved?.token === token && covers(kinds, saved.kinds) ? saved : { unsent: [] };
    session = new Session({ ...earlier, token, endpoint, kinds });
  };

  const start = ({ token, endpoint, collect }: StartOptions = {}): void => {
    const kinds = parseKinds(collect);
    if (!kinds) {
      stop();
    } else if (!token) {
      startSignIn(kinds);
    } else if (typeof token === "string") {
      const url = endpoint ? new URL(endpoint, document.baseURI) : new URL("v1/events", source);
      startSession(token, url.href, kinds);
    }
  };

  const flush = async (): Promise<boolean> => (await session?.flush().catch(() => false)) ?? false;

  const proof = async (): Promise<string | null> =>
    (await (session ?? signIn)?.proof().catch(() => null)) ?? null;

  const forgetBrowser = (): Promise<boolean> => {
    guard(stop)();
    return deleteKey();
  };

  guard(watchSecrets)();
  guard(fillProofs)(proof);
  shared.addTouch = guard((...press) => session?.addTouch(...press));
  return { start: guard(start), stop: guard(stop), flush, proof, forgetBrowser };
}

/**
 * Carries on the session that an earlier page of this tab started, unless this page names another
 * token, as it does after a logout or for another user. The page can narrow what is collected, but
 * only start can widen it.
 */
export function resume(collector: Collector, token?: string, collect?: string): void {
  const saved = load();
  const allowed = collect === undefined ? saved?.kinds : parseKinds(collect);
  if (saved && allowed && (token ?? saved.token) === saved.token) {
    const kinds = saved.kinds.filter((kind) => allowed.includes(kind));
    collector.start({ ...saved, collect: kinds.join(" ") });
  } else {
    collector.stop();
  }
}
