package keystrokes

import (
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/timeline"
)

// MinMatch is the fewest keystrokes that can match. A replay of fewer could go unnoticed.
const MinMatch = 50

// A Base has the methods of [evidence.Channel] that involve no model.
type Base struct{ spec evidence.Spec }

// NewBase returns the base of one of the two channels.
func NewBase(name string, modes ...string) *Base {
	return &Base{evidence.Spec{
		Name: name, Unit: evidence.Keystrokes, Modes: modes, Empty: Input{},
		Windows:   decide.Windows{Stride: 25, Short: 100, Long: 300},
		MinJudged: model.MinKeystrokes, MinMatch: MinMatch, MinProfile: model.MinProfile,
		Devices: 5, PerDevice: 1200, Total: 2400,
		Size: func(run evidence.Input) int { return run.Len() + len(Of(run).Touches) },
		Run:  150, // Shorter runs would spread a sample wider, but each cut loses an interval.
	}}
}

// Spec implements [evidence.Channel].
func (b *Base) Spec() *evidence.Spec { return &b.spec }

// Judges implements [evidence.Channel].
func (*Base) Judges() bool { return true }

// Parse implements [evidence.Channel].
func (*Base) Parse(data []byte) (evidence.Input, error) {
	var in Input
	err := in.UnmarshalBinary(data)
	return in, err
}

// Anonymize implements [evidence.Channel].
func (*Base) Anonymize(segment evidence.Input) evidence.Input {
	t := Of(segment)
	origin := wholeSecond(t.Segments[0][0])
	t.TimerStep = 0
	return Input{t.Map(func(k timeline.Keystroke) timeline.Keystroke { return anonymous(k, origin) })}
}

// Replayed implements [evidence.Channel].
func (*Base) Replayed(in evidence.Input, last int, key *forgery.Key, own *forgery.Sketch, others []*forgery.Sketch) bool {
	return key.Observe(Of(in), last, own, others...)
}

// Automated implements [evidence.Channel].
func (*Base) Automated(in evidence.Input, last int) bool { return forgery.Automated(Of(in), last) }

// Unusable returns the second result of [evidence.Channel.Mode].
func Unusable(in evidence.Input) decide.Reason {
	if model.TooCoarse(Of(in)) {
		return decide.TimerTooCoarse
	}
	return ""
}
