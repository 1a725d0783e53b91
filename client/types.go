package client

import "time"

// A Keystroke is when a key went down and came up, in milliseconds.
type Keystroke = [2]float64

// A Touch is a keystroke's [x, y, pressure, size, drift_x, drift_y] on a drawn
// keyboard. Lengths are in widths and heights of the key, and nil is not measured.
type Touch = [6]*float32

// An Entry is one typing of a field that holds the same text each time, on its own clock.
type Entry struct {
	Field string      `json:"field"`
	Keys  []Keystroke `json:"keys"`
}

// A Step is one [gap, distance, turn] of a mouse, coded as the collector does it.
type Step = [3]int

// A Sample is input of one or more kinds.
type Sample struct {
	Keys    []Keystroke `json:"keys"`
	Touches []Touch     `json:"touches,omitempty"` // none, or one for each of Keys
	Entries []Entry     `json:"entries,omitempty"`
	Pointer []Step      `json:"pointer,omitempty"`
}

// A Level says how sensitive a request is.
type Level string

// The levels, and what each allows if nothing speaks against the visitor.
const (
	Low    Level = "low"    // a known browser, or whatever Normal allows
	Normal Level = "normal" // a recent match, confirm or trusted start
	High   Level = "high"   // a strong match or a confirm within two minutes
)

// A Check is what a site asks about a request that it is about to act on.
type Check struct {
	Level Level         // defaults to Normal
	Proof string        // as the page sent it; an empty, used or stale one is challenged
	Fresh time.Duration // if positive, only evidence that recent allows

	// The history keeps these. Label is the site's name for the request, such as
	// "transfer", in up to 256 bytes. Context is as in [Start].
	Label   string
	Context map[string]string
}

// A Start is what a site says of a visitor who signs in.
type Start struct {
	Account string `json:"account"`
	Trusted bool   `json:"trusted"`
	Proof   string `json:"proof,omitempty"`

	// Context is up to 16 strings of the site's own, such as an address, for the history.
	// A name has up to 64 bytes and a value 512, so shorten any that the visitor chose.
	Context map[string]string `json:"context,omitempty"`
}

// A Verdict is the answer to whether input is the owner's.
type Verdict string

// The five verdicts. Only Match vouches for anyone.
const (
	Match        Verdict = "match"
	Uncertain    Verdict = "uncertain"
	Mismatch     Verdict = "mismatch"
	Insufficient Verdict = "insufficient"
	Learning     Verdict = "learning"
)

// An Action is what to do with a session's next sensitive request.
type Action string

// The three actions.
const (
	Allow     Action = "allow"
	Challenge Action = "challenge"
	Deny      Action = "deny"
)

// A Finding is the verdict on the person or on the device.
type Finding struct {
	Verdict Verdict `json:"verdict"`
	Score   float64 `json:"score"`
}

// A Result is the judgement of some input. A score is the natural log of a
// likelihood ratio: above zero favours the owner.
type Result struct {
	Account    string   `json:"account"`
	Verdict    Verdict  `json:"verdict"`
	Score      float64  `json:"score"`
	Keystrokes int      `json:"keystrokes"`
	Person     Finding  `json:"person"`
	Device     Finding  `json:"device"`
	Reasons    []string `json:"reasons"`

	// Browser is "known" to the account, "new", or "none" where there is no key.
	Browser string `json:"browser"`

	// Evidence has a part for each channel that had something to judge, by its name.
	Evidence map[string]Evidence `json:"evidence"`
}

// Evidence is one channel's score, and its number of keystrokes, presses, entries or events.
type Evidence struct {
	Score float64 `json:"score"`
	Count int     `json:"count"`
}

// A NewSession holds a session's ID, for the backend, and its token, for the page.
type NewSession struct {
	ID    string `json:"id"`
	Token string `json:"token"`
}

// A Session is the verdict on a session, and what to do about it.
type Session struct {
	ID string `json:"id"`
	Result

	// Recommended differs from Action only on a service that is just observing.
	Action      Action `json:"action"`
	Recommended Action `json:"recommended_action"`

	LastEvidence time.Time `json:"last_evidence_at"` // zero if there has been none
	Trusted      bool      `json:"trusted"`          // whether its input is being learnt
	Challenged   bool      `json:"challenged"`
	Started      time.Time `json:"started_at"`
	Expires      time.Time `json:"expires_at"` // unless it is used again
}

// A Batch is some input from one document, numbered from zero.
type Batch struct {
	Token     string      `json:"token"`
	Stream    string      `json:"stream,omitempty"`
	Seq       int         `json:"seq"`
	Keys      []Keystroke `json:"keys"`
	Touches   []Touch     `json:"touches,omitempty"` // none, or one for each of Keys
	Entries   []Entry     `json:"entries,omitempty"`
	Pointer   []Step      `json:"pointer,omitempty"`
	Pasted    int         `json:"pasted,omitempty"` // characters that arrived without typing, after the keys
	TimerStep float64     `json:"timer_step,omitempty"`
	Automated bool        `json:"automated,omitempty"`

	// The browser's public key, a proof, and the key's signature of it, in the HTTP API's forms.
	Browser   string `json:"browser,omitempty"`
	Proof     string `json:"proof,omitempty"`
	Signature string `json:"signature,omitempty"`
}

// An Enrollment says what became of a sample.
type Enrollment struct {
	Account    string `json:"account"`
	Keystrokes int    `json:"keystrokes"`
	Device     int    `json:"device"`
	Ready      bool   `json:"ready"` // whether that device can now be judged against
}

// An Account summarises a profile.
type Account struct {
	Name       string    `json:"account"`
	Keystrokes int       `json:"keystrokes"`
	Ready      bool      `json:"ready"`
	Created    time.Time `json:"created_at"`
	Updated    time.Time `json:"updated_at"`
	Devices    []Device  `json:"devices"`
	Browsers   []Browser `json:"browsers"`
}

// A Browser is one on which the account has had a trusted start or a confirm.
type Browser struct {
	ID      int       `json:"id"`
	Hash    string    `json:"hash"`       // of its public key, keyed by the account
	Vouched time.Time `json:"vouched_at"` // the day of the latest
	Added   time.Time `json:"added_at"`
}

// A Device is one keyboard and computer that an account's owner has typed on.
type Device struct {
	ID         int       `json:"id"`
	Channel    string    `json:"channel"`
	Mode       string    `json:"mode"`
	Keystrokes int       `json:"keystrokes"`
	Stored     int       `json:"stored_keystrokes"`
	LastUsed   time.Time `json:"last_used"`
	Added      time.Time `json:"added_at"` // zero if it is not known
}

// An Identification ranks the accounts that typing may belong to.
type Identification struct {
	Account    string      `json:"account"` // the best candidate if it fits, or empty
	Verdict    Verdict     `json:"verdict"`
	Reasons    []string    `json:"reasons"` // the best candidate's, if the verdict is Uncertain
	Candidates []Candidate `json:"candidates"`
}

// A Candidate is an account and the evidence for it.
type Candidate struct {
	Account string  `json:"account"`
	Score   float64 `json:"score"`
	Verdict Verdict `json:"verdict"`
}
