// Code generated from /openapi.json by "go generate ./sdk/...". DO NOT EDIT.

export interface SessionRequest {
  account: string;
  /** Up to 16 strings of the site's own, such as an address, for the history. A name has up to 64 bytes, and a value 512. */
  context?: Record<string, string>;
  /** From Tactus.proof() on the sign-in page. One that is no good gives no evidence. */
  proof?: string | null;
  /** Whether the visitor has just proved to be the owner, so that their typing is learnt. */
  trusted?: boolean;
}

export interface NewSession {
  id: string;
  token: string;
}

export type Level = "low" | "normal" | "high";

export interface CheckRequest {
  /** Up to 16 strings of the site's own, such as an address, for the history. A name has up to 64 bytes, and a value 512. */
  context?: Record<string, string>;
  /** Allow only on evidence from the last so many seconds. */
  fresh?: number;
  /** The site's name for the request, such as transfer. The history keeps it. */
  label?: string;
  level?: Level;
  /** From Tactus.proof(). Null, empty, used or stale, it is challenged. */
  proof?: string | null;
}

export interface ConfirmRequest {
  /** From Tactus.proof(). Null, empty, used or stale, it is challenged. */
  proof?: string | null;
}

export type Action = "allow" | "challenge" | "deny";

export type Verdict = "match" | "uncertain" | "mismatch" | "insufficient" | "learning";

export interface Finding {
  score: number;
  verdict: Verdict;
}

export interface Evidence {
  count: number;
  score: number;
}

export interface EvidenceByChannel {
  entry?: Evidence;
  pointer?: Evidence;
  touch?: Evidence;
  typing?: Evidence;
}

export type Reason = "no_typing" | "too_few_keystrokes" | "timer_too_coarse" | "thin_profile" | "different_person" | "different_device" | "new_device" | "new_input_mode" | "weak_evidence" | "too_short_to_match" | "no_hold_times" | "coarse_timer" | "touch_keyboard" | "replay" | "automation" | "too_many_attempts" | "rejected" | "relearning" | "stale_evidence" | "new_browser" | "bad_proof" | "forced";

export interface SessionState {
  account: string;
  action: Action;
  browser: "known" | "new" | "none";
  challenged: boolean;
  device: Finding;
  evidence: EvidenceByChannel;
  expires_at: string;
  id: string;
  keystrokes: number;
  last_evidence_at: string | null;
  person: Finding;
  reasons: Array<Reason>;
  recommended_action: Action;
  score: number;
  started_at: string;
  trusted: boolean;
  verdict: Verdict;
}

export type EventType = "start" | "verdict" | "check" | "confirm" | "reject" | "end" | "fraud" | "paste";

export interface HistoryQuery {
  account?: string;
  /** As recommended. */
  action?: Array<Action> | null;
  /** The next of the page before, or an event's cursor. */
  cursor?: string;
  limit?: number;
  /** Which come first. */
  order?: "oldest" | "newest";
  /** A session's ID. */
  session?: string;
  /** Only events from this time on. */
  since?: string;
  type?: Array<EventType> | null;
  /** Only events before this time. */
  until?: string;
  verdict?: Array<Verdict> | null;
}

export interface HistoryEvent {
  account: string;
  action: Action;
  actor?: string;
  browser: "known" | "new" | "none";
  cause?: "site" | "admin" | "expired" | "displaced";
  characters?: number;
  context?: Record<string, string>;
  cursor?: string;
  device: Finding;
  evidence: EvidenceByChannel;
  flagged: boolean;
  keystrokes: number;
  label?: string;
  last_evidence_at: string | null;
  level?: Level;
  person: Finding;
  proof?: "good" | "bad" | "none";
  reasons: Array<Reason>;
  recommended_action: Action;
  score: number;
  session?: string;
  support?: number;
  time: string;
  trusted: boolean;
  type: EventType;
  verdict: Verdict;
  visitor: number;
  vouched: boolean;
}

export interface HistoryPage {
  events: Array<HistoryEvent>;
  more: boolean;
  next: string;
}

export interface Change {
  account: string;
  action: Action;
  browser: "known" | "new" | "none";
  challenged: boolean;
  context?: Record<string, string>;
  device: Finding;
  evidence: EvidenceByChannel;
  expires_at: string;
  id: string;
  keystrokes: number;
  label?: string;
  last_evidence_at: string | null;
  level?: Level;
  person: Finding;
  previous_verdict: Verdict;
  reasons: Array<Reason>;
  recommended_action: Action;
  score: number;
  started_at: string;
  trusted: boolean;
  verdict: Verdict;
}

export interface Event {
  data: Change;
  timestamp: string;
  type: "session.verdict_changed" | "session.checked" | "session.rejected";
}

export interface ErrorDetail {
  /** Where the error occurred, e.g. 'body.items[3].tags' or 'path.thing-id' */
  location?: string;
  /** Error message text */
  message?: string;
}

export interface ErrorModel {
  /** A human-readable explanation specific to this occurrence of the problem. */
  detail: string;
  /** Optional list of individual error details */
  errors?: Array<ErrorDetail>;
  /** A URI reference that identifies the specific occurrence of the problem. */
  instance?: string;
  /** HTTP status code */
  status: number;
  /** A short, human-readable summary of the problem type. This value should not change between occurrences of the error. */
  title: string;
  /** A URI reference to human-readable documentation for the error. */
  type?: string;
}
