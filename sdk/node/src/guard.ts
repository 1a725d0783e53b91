import { type Client, TactusError } from "./client.js";
import type { Action, CheckRequest, NewSession, SessionRequest } from "./types.js";

/**
 * Tactus's side of one sign-in. It is plain JSON, which a {@link Guard} changes in place. Keep it in
 * the site's session on the server, not in a cookie, and give only `session.token` to the page.
 */
export interface Visit {
  account: string;
  /** Missing if the session is over, or could not be started. */
  session?: NewSession;
  /** The session is not checked until it is confirmed. */
  unconfirmed?: boolean;
}

/**
 * Follows a visit from sign-in to sign-out. A call to Tactus that fails goes to `onError` and is not
 * thrown, so users can still sign in, and are challenged.
 */
export class Guard {
  readonly #client: Client;
  readonly #onError: (error: TactusError) => void;

  constructor(
    client: Client,
    onError = (error: TactusError): void => console.error(`calling Tactus: ${error.message}`),
  ) {
    this.#client = client;
    this.#onError = onError;
  }

  /** Call it at sign-in, with the sign-in page's proof, if the user has consented. */
  async start(request: SessionRequest): Promise<Visit> {
    const visit: Visit = { account: request.account };
    visit.session = await this.#try(visit, this.#client.start(request));
    return visit;
  }

  /**
   * Gives Tactus's action for one request, or `challenge` if there is none. If the session is over
   * it starts another, whose token the challenge page needs for its proof.
   */
  async check(visit: Visit | undefined, request: CheckRequest): Promise<Action> {
    if (!visit) return "challenge";
    if (visit.session && !visit.unconfirmed) {
      const state = await this.#try(visit, this.#client.check(visit.session.id, request));
      if (state?.action === "allow" || state?.action === "deny") return state.action;
    }
    if (!visit.session) {
      // Otherwise a stranger could be rid of a mismatch by waiting for a new session.
      visit.unconfirmed = true;
      const { account } = visit;
      visit.session = (await this.start({ account, context: request.context })).session;
    }
    return "challenge";
  }

  /**
   * Reports a passed second factor, with a proof made as it was submitted, and tells whether Tactus
   * took it. Carry out the request either way: the factor decides.
   */
  async confirm(visit: Visit | undefined, proof: string | null | undefined): Promise<boolean> {
    if (!visit?.session) return false;
    const state = await this.#try(visit, this.#client.confirm(visit.session.id, { proof }));
    if (!state?.reasons || state.reasons.includes("bad_proof")) return false;
    visit.unconfirmed = false;
    return true;
  }

  /**
   * Reports a second factor that has failed for good, and ends the session. Sign the visitor out,
   * and call it again until it gives true.
   */
  async reject(visit: Visit | undefined): Promise<boolean> {
    if (!visit?.session) return true;
    visit.unconfirmed = true;
    // Ending makes what was learnt permanent, so it must wait for the reject.
    const state = await this.#try(visit, this.#client.reject(visit.session.id));
    return state ? this.end(visit) : !visit.session;
  }

  /** Ends the session, at sign-out or when consent is withdrawn. Call it again until it gives true. */
  async end(visit: Visit | undefined): Promise<boolean> {
    if (!visit?.session) return true;
    const ending = this.#client.end(visit.session.id).then(() => true);
    if (await this.#try(visit, ending)) visit.session = undefined;
    return !visit.session;
  }

  /** Gives nothing for a call that fails, and forgets a session that is over. */
  async #try<Answer>(visit: Visit, call: Promise<Answer>): Promise<Answer | undefined> {
    try {
      return await call;
    } catch (error) {
      if (!(error instanceof TactusError)) throw error;
      if (error.status === 404 && visit.session) visit.session = undefined;
      else this.#onError(error);
      return undefined;
    }
  }
}
