package decide

import "github.com/tactus-auth/tactus/timeline"

// A Sequence judges a live session. It looks at fixed points in the typing, so
// that how the keystrokes were batched changes nothing, and each look covers
// only the latest ones, so that an hour of the owner cannot hide a stranger's
// next minute. A short window notices most strangers soon; a long one notices
// those who type much like the owner.
//
// The zero value is a session in which nothing has been typed.
type Sequence struct {
	Keystrokes int    `json:"keystrokes"`
	Latest     Result `json:"latest,omitzero"`

	// LastAlarm is the number of keystrokes at the latest mismatch. Alarmed stays true.
	LastAlarm int  `json:"last_alarm,omitzero"`
	Alarmed   bool `json:"alarmed,omitzero"`

	// Sustained is the result of the latest long window since any alarm.
	Sustained Result `json:"sustained,omitzero"`
}

// The spacing of a Sequence's looks and the lengths of its windows, in keystrokes.
const (
	Stride      = 25
	ShortWindow = 100
	LongWindow  = 300
)

// A short window cannot tell a new device from a new typist well, so it
// presumes the known device until a long window has shown otherwise.
const unannouncedDeviceOdds = -4.5

// Advance takes in the last added keystrokes of typing, which must also hold up
// to LongWindow earlier ones of the session. It calls judge on the windows that
// fall due, and returns the session's verdict at each point passed, with its
// Keystrokes counted from the start of the session.
func (s *Sequence) Advance(typing timeline.Timeline, added int, judge func(timeline.Timeline) Result) []Result {
	var looks []Result
	first, total := (s.Keystrokes/Stride+1)*Stride, s.Keystrokes+added
	offset := typing.Len() - total
	for at := first; at <= total; at += Stride {
		s.Keystrokes = at
		look := s.look(func(window int) Result { return judge(typing.Slice(offset+max(at-window, 0), offset+at)) })
		look.Keystrokes = at
		s.Latest, looks = look, append(looks, look)
	}
	s.Keystrokes = total
	return looks
}

// Result returns the session's verdict on the typing so far.
func (s *Sequence) Result() Result {
	switch {
	case s.Keystrokes == 0:
		return Abstain(Insufficient, NoTyping, 0)
	case s.Latest.Verdict == "":
		return Abstain(Insufficient, TooFewKeystrokes, s.Keystrokes)
	}
	r := s.Latest
	r.Keystrokes = s.Keystrokes
	return r
}

func (s *Sequence) look(judgeLast func(window int) Result) Result {
	recent := judgeLast(ShortWindow)
	if s.alarms(recent) {
		return s.alarm(recent)
	}
	if window := min(s.Keystrokes-s.LastAlarm, LongWindow); s.Keystrokes%ShortWindow == 0 && window >= ShortWindow {
		if s.Sustained = recent; window > ShortWindow {
			s.Sustained = judgeLast(window)
		}
		if s.alarms(s.Sustained) {
			return s.alarm(s.Sustained)
		}
	}

	switch {
	case s.Alarmed:
		return s.Latest
	case s.Sustained.Verdict == Match && recent.Verdict == Uncertain && recent.Score > 0 && recent.has(WeakEvidence):
		// Too little to match alone, but it bears out the longer match before it.
		return s.Sustained
	case recent.Verdict == Mismatch:
		// Only the doubt about the device, which is settled, made it a mismatch.
		recent.Verdict, recent.Reasons = Uncertain, []Reason{NewDevice}
	}
	return recent
}

func (s *Sequence) alarms(r Result) bool {
	odds := unannouncedDeviceOdds
	if s.onNewDevice() {
		odds = 0
	}
	return r.evidence.Owner(odds) <= mismatchScore
}

func (s *Sequence) onNewDevice() bool {
	return s.Sustained.has(NewDevice) && s.Sustained.Person.Verdict == Match
}

func (s *Sequence) alarm(r Result) Result {
	s.Alarmed, s.LastAlarm, s.Sustained = true, s.Keystrokes, Result{}
	r.Verdict, r.Score, r.Reasons = Mismatch, r.evidence.Owner(unannouncedDeviceOdds), r.mismatchReasons()
	return r
}
