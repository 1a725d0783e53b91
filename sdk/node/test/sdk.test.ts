// What a real service is hard to make do. The examples are tested against one, in internal/e2e.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { type TestContext, test } from "node:test";
import { Client, type ClientOptions, Guard, type Visit, WebhookError, Webhooks } from "tactus-node";

type Answer = [status: number, body: string, headers?: Record<string, string>] | "drop" | "hang";

const allow: Answer = [200, `{"action": "allow", "reasons": []}`];
const overloaded: Answer = [503, `{"type": "urn:tactus:overloaded"}`, { "retry-after": "1" }];
const storeDown: Answer = [503, `{"detail": "the store is down"}`, { "retry-after": "1" }];

const newVisit = (): Visit => ({ account: "a", session: { id: "s", token: "t" } });

/** Starts a service that gives some answers in turn, and then allows. */
async function serve(t: TestContext, answers: Answer[], options: Partial<ClientOptions> = {}) {
  const requests: string[] = [];
  const server = createServer(async (request, response) => {
    requests.push(`${request.method} ${request.url} ${await text(request)}`.trim());
    const answer = answers.shift() ?? allow;
    if (answer === "drop") response.destroy();
    else if (answer !== "hang") response.writeHead(answer[0], answer[2]).end(answer[1]);
  }).listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const client = new Client({ url, apiKey: "key", ...options });
  const errors: Error[] = [];
  return { client, guard: new Guard(client, (error) => errors.push(error)), requests, errors };
}

test("a missing proof is sent as null", async (t) => {
  const { client, requests } = await serve(t, []);
  for (const proof of [undefined, null, "", ["a", "b"] as never]) {
    await client.check("s", { proof });
    await client.confirm("s", { proof });
  }
  const bodies = requests.map((request) => request.split(" ")[2]);
  assert.deepEqual(bodies, Array(8).fill(`{"proof":null}`));
});

test("a check that fails is a challenge, and is not repeated", async (t) => {
  const failures: Answer[] = [
    storeDown,
    "drop",
    [401, "{}"],
    [502, "<html>"],
    [200, "<html>"],
    [200, "null"],
    [204, ""],
    [307, "", { location: "/elsewhere" }],
    [503, overloaded[1], { "retry-after": "60" }],
  ];
  for (const failure of failures) {
    const { guard, requests, errors } = await serve(t, [failure]);
    const visit = newVisit();
    assert.equal(await guard.check(visit, { proof: "p" }), "challenge");
    assert.deepEqual([visit, requests.length, errors.length], [newVisit(), 1, 1]);
  }
});

test("a service that hangs gives a challenge", async (t) => {
  const { guard } = await serve(t, ["hang"], { timeoutMs: 50 });
  assert.equal(await guard.check(newVisit(), { proof: "p" }), "challenge");
});

test("a read, and a call that was not begun, are repeated", async (t) => {
  const [busy, down] = [await serve(t, [overloaded]), await serve(t, [storeDown])];
  const [action] = await Promise.all([
    busy.guard.check(newVisit(), { proof: "p" }),
    down.client.history({ type: ["check", "end"], cursor: undefined }),
  ]);
  assert.equal(action, "allow");
  assert.deepEqual(busy.requests, Array(2).fill(`POST /v1/sessions/s/checks {"proof":"p"}`));
  assert.deepEqual(down.requests, Array(2).fill("GET /v1/history?type=check%2Cend"));
});

test("a session that replaces another is not checked until it is confirmed", async (t) => {
  const { guard, requests } = await serve(t, [
    [404, "{}"],
    [201, `{"id": "new", "token": "t"}`],
    [200, `{"action": "challenge", "reasons": ["bad_proof"]}`],
  ]);
  const visit = newVisit();
  assert.equal(await guard.check(visit, { proof: "p" }), "challenge");
  assert.equal(await guard.confirm(visit, "used"), false);
  assert.equal(await guard.check(visit, { proof: "p" }), "challenge");
  assert.equal(await guard.confirm(visit, "p"), true);
  assert.equal(await guard.check(visit, { proof: "p" }), "allow");
  assert.match(requests.slice(4).join(), /^POST \/v1\/sessions\/new\/checks/);
});

test("a session is ended only after its reject has arrived", async (t) => {
  const { guard, requests } = await serve(t, [storeDown, allow, [204, ""]]);
  const visit = newVisit();
  assert.equal(await guard.reject(visit), false);
  assert.equal(await guard.check(visit, { proof: "p" }), "challenge");
  assert.equal(await guard.reject(visit), true);
  const reject = "POST /v1/sessions/s/reject";
  assert.deepEqual(requests, [reject, reject, "DELETE /v1/sessions/s"]);
});

test("a name stays one segment of the path", async (t) => {
  const { client, requests } = await serve(t, [[204, ""]]);
  await client.erase("a/b?é");
  await assert.rejects(client.erase(".."), TypeError);
  assert.deepEqual(requests, ["DELETE /v1/accounts/a%2Fb%3F%C3%A9"]);
});

test("bad settings are refused at once, and not quoted", () => {
  const unquoted = (error: Error) => error instanceof TypeError && !/hidden/.test(error.message);
  assert.throws(() => new Client({ url: "127.0.0.1:8080", apiKey: "key" }), unquoted);
  assert.throws(() => new Client({ url: "http://127.0.0.1", apiKey: "hidden\nkey" }), unquoted);
  for (const secrets of ["", " ", "whsec_", "whsec_hidden"]) {
    assert.throws(() => new Webhooks(secrets), unquoted);
  }
});

test("a webhook needs a recent signature by a listed secret", () => {
  const key = (letter: string) => Buffer.alloc(32, letter);
  const webhooks = new Webhooks(
    `whsec_${key("a").toString("base64")}, ${key("b").toString("base64")}`,
  );
  const body = `{"type": "é"}`;
  const signed = (letters: string, age = 0) => {
    const time = Math.round(Date.now() / 1000) - age;
    const sign = (letter: string) =>
      `v1,${createHmac("sha256", key(letter)).update(`id.${time}.${body}`).digest("base64")}`;
    return {
      "webhook-id": "id",
      "webhook-timestamp": `${time}`,
      "webhook-signature": [...letters].map(sign).join(" "),
    };
  };
  for (const headers of [signed("a"), signed("cb"), new Headers(signed("b"))]) {
    assert.equal(webhooks.verify(Buffer.from(body), headers).type, "é");
  }
  const otherId = { ...signed("a"), "webhook-id": "other" };
  for (const headers of [
    {},
    signed(""),
    signed("c"),
    signed("a", 600),
    signed("a", -600),
    otherId,
  ]) {
    assert.throws(() => webhooks.verify(body, headers), WebhookError);
  }
  assert.throws(() => webhooks.verify(`${body} `, signed("a")), WebhookError);
  assert.throws(() => webhooks.verify(JSON.parse(body), signed("a")), /already parsed/);
});
