package audit

import (
	"slices"
	"sync"

	"github.com/tactus-auth/tactus/internal/lib/discriminant"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/research/eval"
	"github.com/tactus-auth/tactus/timeline"
)

// A subject is what a tracker sees of one typist behind a defence.
type subject struct {
	// views starts with the enrolment and the probe. Any more are the same typing
	// defended with other seeds, and serve only for fitting.
	views   []view
	latency float64
}

func (s subject) enrolled() view { return s.views[0] }
func (s subject) probe() view    { return s.views[1] }

// A view is one stretch of defended typing. Beside its embedding, it has raw
// features, since the nets may have learnt to ignore what a defence leaves.
type view struct {
	model.Embedding
	keystrokes, gaps, lines []float32
}

// features returns what a refit of the given kind may use.
func (v view) features(kind eval.Kind) []float32 {
	switch kind {
	case eval.Person:
		return slices.Concat(v.Person, v.keystrokes)
	case eval.Device:
		return slices.Concat(v.Device, v.gaps, v.lines)
	}
	return slices.Concat(v.Both, v.keystrokes)
}

// A small cohort is defended several times over, to make enough views to fit on.
const (
	enoughViews = 24_000
	mostDraws   = 8
)

func observe(m *model.Model, d Defense, cohort eval.Cohort, number int) (s subject) {
	draws := min(max(enoughViews/(2*cohort.Subjects), 1), mostDraws)
	if d.Method == None {
		draws = 1
	}
	trial := cohort.Trial(number)
	for draw := range draws {
		for side, typing := range []timeline.Timeline{trial.Enrolled, trial.Probe} {
			if draw > 0 { // A coarse timer then ticks at other moments.
				shift := d.Bound * float64(draw) / float64(draws)
				typing = typing.Map(func(k timeline.Keystroke) timeline.Keystroke {
					return timeline.Keystroke{Press: k.Press + shift, Release: k.Release + shift}
				})
			}
			defended, latency := d.Apply(uint64((number*mostDraws+draw)*2+side), typing)
			s.views, s.latency = append(s.views, newView(m, defended)), s.latency+latency/float64(2*draws)
		}
	}
	return s
}

var extractors = sync.Pool{New: func() any { return new(model.Extractor) }}

func newView(m *model.Model, typing timeline.Timeline) view {
	e := extractors.Get().(*model.Extractor)
	defer extractors.Put(e)
	e.Load(typing)
	shapes := model.FeatureShapes()
	var embedding model.Embedding
	if m.Architecture.Events == 0 {
		embedding = m.Run(e.Feature) // and so the features are worked out once
	} else {
		embedding = m.Embed(typing)
	}
	return view{
		Embedding:  embedding,
		keystrokes: columnHistograms(e.Feature(model.Keystrokes), shapes[model.Keystrokes].Width),
		gaps:       pooled(e.Feature(model.Gaps), 1),
		lines:      pooled(e.Feature(model.Spectrum), 4*shapes[model.Spectrum].Width),
	}
}

// columnHistograms describes the spread of each column of the rows.
func columnHistograms(rows []float32, width int) (features []float32) {
	axis := discriminant.NewAxis(-4, 4, 25)
	for column := range width {
		counts := make([]float32, axis.Bins)
		for i := column; i < len(rows); i += width {
			axis.Tally(counts, float64(rows[i]))
		}
		features = discriminant.AppendRoots(features, counts)
	}
	return features
}

// pooled returns the means of runs of values, on the scale of a unit vector's.
func pooled(values []float32, run int) []float32 {
	const scale = 0.1
	means := make([]float32, len(values)/run)
	for i := range means {
		var mean float32
		for _, v := range values[i*run:][:run] {
			mean += scale * v / float32(run)
		}
		means[i] = mean
	}
	return means
}
