package history

import (
	"encoding/base64"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// There are millions of events, so the stored forms are small: numbers are varints,
// scores are rounded to hundredths, and common words take one byte. Each form begins
// with this byte, and is described once, by a function that both writes and reads it.
const format = 1

var errDamaged = errors.New("a part of the history is damaged, or from a later version of Tactus")

func encode(code func(*varint.Coder)) []byte {
	c := varint.Coder{Out: append(make([]byte, 0, 96), format), Words: Words}
	code(&c)
	return c.Out
}

func decode(data []byte, code func(*varint.Coder)) error {
	if len(data) == 0 || data[0] != format {
		return errDamaged
	}
	c := varint.Coder{In: &varint.Reader{Rest: data[1:]}, Words: Words}
	if code(&c); c.In.Failed || len(c.In.Rest) > 0 {
		return errDamaged
	}
	return nil
}

func codeScores(c *varint.Coder, scores ...*float64) {
	for _, s := range scores {
		if got := c.Signed(int64(math.Round(100 * *s))); c.In != nil {
			*s = float64(got) / 100
		}
	}
}

// Words are common in the history and in sessions. Their positions are stored, so add to the end.
var Words = varint.NewWords(
	"", "match", "uncertain", "mismatch", "insufficient", "learning", "allow", "challenge", "deny",
	"start", "verdict", "check", "confirm", "reject", "end", "fraud", "site", "admin", "expired", "displaced",
	"known", "new", "none", "good", "bad", "low", "normal", "high", "typing", "touch", "entry", "pointer",
	"no_typing", "too_few_keystrokes", "timer_too_coarse", "thin_profile", "different_person", "different_device",
	"new_device", "new_input_mode", "weak_evidence", "too_short_to_match", "no_hold_times", "coarse_timer",
	"touch_keyboard", "replay", "automation", "too_many_attempts", "rejected", "relearning", "stale_evidence",
	"new_browser", "bad_proof", "forced", "ip", "address", "country", "user_agent", "paste",
)

// codeChoices codes values that each come from a list, as the digits of one number. A
// value that its list lacks becomes the last.
func codeChoices[T ~string](c *varint.Coder, lists [][]T, values ...*T) {
	var n uint64
	for i, value := range slices.Backward(values) {
		base := len(lists[i])
		n = n*uint64(base) + uint64((slices.Index(lists[i], *value)+base)%base)
	}
	if varint.Integers(c, &n); c.In != nil {
		for i, value := range values {
			base := uint64(len(lists[i]))
			*value, n = lists[i][n%base], n/base
		}
	}
}

// Each of these combinations fits a byte. The lists' lengths are stored, as well as their positions.
var (
	threeVerdicts    = [][]decide.Verdict{decide.Verdicts, decide.Verdicts, decide.Verdicts}
	actionAndBrowser = [][]string{Actions, {"known", "new", "none"}}
	levelAndProof    = [][]string{{"low", "high", "normal"}, {"good", "bad", "none"}}
)

func codeVerdicts(c *varint.Coder, verdicts ...*decide.Verdict) {
	codeChoices(c, threeVerdicts, verdicts...)
}

// CodeResult codes a result, as exactly as the given functions code its verdicts and scores.
func CodeResult(c *varint.Coder, r *decide.Result, verdicts func(*varint.Coder, ...*decide.Verdict), scores func(*varint.Coder, ...*float64)) {
	verdicts(c, &r.Verdict, &r.Person.Verdict, &r.Device.Verdict)
	scores(c, &r.Score, &r.Person.Score, &r.Device.Score)
	varint.Integers(c, &r.Keystrokes)
	varint.List(c, &r.Reasons, func(reason *decide.Reason) { varint.Text(c, reason) })
	varint.List(c, &r.Parts, func(p *decide.Part) {
		varint.Text(c, &p.Channel)
		scores(c, &p.Score)
		varint.Integers(c, &p.Count)
	})
}

// CodeSpans codes some spans.
func CodeSpans(c *varint.Coder, spans *[]Span) {
	varint.List(c, spans, func(span *Span) { varint.Integers(c, &span.Device, &span.From, &span.To) })
}

func (e *Event) code(c *varint.Coder) {
	varint.Text(c, &e.Type)
	CodeResult(c, &e.Result, codeVerdicts, codeScores)
	codeChoices(c, actionAndBrowser, &e.Action, &e.Browser)
	otherVisitor := e.Visitor > 0
	if c.Flags(&e.Observed, &e.Vouched, &e.Trusted, &e.Flagged, &otherVisitor); otherVisitor {
		varint.Integers(c, &e.Visitor)
	}
	c.Times(e.Time, &e.Evidence)
	switch e.Type {
	case Check:
		codeChoices(c, levelAndProof, &e.Level, &e.Proof)
		varint.Text(c, &e.Label)
		codeScores(c, &e.Support)
	case End, Fraud:
		varint.Text(c, &e.Cause, &e.Actor)
	case Paste:
		varint.Integers(c, &e.Characters)
	}
	keys := slices.Sorted(maps.Keys(e.Context))
	varint.List(c, &keys, func(key *string) {
		value := e.Context[*key]
		if varint.Text(c, key, &value); c.In != nil {
			if e.Context == nil {
				e.Context = map[string]string{}
			}
			e.Context[*key] = value
		}
	})
}

// Bytes returns the event's stored form, which leaves out its time.
func (e Event) Bytes() []byte { return encode(e.code) }

// ParseEvent reads the stored form of an event that happened at a time.
func ParseEvent(data []byte, at time.Time) (Event, error) {
	e := Event{Time: at}
	err := decode(data, e.code)
	return e, err
}

func codeWindows(c *varint.Coder, windows *[]Window, previous time.Time) {
	varint.List(c, windows, func(w *Window) {
		c.Times(previous, &w.Time)
		varint.Integers(c, &w.Visitor)
		CodeResult(c, &w.Result, codeVerdicts, codeScores)
		if varint.Integers(c, &w.Typing.To); w.Typing.To > 0 {
			varint.Integers(c, &w.Typing.From)
			c.Flags(&w.Typing.Compared)
			varint.Text(c, &w.Typing.Barred)
			codeScores(c, &w.Typing.Score, &w.Typing.Person, &w.Typing.Slow)
		}
		previous = w.Time
	})
}

// WindowBytes returns the stored form of a run of windows that is stored at a time.
func WindowBytes(windows []Window, at time.Time) []byte {
	return encode(func(c *varint.Coder) { codeWindows(c, &windows, at) })
}

// ParseWindows reads it.
func ParseWindows(data []byte, at time.Time) (windows []Window, _ error) {
	err := decode(data, func(c *varint.Coder) { codeWindows(c, &windows, at) })
	return windows, err
}

func (s *Summary) code(c *varint.Coder) {
	raw, _ := base64.RawURLEncoding.DecodeString(s.ID) // as every ID is
	id := string(raw)
	varint.Text(c, &id, &s.Tried, &s.Browser)
	s.ID = base64.RawURLEncoding.EncodeToString([]byte(id))
	varint.Integers(c, &s.Marks)
	c.Times(time.UnixMilli(0), &s.Started)
	c.Times(s.Started, &s.Alarmed, &s.Ended, &s.Last)
	varint.Text(c, &s.Verdict)
	varint.Integers(c, &s.Keystrokes)
	CodeSpans(c, &s.Learnt)
}

// Bytes returns the summary's stored form.
func (s Summary) Bytes() []byte { return encode(s.code) }

// ParseSummary reads it.
func ParseSummary(data []byte) (s Summary, _ error) {
	err := decode(data, s.code)
	return s, err
}
