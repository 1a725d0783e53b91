package history

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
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

// A codec writes the values that it is shown, or if it has a reader, overwrites them.
type codec struct {
	out []byte
	in  *varint.Reader
}

func encode(code func(*codec)) []byte {
	c := codec{out: append(make([]byte, 0, 96), format)}
	code(&c)
	return c.out
}

func decode(data []byte, code func(*codec)) error {
	if len(data) == 0 || data[0] != format {
		return errDamaged
	}
	c := codec{in: &varint.Reader{Rest: data[1:]}}
	if code(&c); c.in.Failed || len(c.in.Rest) > 0 {
		return errDamaged
	}
	return nil
}

// unsigned returns the number that was read, or else the one that it wrote.
func (c *codec) unsigned(n uint64) uint64 {
	if c.in != nil {
		return c.in.UpTo(math.MaxUint64)
	}
	c.out = binary.AppendUvarint(c.out, n)
	return n
}

func (c *codec) signed(n int64) int64 {
	zigzag := c.unsigned(uint64(n<<1 ^ n>>63))
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

func (c *codec) counts(counts ...*int) {
	for _, n := range counts {
		if got := c.unsigned(uint64(*n)); c.in != nil {
			*n = int(got)
		}
	}
}

func (c *codec) score(s *float64) {
	if got := c.signed(int64(math.Round(100 * *s))); c.in != nil {
		*s = float64(got) / 100
	}
}

func (c *codec) flags(flags ...*bool) {
	var set uint64
	for i, flag := range flags {
		if *flag {
			set |= 1 << i
		}
	}
	if set = c.unsigned(set); c.in != nil {
		for i, flag := range flags {
			*flag = set&(1<<i) != 0
		}
	}
}

// time codes one that is zero or near another.
func (c *codec) time(t *time.Time, near time.Time) {
	var code int64
	if !t.IsZero() {
		code = (t.UnixMilli()-near.UnixMilli())<<1 | 1
	}
	if code = c.signed(code); c.in != nil && code != 0 {
		*t = time.UnixMilli(near.UnixMilli() + code>>1).UTC()
	}
}

// words have a code each. Their positions are stored, so add to the end. Any other text
// is spelt out.
var words = []string{
	"", "match", "uncertain", "mismatch", "insufficient", "learning", "allow", "challenge", "deny",
	"start", "verdict", "check", "confirm", "reject", "end", "fraud", "site", "admin", "expired", "displaced",
	"known", "new", "none", "good", "bad", "low", "normal", "high", "typing", "touch", "entry", "pointer",
	"no_typing", "too_few_keystrokes", "timer_too_coarse", "thin_profile", "different_person", "different_device",
	"new_device", "new_input_mode", "weak_evidence", "too_short_to_match", "no_hold_times", "coarse_timer",
	"touch_keyboard", "replay", "automation", "too_many_attempts", "rejected", "relearning", "stale_evidence",
	"new_browser", "bad_proof", "forced", "ip", "address", "country", "user_agent", "paste",
}

var wordCodes = func() map[string]uint64 {
	codes := map[string]uint64{}
	for i, word := range words {
		codes[word] = uint64(i)
	}
	return codes
}()

// text begins with an even number for a word, or an odd one for a length.
func text[T ~string](c *codec, texts ...*T) {
	for _, t := range texts {
		code, known := wordCodes[string(*t)]
		if code <<= 1; !known {
			code = uint64(len(*t))<<1 | 1
		}
		switch code = c.unsigned(code); {
		case c.in == nil && !known:
			c.out = append(c.out, *t...)
		case c.in == nil:
		case code&1 == 0 && code>>1 < uint64(len(words)):
			*t = T(words[code>>1])
		case code&1 == 1 && code>>1 <= uint64(len(c.in.Rest)):
			*t = T(c.in.Take(int(code >> 1)))
		default:
			c.in.Fail()
		}
	}
}

func list[T any](c *codec, items *[]T, code func(*T)) {
	if c.in == nil {
		c.unsigned(uint64(len(*items)))
		for i := range *items {
			code(&(*items)[i])
		}
		return
	}
	for n := c.in.Count(); n > 0 && !c.in.Failed; n-- {
		*items = append(*items, *new(T))
		code(&(*items)[len(*items)-1])
	}
}

// verdicts are the digits of one number, which for three of them takes a byte.
func (c *codec) verdicts(verdicts ...*decide.Verdict) {
	base, n := uint64(len(decide.Verdicts)), uint64(0)
	for _, v := range slices.Backward(verdicts) {
		n = n*base + uint64(slices.Index(decide.Verdicts, cmp.Or(*v, decide.Insufficient)))
	}
	if n = c.unsigned(n); c.in != nil {
		for _, v := range verdicts {
			*v, n = decide.Verdicts[n%base], n/base
		}
	}
}

func (c *codec) result(r *decide.Result) {
	c.verdicts(&r.Verdict, &r.Person.Verdict, &r.Device.Verdict)
	for _, score := range []*float64{&r.Score, &r.Person.Score, &r.Device.Score} {
		c.score(score)
	}
	c.counts(&r.Keystrokes)
	list(c, &r.Reasons, func(reason *decide.Reason) { text(c, reason) })
	list(c, &r.Parts, func(p *decide.Part) {
		text(c, &p.Channel)
		c.score(&p.Score)
		c.counts(&p.Count)
	})
}

func (e *Event) code(c *codec) {
	text(c, &e.Type)
	c.result(&e.Result)
	text(c, &e.Action, &e.Browser)
	c.counts(&e.Visitor)
	c.flags(&e.Observed, &e.Vouched, &e.Trusted, &e.Flagged)
	c.time(&e.Evidence, e.Time)
	switch e.Type {
	case Check:
		text(c, &e.Level, &e.Proof, &e.Label)
		c.score(&e.Support)
	case End, Fraud:
		text(c, &e.Cause, &e.Actor)
	case Paste:
		c.counts(&e.Characters)
	}
	keys := slices.Sorted(maps.Keys(e.Context))
	list(c, &keys, func(key *string) {
		value := e.Context[*key]
		if text(c, key, &value); c.in != nil {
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

func (c *codec) windows(windows *[]Window, previous time.Time) {
	list(c, windows, func(w *Window) {
		c.time(&w.Time, previous)
		c.counts(&w.Visitor)
		c.result(&w.Result)
		if c.counts(&w.Typing.To); w.Typing.To > 0 {
			c.counts(&w.Typing.From)
			c.flags(&w.Typing.Compared)
			text(c, &w.Typing.Barred)
			for _, x := range []*float64{&w.Typing.Score, &w.Typing.Person, &w.Typing.Slow} {
				c.score(x)
			}
		}
		previous = w.Time
	})
}

// WindowBytes returns the stored form of a run of windows that is stored at a time.
func WindowBytes(windows []Window, at time.Time) []byte {
	return encode(func(c *codec) { c.windows(&windows, at) })
}

// ParseWindows reads it.
func ParseWindows(data []byte, at time.Time) (windows []Window, _ error) {
	err := decode(data, func(c *codec) { c.windows(&windows, at) })
	return windows, err
}

func (s *Summary) code(c *codec) {
	raw, _ := base64.RawURLEncoding.DecodeString(s.ID) // as every ID is
	id := string(raw)
	text(c, &id, &s.Tried, &s.Browser)
	s.ID, s.Marks = base64.RawURLEncoding.EncodeToString([]byte(id)), Marks(c.unsigned(uint64(s.Marks)))
	c.time(&s.Started, time.UnixMilli(0))
	for _, t := range []*time.Time{&s.Alarmed, &s.Ended, &s.Last} {
		c.time(t, s.Started)
	}
	text(c, &s.Verdict)
	c.counts(&s.Keystrokes)
	list(c, &s.Learnt, func(span *Span) { c.counts(&span.Device, &span.From, &span.To) })
}

// Bytes returns the summary's stored form.
func (s Summary) Bytes() []byte { return encode(s.code) }

// ParseSummary reads it.
func ParseSummary(data []byte) (s Summary, _ error) {
	err := decode(data, s.code)
	return s, err
}
