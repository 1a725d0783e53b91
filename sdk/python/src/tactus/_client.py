import json
import random
import re
import ssl
import time
from collections.abc import Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any, Unpack, cast
from urllib.parse import quote, urlencode, urlsplit

from .types import (
    CheckRequest,
    ConfirmRequest,
    HistoryPage,
    HistoryQuery,
    NewSession,
    SessionRequest,
    SessionState,
)


class TactusError(Exception):
    """A call that the service refused, or that got no usable answer."""

    status: int | None = None
    """The HTTP status of a refusal. 404 means that the session is over, or the account unknown."""
    type: str | None = None
    """The problem's type, if it has one."""
    retry_after: int | None = None
    """In how many seconds the call may succeed."""


class Client:
    """The HTTP API. A call that fails raises `TactusError`. Threads may share a client.

    `timeout` bounds each wait for the network, and `patience` the time that a call may spend
    waiting to try again, as a busy service asks. Both are in seconds.
    """

    def __init__(self, url: str, api_key: str, *, timeout: float = 10, patience: float = 5) -> None:
        if not re.fullmatch(r"https?://[^@?#]+", url):
            raise ValueError("Tactus's url must look like http://127.0.0.1:8080")
        # Checked here because http.client would quote a bad header in its error.
        if not re.fullmatch(r"[ -~]+", api_key):
            raise ValueError("Tactus's api_key is empty, or is not one line of ASCII")
        self._url = urlsplit(url.rstrip("/"))
        self._tls = ssl.create_default_context() if self._url.scheme == "https" else None
        self._headers = {"Authorization": f"Bearer {api_key}", "Content-Type": "application/json"}
        self._timeout = timeout
        self._patience = patience

    def start(self, **request: Unpack[SessionRequest]) -> NewSession:
        """Start a session. Keep its `id` on the server, and give its `token` to the page."""
        return cast(NewSession, self.call("POST", "/v1/sessions", _with_proof(request)))

    def check(self, session_id: str, **request: Unpack[CheckRequest]) -> SessionState:
        """Say what to do with one request. It uses up the proof, even if the answer is lost."""
        return self._post(session_id, "checks", _with_proof(request))

    def confirm(self, session_id: str, **request: Unpack[ConfirmRequest]) -> SessionState:
        """Report a passed second factor. With the reason `bad_proof`, nobody was confirmed."""
        return self._post(session_id, "confirm", _with_proof(request))

    def reject(self, session_id: str) -> SessionState:
        """Report a second factor that has failed for good."""
        return self._post(session_id, "reject")

    def end(self, session_id: str) -> None:
        """End a session, at sign-out or when consent is withdrawn."""
        self.call("DELETE", f"/v1/sessions/{_segment(session_id)}")

    def erase(self, account: str) -> None:
        """Erase an account and its sessions."""
        self.call("DELETE", f"/v1/accounts/{_segment(account)}")

    def history(self, **query: Unpack[HistoryQuery]) -> HistoryPage:
        """Return a page of what has happened in sessions."""
        parameters = {
            name: ",".join(value) if isinstance(value, list) else value
            for name, value in query.items()
        }
        return cast(HistoryPage, self.call("GET", f"/v1/history?{urlencode(parameters)}"))

    def call(self, method: str, path: str, body: Mapping[str, object] | None = None) -> Any:
        """Make any call of the API. It repeats only a read, or a call that was not begun."""
        data = None if body is None else json.dumps(body).encode()
        patience = self._patience
        while True:
            try:
                return self._attempt(method, path, data)
            except TactusError as error:
                is_read = method == "GET" and error.status == 503
                if not error.retry_after or not (is_read or error.type == "urn:tactus:overloaded"):
                    raise
                # The jitter keeps clients that were refused together from retrying together.
                wait = error.retry_after * random.uniform(1, 1.5)
                patience -= wait
                if patience < 0:
                    raise
                time.sleep(wait)

    def _post(
        self, session_id: str, call: str, body: Mapping[str, object] | None = None
    ) -> SessionState:
        path = f"/v1/sessions/{_segment(session_id)}/{call}"
        return cast(SessionState, self.call("POST", path, body))

    def _connect(self) -> HTTPConnection:
        # Unlike urllib, these follow no redirect, which would take the key elsewhere.
        if self._tls:
            return HTTPSConnection(self._url.netloc, timeout=self._timeout, context=self._tls)
        return HTTPConnection(self._url.netloc, timeout=self._timeout)

    def _attempt(self, method: str, path: str, data: bytes | None) -> dict[str, Any] | None:
        try:
            with closing(self._connect()) as connection:
                connection.request(method, self._url.path + path, data, self._headers)
                with connection.getresponse() as response:
                    answer = _parse_object(response.read())
        except (OSError, HTTPException) as cause:
            raise TactusError(f"no answer from {self._url.geturl()}: {cause}") from cause
        if response.status // 100 == 2:
            if answer is None and (method, response.status) != ("DELETE", 204):
                raise TactusError(f"the answer from {self._url.geturl()} is not a JSON object")
            return answer
        problem = answer or {}
        error = TactusError(f"{response.status}: {problem.get('detail', response.reason)}")
        error.status, error.type = response.status, problem.get("type")
        if (seconds := response.getheader("Retry-After", "")).isdecimal():
            error.retry_after = int(seconds)
        raise error


def _with_proof(request: Mapping[str, object]) -> dict[str, object]:
    """Never leave the proof out, or the service would judge without asking for one."""
    proof = request.get("proof")
    return {**request, "proof": proof if isinstance(proof, str) and proof else None}


def _segment(name: str) -> str:
    """Also escape dots, or the names . and .. would be read as directories."""
    return quote(name, safe="").replace(".", "%2E")


def _parse_object(text: bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except ValueError:
        return None  # A proxy's answer may be anything.
    return value if isinstance(value, dict) else None
