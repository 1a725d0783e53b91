package demo

import (
	"encoding/json"
	"slices"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/evidence/pointer"
	"github.com/tactus-auth/tactus/timeline"
)

const (
	shownKeys    = 1500
	shownSteps   = 300
	shownEntries = 8
	clockEvery   = 20 // keystrokes between searches for clocks
)

// A recording is a copy of a visitor's input for the charts, since the engine does not
// give out a session's timings.
type recording struct {
	// What the profile has learnt.
	signIns    int
	entries    []timeline.Segment // the latest
	enrollment timeline.Timeline

	// The present session's.
	entry     timeline.Segment
	typing    timeline.Timeline
	distances []float64 // of the pointer's latest steps, on the collector's scale
	steps     int
	last      tactus.Batch

	spectrum   spectrum
	unanalysed int
}

func (r *recording) clearSession() {
	*r = recording{signIns: r.signIns, entries: r.entries, enrollment: r.enrollment}
}

// keepEntry counts the present session's sign-in as learnt.
func (r *recording) keepEntry() {
	r.signIns++
	r.entries = append(r.entries[max(len(r.entries)+1-shownEntries, 0):], r.entry)
}

// record keeps a batch that the engine has accepted.
func (r *recording) record(batch tactus.Batch) {
	continues := r.last.Stream == batch.Stream && batch.Stream != ""
	if continues && batch.Seq <= r.last.Seq {
		return
	}
	r.last = batch

	keys, earlier := batch.Keys, r.typing
	if last := len(earlier.Segments) - 1; continues && last >= 0 {
		keys, earlier.Segments = slices.Concat(earlier.Segments[last], keys), earlier.Segments[:last]
	}
	r.typing = timeline.Join(earlier, timeline.New(keys)).Tail(shownKeys)
	r.unanalysed += len(batch.Keys)

	var steps [][3]float64
	_ = json.Unmarshal(batch.Input[pointer.Name], &steps) // The engine has checked them, if there are any.
	for _, step := range steps {
		r.distances = append(r.distances, max(step[1], 0))
	}
	r.distances, r.steps = r.distances[max(len(r.distances)-shownSteps, 0):], r.steps+len(steps)
}

func (r *recording) findClocks() spectrum {
	if r.unanalysed >= clockEvery || r.spectrum.Chart.Description == "" {
		r.spectrum, r.unanalysed = spectrumOf(timeline.Join(r.enrollment, r.typing).Tail(shownKeys)), 0
	}
	return r.spectrum
}
