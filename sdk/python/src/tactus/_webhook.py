import base64
import hmac
import json
import re
import time
from collections.abc import Iterable
from typing import Protocol, cast

from .types import Event

_TOLERANCE_SECONDS = 5 * 60
_SHORTEST_KEY = 24


class WebhookError(Exception):
    """A request that did not come from Tactus just now. Answer it with 400."""


class _Headers(Protocol):
    def items(self) -> Iterable[tuple[str, str]]: ...


class Webhooks:
    """Verifies the requests that Tactus signs as Standard Webhooks."""

    def __init__(self, secrets: str) -> None:
        """Take the value of `TACTUS_WEBHOOK_SECRET`: secrets separated by spaces or commas."""
        try:
            self._keys = [
                base64.b64decode(secret.removeprefix("whsec_"), validate=True)
                for secret in secrets.replace(",", " ").split()
            ]
        except ValueError:
            self._keys = []
        if min(map(len, self._keys), default=0) < _SHORTEST_KEY:
            raise ValueError(
                f"each webhook secret must be at least {_SHORTEST_KEY} bytes in base64"
            )

    def verify(self, body: bytes, headers: _Headers) -> Event:
        """Return the event, or raise `WebhookError`. The body must be as it arrived, unparsed.

        An event can come twice, so drop repeats by the header `webhook-id`.
        """
        given = {name.lower(): value.encode(errors="replace") for name, value in headers.items()}
        timestamp = given.get("webhook-timestamp", b"")
        is_number = re.fullmatch(rb"\d{1,12}", timestamp)
        if not is_number or abs(time.time() - int(timestamp)) > _TOLERANCE_SECONDS:
            raise WebhookError("the timestamp is missing, or over five minutes from now")
        message = b".".join([given.get("webhook-id", b""), timestamp, body])
        signatures = given.get("webhook-signature", b"").split()
        for key in self._keys:
            right = b"v1," + base64.b64encode(hmac.digest(key, message, "sha256"))
            if any(hmac.compare_digest(signature, right) for signature in signatures):
                return cast(Event, json.loads(body))
        raise WebhookError("no signature fits a secret")
