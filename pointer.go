package tactus

import (
	"maps"

	"github.com/tactus-auth/tactus/internal/evidence/pointer"
	"github.com/tactus-auth/tactus/timeline"
)

// MinPointerEvents is how many an account needs before it can judge a pointer.
const MinPointerEvents = pointer.MinProfile

// WithPointer returns a copy of in, which may be nil, that has a mouse's events as the
// steps that a page would send: with no positions, and nothing between nearby clicks.
func (in Input) WithPointer(events []timeline.PointerEvent) Input {
	with := Input{}
	maps.Copy(with, in)
	with[pointer.Name], _ = pointer.FromEvents(events).MarshalJSON() // never fails
	return with
}
