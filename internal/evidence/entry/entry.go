// Package entry is the channel of a text that someone types on every visit, such
// as their email address. Keystrokes line up by position, so it needs no key's identity.
package entry

import (
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/lib/varint"
	"github.com/tactus-auth/tactus/timeline"
)

// The channel's name, and that of its field in a batch or a sample.
const (
	Name  = "entry"
	Field = "entries"
)

// MinProfile is the fewest entries of a text that can be judged against.
const MinProfile = 2

const (
	withHolds    = "entry"
	withoutHolds = "entry_no_holds"
)

type channel struct{ spec *evidence.Spec }

// New returns the channel.
func New() evidence.Channel {
	return channel{&evidence.Spec{
		Name: Name, Unit: forgery.Entries, Modes: []string{withHolds, withoutHolds}, Empty: Input{},
		Field: Field, Decode: decode, MaxBatch: 8,
		Windows:   decide.Windows{Stride: 1, Short: 1, Long: 1},
		MinJudged: 1, MinMatch: 1, MinProfile: MinProfile,
		Devices: 8, PerDevice: 30, Total: 900, Run: 1,
		Size:  func(run evidence.Input) int { return len(Of(run)[0].Keys) },
		Group: func(event evidence.Input) evidence.Group { return groupOf(Of(event)[0]) },
	}}
}

func modeOf(e timeline.Entry) string {
	if e.Timeline().HasHolds() {
		return withHolds
	}
	return withoutHolds
}

// groupOf keeps a phone's entries apart from a keyboard's, since thumbs on glass say
// little of fingers on keys. A field whose length has changed holds another text.
func groupOf(e timeline.Entry) evidence.Group {
	return evidence.Group{Name: modeOf(e) + " " + e.Field, Version: len(e.Keys)}
}

func (c channel) Spec() *evidence.Spec { return c.spec }

func (channel) Judges() bool { return true }

func (channel) Parse(data []byte) (evidence.Input, error) {
	entries, err := parseEntries(data)
	return Input{Entries: entries}, err
}

func (channel) Anonymize(segment evidence.Input) evidence.Input { return segment.WithTimerStep(0) }

func (channel) Replayed(in evidence.Input, last int, key *forgery.Key, own *forgery.Sketch, others []*forgery.Sketch) (replayed bool) {
	for _, e := range Of(evidence.Tail(in, last)) {
		replayed = key.ObserveEntry(e.Keys, own, others...) || replayed
	}
	return replayed
}

func (channel) Automated(in evidence.Input, last int) bool {
	for _, e := range Of(evidence.Tail(in, last)) {
		if forgery.AutomatedEntry(e.Keys) {
			return true
		}
	}
	return false
}

func (c channel) Mode(in evidence.Input) (mode string, unusable decide.Reason) {
	var all timeline.Timeline
	for _, e := range Of(in) {
		mode, all.Segments = modeOf(e), append(all.Segments, e.Keys)
	}
	// A machine's constant delay looks like a coarse timer, and must go on to be screened.
	if in.(Input).timerStep >= decide.Tuning.MaxTimerStep || all.Step() >= decide.Tuning.MaxTimerStep && !c.Automated(in, in.Len()) {
		return mode, decide.TimerTooCoarse
	}
	return mode, ""
}

type features map[evidence.Group][]*rhythm

func (features) Direction() []byte { return nil }

func (channel) Features(_ string, window evidence.Input) evidence.Features {
	f := features{}
	for _, e := range Of(window) {
		f[groupOf(e)] = append(f[groupOf(e)], rhythmOf(e))
	}
	return f
}

// A reference is the owner's entries of one group.
type reference struct {
	entries []timeline.Entry
	group   evidence.Group
	habit   habit
}

func (channel) Reference(_ string, kept evidence.Input) evidence.Reference {
	return newReference(Of(kept))
}

func newReference(entries []timeline.Entry) *reference {
	r := &reference{entries: entries}
	var rhythms []*rhythm
	for _, e := range entries {
		if len(rhythms) == 0 || groupOf(e) == r.group { // Only damaged data has a second group.
			r.group, rhythms = groupOf(e), append(rhythms, rhythmOf(e))
		}
	}
	if len(rhythms) > 0 {
		r.habit = habitOf(rhythms)
	}
	return r
}

func (channel) ParseReference(_ string, _ int, cache *varint.Reader) evidence.Reference {
	entries, err := parseEntries(cache.Bytes())
	if err != nil {
		cache.Fail()
	}
	return newReference(entries)
}

func (r *reference) AppendCache(b []byte) []byte {
	return varint.AppendBytes(b, appendEntries(nil, r.entries))
}

func (*reference) Direction() []byte { return nil }

func (r *reference) Weigh(window evidence.Features) decide.Weight {
	rhythms := window.(features)[r.group]
	if len(rhythms) == 0 {
		return decide.Weight{Abstained: decide.ThinProfile}
	}
	score := 0.0
	for _, typed := range rhythms {
		score += r.habit.score(typed)
	}
	// Entries from one sitting err alike, so any number are worth less than two apart.
	score *= 2 / float64(len(rhythms)+1)
	w := decide.Weight{Evidence: decide.Evidence{Insider: -score, Outsider: -score}}
	if !rhythms[0].hasHolds() {
		w.Notes = []decide.Reason{decide.NoHoldTimes}
	}
	return w
}
