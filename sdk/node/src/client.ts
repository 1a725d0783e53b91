import { setTimeout as sleep } from "node:timers/promises";
import type {
  CheckRequest,
  ConfirmRequest,
  ErrorModel,
  HistoryPage,
  HistoryQuery,
  NewSession,
  SessionRequest,
  SessionState,
} from "./types.js";

export interface ClientOptions {
  /** The service's address, such as `http://127.0.0.1:8080`. */
  url: string;
  apiKey: string;
  /** How long each attempt may take. 10 seconds by default. */
  timeoutMs?: number;
  /** How long a call may spend waiting to try again, as a busy service asks. 5 seconds by default. */
  patienceMs?: number;
}

/** A call that the service refused, or that got no usable answer. */
export class TactusError extends Error {
  override name = "TactusError";
  /** The HTTP status of a refusal. 404 means that the session is over, or the account unknown. */
  readonly status?: number;
  /** The problem's type, if it has one. */
  readonly type?: string;
  /** In how many seconds the call may succeed. */
  readonly retryAfter?: number;

  constructor(
    message: string,
    more: ErrorOptions & Pick<TactusError, "status" | "type" | "retryAfter"> = {},
  ) {
    super(message, more);
    this.status = more.status;
    this.type = more.type;
    this.retryAfter = more.retryAfter;
  }
}

/** The HTTP API. A call that fails rejects with a {@link TactusError}. */
export class Client {
  readonly #url: string;
  readonly #headers: Record<string, string>;
  readonly #timeoutMs: number;
  readonly #patienceMs: number;

  constructor({ url, apiKey, timeoutMs = 10_000, patienceMs = 5_000 }: ClientOptions) {
    if (!/^https?:\/\/[^@?#]+$/.test(url) || !URL.canParse(url)) {
      throw new TypeError("Tactus's url must look like http://127.0.0.1:8080");
    }
    // Checked here because fetch would quote a bad header in its error.
    if (!/^[ -~]+$/.test(apiKey ?? "")) {
      throw new TypeError("Tactus's apiKey is empty, or is not one line of ASCII");
    }
    this.#url = url.replace(/\/+$/, "");
    this.#headers = { authorization: `Bearer ${apiKey}`, "content-type": "application/json" };
    this.#timeoutMs = timeoutMs;
    this.#patienceMs = patienceMs;
  }

  /** Starts a session. Keep its `id` on the server, and give its `token` to the page. */
  async start(request: SessionRequest): Promise<NewSession> {
    return this.call("POST", "/v1/sessions", withProof(request));
  }

  /** Says what to do with one request. It uses up the proof, even if the answer is lost. */
  async check(id: string, request: CheckRequest): Promise<SessionState> {
    return this.call("POST", `/v1/sessions/${segment(id)}/checks`, withProof(request));
  }

  /** Reports a passed second factor. With the reason `bad_proof`, nobody was confirmed. */
  async confirm(id: string, request: ConfirmRequest): Promise<SessionState> {
    return this.call("POST", `/v1/sessions/${segment(id)}/confirm`, withProof(request));
  }

  /** Reports a second factor that has failed for good. */
  async reject(id: string): Promise<SessionState> {
    return this.call("POST", `/v1/sessions/${segment(id)}/reject`);
  }

  /** Ends a session, at sign-out or when consent is withdrawn. */
  async end(id: string): Promise<void> {
    return this.call("DELETE", `/v1/sessions/${segment(id)}`);
  }

  /** Erases an account and its sessions. */
  async erase(account: string): Promise<void> {
    return this.call("DELETE", `/v1/accounts/${segment(account)}`);
  }

  /** Gives a page of what has happened in sessions. */
  async history(query: HistoryQuery = {}): Promise<HistoryPage> {
    const parameters = new URLSearchParams();
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) parameters.set(name, String(value));
    }
    return this.call("GET", `/v1/history?${parameters}`);
  }

  /** Makes any call of the API. It repeats only a read, or a call that the service did not begin. */
  async call<Answer = unknown>(method: string, path: string, body?: object): Promise<Answer> {
    for (let patience = this.#patienceMs; ; ) {
      try {
        return (await this.#attempt(method, path, JSON.stringify(body))) as Answer;
      } catch (error) {
        if (!(error instanceof TactusError) || !error.retryAfter) throw error;
        const safe =
          error.type === "urn:tactus:overloaded" || (method === "GET" && error.status === 503);
        // The jitter keeps clients that were refused together from retrying together.
        const wait = error.retryAfter * (1000 + 500 * Math.random());
        patience -= wait;
        if (!safe || patience < 0) throw error;
        await sleep(wait);
      }
    }
  }

  async #attempt(method: string, path: string, body?: string): Promise<unknown> {
    const signal = AbortSignal.timeout(this.#timeoutMs);
    const init: RequestInit = { method, body, signal, headers: this.#headers, redirect: "manual" };
    const unreachable = (cause: Error): never => {
      throw new TactusError(`no answer from ${this.#url}: ${cause.cause ?? cause}`, { cause });
    };
    const response = await fetch(this.#url + path, init).catch(unreachable);
    const answer = parseObject(await response.text().catch(unreachable));
    const { ok, status, statusText, headers } = response;
    if (ok && (answer || (method === "DELETE" && status === 204))) return answer;
    if (ok) throw new TactusError(`the answer from ${this.#url} is not a JSON object`);
    const { detail = statusText, type }: Partial<ErrorModel> = answer ?? {};
    const seconds = Number(headers.get("retry-after"));
    const retryAfter = seconds > 0 ? seconds : undefined;
    throw new TactusError(`${status}: ${detail}`, { status, type, retryAfter });
  }
}

/** JSON would drop an undefined proof, and the service would then judge without asking for one. */
function withProof<Request extends ConfirmRequest>(request: Request): Request {
  return { ...request, proof: (typeof request.proof === "string" && request.proof) || null };
}

function segment(name: string): string {
  // fetch reads these as directories even when they are escaped.
  if (/^\.{0,2}$/.test(name)) throw new TypeError(`"${name}" cannot be sent in a path`);
  return encodeURIComponent(name);
}

function parseObject(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return value instanceof Object ? value : undefined;
  } catch {
    return undefined; // A proxy's answer may be anything.
  }
}
