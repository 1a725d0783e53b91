// A shop's account page, where changing the delivery address is guarded by Tactus.

import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import express, { type Request, type RequestHandler, type Response } from "express";
import session from "express-session";
import { Client, Guard, type Visit, WebhookError, Webhooks } from "tactus-node";
import { middleware, proofOf } from "tactus-node/express";
import { render, type View } from "./pages.js";

declare module "express-session" {
  interface SessionData {
    consent: boolean;
    userId: string;
    tactus: Visit;
    code: { text: string; expires: number };
    wrongCodes: number;
  }
}

const { env } = process;
const tactusUrl = env.TACTUS_URL ?? "http://127.0.0.1:8080";
const guard = new Guard(new Client({ url: tactusUrl, apiKey: env.TACTUS_API_KEY ?? "" }));

// This stands for your table of users. Tactus knows a user by an ID that is never reused.
const user = { id: "user-1", name: "customer", password: random(8), address: "1 High Street" };

const app = express();

if (env.TACTUS_WEBHOOK_SECRET) {
  const webhooks = new Webhooks(env.TACTUS_WEBHOOK_SECRET);
  // The signature is of the raw body, so this comes before any other body parser.
  app.post("/webhook", express.raw({ type: "*/*" }), (req, res) => {
    try {
      const { type, data } = webhooks.verify(req.body, req.headers);
      console.log(`webhook: ${type} ${data.account} ${data.verdict}`);
      res.sendStatus(204);
    } catch (error) {
      if (!(error instanceof WebhookError)) throw error;
      res.sendStatus(400);
    }
  });
}

app.use(express.urlencoded());
app.use(
  session({
    secret: random(32),
    resave: false,
    saveUninitialized: false,
    cookie: { sameSite: "lax", secure: "auto", maxAge: 3_600_000 },
  }),
);
app.use((req, res, next) => {
  const fromElsewhere = (req.get("Sec-Fetch-Site") ?? "same-origin") !== "same-origin";
  if (req.method === "POST" && fromElsewhere) res.sendStatus(403);
  else next();
});

const signedIn: RequestHandler = (req, res, next) =>
  req.session.userId ? next() : res.redirect(303, "/account");

const protect = middleware(guard, {
  visit: (req) => req.session.tactus,
  context: (req) => ({ ip: req.ip ?? "" }),
  challenge: (req, res) => askForCode(req, res),
  deny: (req, res) => show(req, res.status(403), { message: "That is not allowed just now." }),
});

app.get("/", (_, res) => res.redirect("/account"));
app.get("/account", (req, res) => show(req, res));

app.post("/account/consent", (req, res) => {
  if (!req.session.userId) req.session.consent = field(req, "consent") === "yes";
  res.redirect(303, "/account");
});

app.post("/account/login", async (req, res) => {
  if (field(req, "username") !== user.name || !equal(field(req, "password"), user.password)) {
    return show(req, res.status(403), { message: "That name or password is wrong." });
  }
  const { consent, tactus: earlier } = req.session;
  retry(() => guard.end(earlier));
  await renewSession(req);
  req.session.consent = consent;
  req.session.userId = user.id;
  // The session is not trusted, since a password can be stolen.
  if (consent) req.session.tactus = await guard.start({ account: user.id, proof: proofOf(req) });
  res.redirect(303, "/account");
});

app.post("/account/address", signedIn, protect({ level: "high", label: "address" }), changeAddress);

// The challenge page sends the form again, with a code and a fresh proof. There is no check here,
// since that would use up the proof.
app.post("/account/address/confirm", signedIn, async (req, res) => {
  const { code, tactus: visit } = req.session;
  if (!code || code.expires < Date.now()) {
    return show(req, res.status(403), { message: "That code has expired or been used." });
  }
  if (equal(field(req, "code").trim(), code.text)) {
    req.session.code = req.session.wrongCodes = undefined;
    await guard.confirm(visit, proofOf(req));
    return changeAddress(req, res);
  }
  req.session.wrongCodes = (req.session.wrongCodes ?? 0) + 1;
  if (req.session.wrongCodes < 3) return askForCode(req, res, "That code is wrong.");
  retry(() => guard.reject(visit));
  await renewSession(req);
  show(req, res.status(403), { message: "Too many wrong codes. You are signed out." });
});

app.post("/account/logout", async (req, res) => {
  const visit = req.session.tactus;
  retry(() => guard.end(visit));
  await renewSession(req);
  res.redirect(303, "/account");
});

const port = Number(env.PORT ?? 3000);
app.listen(port, "127.0.0.1", (error) => {
  if (error) throw error;
  console.log(`http://127.0.0.1:${port} has the user ${user.name}, password: ${user.password}`);
});

function changeAddress(req: Request, res: Response): void {
  user.address = field(req, "address");
  res.redirect(303, "/account");
}

/** A real site would ask for a passkey, or for the code from an authenticator app. */
function askForCode(req: Request, res: Response, message?: string): void {
  if (!req.session.code || req.session.code.expires < Date.now()) {
    req.session.code = { text: random(5), expires: Date.now() + 300_000 };
    console.log(`one-time code: ${req.session.code.text}`);
  }
  show(req, res.status(403), { page: "challenge", address: field(req, "address"), message });
}

/** Answers a browser with a page, and the React example with JSON. */
function show(req: Request, res: Response, more: Partial<View> = {}): void {
  const { userId, consent = false, tactus } = req.session;
  const view: View = {
    page: userId ? "account" : "login",
    address: userId ? user.address : "",
    consent,
    tactusUrl,
    token: tactus?.session?.token ?? "",
    ...more,
  };
  res.set("Cache-Control", "no-store");
  res.format({ html: () => res.send(render(view)), json: () => res.json(view) });
}

/** A reject or an end must outlast an outage. A real site would use its durable job queue. */
function retry(call: () => Promise<boolean>): void {
  void call().then((done) => done || setTimeout(retry, 1000, call));
}

/** Replaces the site's own session with an empty one, under a new cookie. */
function renewSession(req: Request): Promise<void> {
  return new Promise((done, fail) => req.session.regenerate((err) => (err ? fail(err) : done())));
}

function field(req: Request, name: string): string {
  return String(req.body?.[name] ?? "");
}

function random(bytes: number): string {
  return randomBytes(bytes).toString("hex");
}

function equal(given: string, secret: string): boolean {
  const hash = (text: string) => createHash("sha256").update(text).digest();
  return timingSafeEqual(hash(given), hash(secret));
}
