"""What a real service is hard to make do. The example is tested against one, in internal/e2e."""

import base64
import hmac
import threading
import time
import unittest
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from unittest.mock import patch

from tactus import Client, Guard, TactusError, Visit, WebhookError, Webhooks

Answer = tuple[int, str, dict[str, str]] | None  # None drops the connection.

ALLOW = (200, '{"action": "allow", "reasons": []}', dict[str, str]())
OVERLOADED = (503, '{"type": "urn:tactus:overloaded"}', {"Retry-After": "1"})
STORE_DOWN = (503, '{"detail": "the store is down"}', {"Retry-After": "1"})


def new_visit() -> Visit:
    return Visit(account="a", session={"id": "s", "token": "t"}, unconfirmed=False)


class CallTest(unittest.TestCase):
    def serve(self, *in_turn: Answer) -> None:
        """Start a service that gives some answers in turn, and then allows."""
        answers, requests = iter(in_turn), list[str]()

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                requests.append(f"{self.command} {self.path} {sent}".strip())
                if answer := next(answers, ALLOW):
                    status, body, headers = answer
                    self.send_response_only(status)
                    for header in headers.items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(body.encode())

            do_POST = do_DELETE = do_GET

        server = self.enterContext(HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        self.addCleanup(server.shutdown)
        self.requests, self.errors = requests, list[TactusError]()
        self.client = Client(f"http://127.0.0.1:{server.server_port}/", "key")
        self.guard = Guard(self.client, self.errors.append)

    def test_a_missing_proof_is_sent_as_null(self) -> None:
        self.serve()
        missing: list[dict[str, Any]] = [{}, {"proof": None}, {"proof": ""}, {"proof": ["a"]}]
        for request in missing:
            self.client.check("s", **request)
            self.client.confirm("s", **request)
        self.assertEqual([r.split(" ", 2)[2] for r in self.requests], ['{"proof": null}'] * 8)

    def test_a_check_that_fails_is_a_challenge_and_is_not_repeated(self) -> None:
        failures: list[Answer] = [
            STORE_DOWN,
            None,
            (401, "{}", {}),
            (502, "<html>", {}),
            (200, "<html>", {}),
            (200, "null", {}),
            (204, "", {}),
            (307, "", {"Location": "/elsewhere"}),
            (503, OVERLOADED[1], {"Retry-After": "60"}),
        ]
        for failure in failures:
            with self.subTest(failure):
                self.serve(failure)
                visit = new_visit()
                self.assertEqual(self.guard.check(visit, proof="p"), "challenge")
                self.assertEqual((visit, len(self.requests), len(self.errors)), (new_visit(), 1, 1))

    def test_a_service_that_hangs_gives_a_challenge(self) -> None:
        with (
            HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as idle,
            self.assertLogs("tactus"),
        ):
            guard = Guard(Client(f"http://127.0.0.1:{idle.server_port}", "key", timeout=0.05))
            self.assertEqual(guard.check(new_visit(), proof="p"), "challenge")

    def test_a_read_and_a_call_that_was_not_begun_are_repeated(self) -> None:
        self.serve(OVERLOADED, ALLOW, STORE_DOWN)
        with patch("time.sleep") as sleep:
            self.assertEqual(self.guard.check(new_visit(), proof="p"), "allow")
            self.client.history(type=["check", "end"])
        self.assertEqual([int(call.args[0]) for call in sleep.call_args_list], [1, 1])
        check, read = (
            'POST /v1/sessions/s/checks {"proof": "p"}',
            "GET /v1/history?type=check%2Cend",
        )
        self.assertEqual(self.requests, [check, check, read, read])

    def test_a_session_that_replaces_another_is_not_checked_until_it_is_confirmed(self) -> None:
        self.serve(
            (404, "{}", {}),
            (201, '{"id": "new", "token": "t"}', {}),
            (200, '{"action": "challenge", "reasons": ["bad_proof"]}', {}),
        )
        visit = new_visit()
        self.assertEqual(self.guard.check(visit, proof="p"), "challenge")
        self.assertFalse(self.guard.confirm(visit, "used"))
        self.assertEqual(self.guard.check(visit, proof="p"), "challenge")
        self.assertTrue(self.guard.confirm(visit, "p"))
        self.assertEqual(self.guard.check(visit, proof="p"), "allow")
        self.assertEqual(self.requests[4:], ['POST /v1/sessions/new/checks {"proof": "p"}'])

    def test_a_session_is_ended_only_after_its_reject_has_arrived(self) -> None:
        self.serve(STORE_DOWN, ALLOW, (204, "", {}))
        visit = new_visit()
        self.assertFalse(self.guard.reject(visit))
        self.assertEqual(self.guard.check(visit, proof="p"), "challenge")
        self.assertTrue(self.guard.reject(visit))
        reject = "POST /v1/sessions/s/reject"
        self.assertEqual(self.requests, [reject, reject, "DELETE /v1/sessions/s"])

    def test_a_name_stays_one_segment_of_the_path(self) -> None:
        self.serve((204, "", {}))
        self.client.erase("../é?")
        self.assertEqual(self.requests, ["DELETE /v1/accounts/%2E%2E%2F%C3%A9%3F"])

    def test_bad_settings_are_refused_at_once_and_not_quoted(self) -> None:
        unquoted = "^(?!.*hidden)"
        self.assertRaisesRegex(ValueError, unquoted, Client, "127.0.0.1:8080", "key")
        self.assertRaisesRegex(ValueError, unquoted, Client, "http://127.0.0.1", "hidden\nkey")
        for secrets in ["", " ", "whsec_", "whsec_hidden"]:
            self.assertRaisesRegex(ValueError, unquoted, Webhooks, secrets)


class WebhookTest(unittest.TestCase):
    body = '{"type": "é"}'.encode()

    def signed(self, letters: str, age: int = 0) -> dict[str, str]:
        sent = int(time.time()) - age
        message = b"id.%d.%s" % (sent, self.body)
        digests = [hmac.digest(letter.encode() * 32, message, "sha256") for letter in letters]
        return {
            "Webhook-Id": "id",
            "Webhook-Timestamp": str(sent),
            "Webhook-Signature": " ".join(f"v1,{base64.b64encode(d).decode()}" for d in digests),
        }

    def test_a_webhook_needs_a_recent_signature_by_a_listed_secret(self) -> None:
        a, b = (base64.b64encode(letter * 32).decode() for letter in (b"a", b"b"))
        webhooks = Webhooks(f"whsec_{a}, {b}")
        for headers in [self.signed("a"), self.signed("cb")]:
            self.assertEqual(webhooks.verify(self.body, headers)["type"], "é")
        for headers in [
            {},
            self.signed(""),
            self.signed("c"),
            self.signed("a", 600),
            self.signed("a", -600),
            *(self.signed("a") | {name: "é"} for name in self.signed("a")),
        ]:
            self.assertRaises(WebhookError, webhooks.verify, self.body, headers)
        self.assertRaises(WebhookError, webhooks.verify, self.body + b" ", self.signed("a"))
