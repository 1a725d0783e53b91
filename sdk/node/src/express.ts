import type { Request, RequestHandler, Response } from "express";
import type { Guard, Visit } from "./guard.js";
import type { CheckRequest } from "./types.js";

export interface MiddlewareOptions {
  /** Finds the request's visit. Without one, as without consent, the request is challenged. */
  visit(request: Request): Visit | undefined;
  /** Answers by asking for a second factor. */
  challenge(request: Request, response: Response): unknown;
  /** Answers a request that is denied. By default it gets a bare 403. */
  deny?(request: Request, response: Response): unknown;
  /** A few short strings for the history, such as the visitor's address. */
  context?(request: Request): CheckRequest["context"];
}

/** Gives the header `X-Tactus-Proof`, or else the field `proof` of the parsed body. */
export function proofOf(request: Request): string | null {
  const proof: unknown = request.headers["x-tactus-proof"] || request.body?.proof;
  return (typeof proof === "string" && proof) || null;
}

/**
 * Returns a function that makes middleware for a level. The middleware passes a request on only if
 * Tactus allows it. Put it after the site's own sign-in check and its body parser.
 */
export function middleware(
  guard: Guard,
  options: MiddlewareOptions,
): (check?: Omit<CheckRequest, "proof">) => RequestHandler {
  const { visit, challenge, context, deny = (_, response) => response.sendStatus(403) } = options;
  return (check) => async (request, response, next) => {
    try {
      const action = await guard.check(visit(request), {
        ...check,
        context: { ...context?.(request), ...check?.context },
        proof: proofOf(request),
      });
      if (action === "allow") next();
      else await (action === "deny" ? deny : challenge)(request, response);
    } catch (error) {
      // Express reads a falsy value, or "route", as success.
      next(error instanceof Error ? error : new Error(String(error)));
    }
  };
}
