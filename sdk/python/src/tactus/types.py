# Code generated from /openapi.json by "go generate ./sdk/...". DO NOT EDIT.

from typing import Literal, NotRequired, TypeAlias, TypedDict


class SessionRequest(TypedDict):
    account: str
    context: NotRequired[dict[str, str]]
    """Up to 16 strings of the site's own, such as an address, for the history. A name has up to 64 bytes, and a value 512."""
    proof: NotRequired[str | None]
    """From Tactus.proof() on the sign-in page. One that is no good gives no evidence."""
    trusted: NotRequired[bool]
    """Whether the visitor has just proved to be the owner, so that their typing is learnt."""


class NewSession(TypedDict):
    id: str
    token: str


Level: TypeAlias = Literal["low", "normal", "high"]


class CheckRequest(TypedDict):
    context: NotRequired[dict[str, str]]
    """Up to 16 strings of the site's own, such as an address, for the history. A name has up to 64 bytes, and a value 512."""
    fresh: NotRequired[float]
    """Allow only on evidence from the last so many seconds."""
    label: NotRequired[str]
    """The site's name for the request, such as transfer. The history keeps it."""
    level: NotRequired[Level]
    proof: NotRequired[str | None]
    """From Tactus.proof(). Null, empty, used or stale, it is challenged."""


class ConfirmRequest(TypedDict):
    proof: NotRequired[str | None]
    """From Tactus.proof(). Null, empty, used or stale, it is challenged."""


Action: TypeAlias = Literal["allow", "challenge", "deny"]


Verdict: TypeAlias = Literal["match", "uncertain", "mismatch", "insufficient", "learning"]


class Finding(TypedDict):
    score: float
    verdict: Verdict


class Evidence(TypedDict):
    count: int
    score: float


class EvidenceByChannel(TypedDict):
    entry: NotRequired[Evidence]
    pointer: NotRequired[Evidence]
    touch: NotRequired[Evidence]
    typing: NotRequired[Evidence]


Reason: TypeAlias = Literal["no_typing", "too_few_keystrokes", "timer_too_coarse", "thin_profile", "different_person", "different_device", "new_device", "new_input_mode", "weak_evidence", "too_short_to_match", "no_hold_times", "coarse_timer", "touch_keyboard", "replay", "automation", "too_many_attempts", "rejected", "relearning", "stale_evidence", "new_browser", "bad_proof", "forced"]


class SessionState(TypedDict):
    account: str
    action: Action
    browser: Literal["known", "new", "none"]
    challenged: bool
    device: Finding
    evidence: EvidenceByChannel
    expires_at: str
    id: str
    keystrokes: int
    last_evidence_at: str | None
    person: Finding
    reasons: list[Reason]
    recommended_action: Action
    score: float
    started_at: str
    trusted: bool
    verdict: Verdict


EventType: TypeAlias = Literal["start", "verdict", "check", "confirm", "reject", "end", "fraud", "paste"]


class HistoryQuery(TypedDict):
    account: NotRequired[str]
    action: NotRequired[list[Action] | None]
    """As recommended."""
    cursor: NotRequired[str]
    """The next of the page before, or an event's cursor."""
    limit: NotRequired[int]
    order: NotRequired[Literal["oldest", "newest"]]
    """Which come first."""
    session: NotRequired[str]
    """A session's ID."""
    since: NotRequired[str]
    """Only events from this time on."""
    type: NotRequired[list[EventType] | None]
    until: NotRequired[str]
    """Only events before this time."""
    verdict: NotRequired[list[Verdict] | None]


class HistoryEvent(TypedDict):
    account: str
    action: Action
    actor: NotRequired[str]
    browser: Literal["known", "new", "none"]
    cause: NotRequired[Literal["site", "admin", "expired", "displaced"]]
    characters: NotRequired[int]
    context: NotRequired[dict[str, str]]
    cursor: NotRequired[str]
    device: Finding
    evidence: EvidenceByChannel
    flagged: bool
    keystrokes: int
    label: NotRequired[str]
    last_evidence_at: str | None
    level: NotRequired[Level]
    person: Finding
    proof: NotRequired[Literal["good", "bad", "none"]]
    reasons: list[Reason]
    recommended_action: Action
    score: float
    session: NotRequired[str]
    support: NotRequired[float]
    time: str
    trusted: bool
    type: EventType
    verdict: Verdict
    visitor: int
    vouched: bool


class HistoryPage(TypedDict):
    events: list[HistoryEvent]
    more: bool
    next: str


class Change(TypedDict):
    account: str
    action: Action
    browser: Literal["known", "new", "none"]
    challenged: bool
    context: NotRequired[dict[str, str]]
    device: Finding
    evidence: EvidenceByChannel
    expires_at: str
    id: str
    keystrokes: int
    label: NotRequired[str]
    last_evidence_at: str | None
    level: NotRequired[Level]
    person: Finding
    previous_verdict: Verdict
    reasons: list[Reason]
    recommended_action: Action
    score: float
    started_at: str
    trusted: bool
    verdict: Verdict


class Event(TypedDict):
    data: Change
    timestamp: str
    type: Literal["session.verdict_changed", "session.checked", "session.rejected"]


class ErrorDetail(TypedDict):
    location: NotRequired[str]
    """Where the error occurred, e.g. 'body.items[3].tags' or 'path.thing-id'"""
    message: NotRequired[str]
    """Error message text"""


class ErrorModel(TypedDict):
    detail: str
    """A human-readable explanation specific to this occurrence of the problem."""
    errors: NotRequired[list[ErrorDetail]]
    """Optional list of individual error details"""
    instance: NotRequired[str]
    """A URI reference that identifies the specific occurrence of the problem."""
    status: int
    """HTTP status code"""
    title: str
    """A short, human-readable summary of the problem type. This value should not change between occurrences of the error."""
    type: NotRequired[str]
    """A URI reference to human-readable documentation for the error."""
