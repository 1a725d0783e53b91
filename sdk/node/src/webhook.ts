import { createHmac, timingSafeEqual } from "node:crypto";
import type { Event } from "./types.js";

const toleranceSeconds = 5 * 60;
const shortestKey = 24;

/** A request that did not come from Tactus just now. Answer it with 400. */
export class WebhookError extends Error {
  override name = "WebhookError";
}

/** Verifies the requests that Tactus signs as Standard Webhooks. */
export class Webhooks {
  readonly #keys: Buffer[];

  /** Takes the value of `TACTUS_WEBHOOK_SECRET`: secrets separated by spaces or commas. */
  constructor(secrets: string) {
    const listed = secrets.match(/[^\s,]+/g) ?? [];
    this.#keys = listed.map((secret) => Buffer.from(secret.replace(/^whsec_/, ""), "base64"));
    if (!this.#keys.length || this.#keys.some((key) => key.length < shortestKey)) {
      throw new TypeError(`each webhook secret must be at least ${shortestKey} bytes in base64`);
    }
  }

  /**
   * Gives the event, or throws a {@link WebhookError}. The body must be as it arrived, unparsed. An
   * event can come twice, so drop repeats by the header `webhook-id`.
   */
  verify(
    body: Uint8Array | string,
    headers: Headers | Record<string, string | string[] | undefined>,
  ): Event {
    if (typeof body !== "string" && !(body instanceof Uint8Array)) {
      throw new WebhookError("the body is missing or already parsed; read it with express.raw");
    }
    const header = (name: string): string =>
      String((isHeaders(headers) ? headers.get(name) : headers[name]) ?? "");
    const timestamp = header("webhook-timestamp");
    if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= toleranceSeconds)) {
      throw new WebhookError("the timestamp is missing, or over five minutes from now");
    }
    const signatures = header("webhook-signature").split(" ");
    const signed = this.#keys.some((key) => {
      const hmac = createHmac("sha256", key).update(`${header("webhook-id")}.${timestamp}.`);
      const right = `v1,${hmac.update(body).digest("base64")}`;
      return signatures.some((given) => equal(Buffer.from(given), Buffer.from(right)));
    });
    if (!signed) throw new WebhookError("no signature fits a secret");
    return JSON.parse(Buffer.from(body).toString());
  }
}

function isHeaders(headers: object): headers is Headers {
  return "get" in headers && typeof headers.get === "function";
}

function equal(a: Buffer, b: Buffer): boolean {
  return a.length === b.length && timingSafeEqual(a, b);
}
