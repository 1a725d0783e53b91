import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypedDict, Unpack

from ._client import Client, TactusError
from .types import Action, CheckRequest, NewSession, SessionRequest


class Visit(TypedDict):
    """Tactus's side of one sign-in. It is plain JSON, which a `Guard` changes in place.

    Keep it in the site's session on the server, not in a cookie, and save it after each call.
    Give only the session's token to the page.
    """

    account: str
    session: NewSession | None
    """None if the session is over, or could not be started."""
    unconfirmed: bool
    """The session is not checked until it is confirmed."""


def _log(error: TactusError) -> None:
    logging.getLogger("tactus").error("calling Tactus: %s", error)


class Guard:
    """Follows a visit from sign-in to sign-out.

    A call to Tactus that fails goes to `on_error` and is not raised, so users can still sign in,
    and are challenged.
    """

    def __init__(self, client: Client, on_error: Callable[[TactusError], None] = _log) -> None:
        self._client = client
        self._on_error = on_error

    def start(self, **request: Unpack[SessionRequest]) -> Visit:
        """Call it at sign-in, with the sign-in page's proof, if the user has consented."""
        visit = Visit(account=request["account"], session=None, unconfirmed=False)
        with self._trying(visit):
            visit["session"] = self._client.start(**request)
        return visit

    def check(self, visit: Visit | None, **request: Unpack[CheckRequest]) -> Action:
        """Return Tactus's action for one request, or `challenge` if there is none.

        If the session is over it starts another, whose token the challenge page needs for its
        proof.
        """
        if visit is None:
            return "challenge"
        if visit["session"] and not visit["unconfirmed"]:
            with self._trying(visit):
                state = self._client.check(visit["session"]["id"], **request)
                if state.get("action") in ("allow", "deny"):
                    return state["action"]
        if not visit["session"]:
            # Otherwise a stranger could be rid of a mismatch by waiting for a new session.
            visit["unconfirmed"] = True
            started = self.start(account=visit["account"], context=request.get("context", {}))
            visit["session"] = started["session"]
        return "challenge"

    def confirm(self, visit: Visit | None, proof: str | None) -> bool:
        """Report a passed second factor, with a proof made as it was submitted.

        Return whether Tactus took it. Carry out the request either way: the factor decides.
        """
        if visit and visit["session"]:
            with self._trying(visit):
                state = self._client.confirm(visit["session"]["id"], proof=proof)
                if "reasons" in state and "bad_proof" not in state["reasons"]:
                    visit["unconfirmed"] = False
                    return True
        return False

    def reject(self, visit: Visit | None) -> bool:
        """Report a second factor that has failed for good, and end the session.

        Sign the visitor out, and call it again until it returns true.
        """
        if not visit or not visit["session"]:
            return True
        visit["unconfirmed"] = True
        with self._trying(visit):
            # Ending makes what was learnt permanent, so it must wait for the reject.
            self._client.reject(visit["session"]["id"])
            self.end(visit)
        return not visit["session"]

    def end(self, visit: Visit | None) -> bool:
        """End the session, at sign-out or when consent is withdrawn.

        Call it again until it returns true.
        """
        if not visit or not visit["session"]:
            return True
        with self._trying(visit):
            self._client.end(visit["session"]["id"])
            visit["session"] = None
        return not visit["session"]

    @contextmanager
    def _trying(self, visit: Visit) -> Iterator[None]:
        """Leave the block at a call that fails, and forget a session that is over."""
        try:
            yield
        except TactusError as error:
            if error.status == 404 and visit["session"]:
                visit["session"] = None
            else:
                self._on_error(error)
