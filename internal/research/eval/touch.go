package eval

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/touch"
)

// The models of touch.
const (
	TouchModel          = "touch"
	KeySensDiscriminant = "keysens-discriminant"
	KeySensGenerative   = "keysens-generative"
)

// TouchModels lists the models that [MeasureTouch] takes.
var TouchModels = []string{TouchModel, KeySensDiscriminant, KeySensGenerative}

// TouchSettings say what to measure.
type TouchSettings struct {
	Model  string  `json:"model"`
	Window int     `json:"window"` // presses judged together
	FRR    float64 `json:"frr"`    // the false reject rate at which each subject's FAR is read
}

// Touch holds the error rates of recognising subjects by their presses.
type Touch struct {
	TouchSettings
	Subjects int `json:"subjects"`
	Skipped  int `json:"skipped"` // for too few presses
	TouchRates
	// Variants are the rates with another population, or with some input withheld.
	Variants map[string]TouchRates `json:"variants,omitempty"`

	variants []touchVariant // in order
	scored
}

// Size returns the number of subjects.
func (t Touch) Size() int { return t.Subjects }

const (
	minTestPresses = 300
	touchFolds     = 5
	// Every fold must leave enough others for a population.
	minTouchSubjects = touch.MinTypists + 2
)

// A touchSubject has the sessions to enrol on, and one to test on.
type touchSubject struct {
	name   string
	enroll touch.Typist
	test   []touch.Press
}

// A touchVariant is a way to run a model.
type touchVariant struct {
	name, title string
	shipped     bool
	change      func(touch.Press, *rand.Rand) touch.Press // nil for none
}

// MeasureTouch tests each subject's last session of 300 presses against a model
// of their earlier ones, in windows that do not overlap. The other subjects' test
// sessions are the strangers.
func MeasureTouch(ctx context.Context, samples []table.Sample, settings TouchSettings, progress Progress) (Touch, error) {
	subjects, skipped := touchSubjects(samples)
	if len(subjects) < minTouchSubjects {
		return Touch{}, fmt.Errorf("it takes %d subjects with a session of %d touches (rows with key, x and y) and %d more in earlier ones, and %d of the %d have that",
			minTouchSubjects, minTestPresses, touch.MinProfile, len(subjects), len(subjects)+skipped)
	}
	t := Touch{TouchSettings: settings, Subjects: len(subjects), Skipped: skipped, Variants: map[string]TouchRates{}}
	t.variants = touchVariants(settings.Model, subjects)
	for i, v := range t.variants {
		scores, err := scoreTouch(ctx, v.apply(subjects), settings, v.shipped, progress.Stage(i, len(t.variants)))
		if err != nil {
			return Touch{}, err
		}
		if rates := touchRates(scores, settings); i == 0 {
			t.TouchRates, t.scores = rates, touchScoreList(scores)
		} else {
			t.Variants[v.name] = rates
		}
	}
	return t, nil
}

// TouchTypists returns every subject's sessions as presses, for [touch.Fit].
func TouchTypists(samples []table.Sample) (names []string, typists []touch.Typist) {
	keys := table.InferKeys(samples)
	for _, sessions := range table.BySubject(samples) {
		var t touch.Typist
		for _, s := range sessions {
			t = append(t, keys.Presses(s))
		}
		names, typists = append(names, sessions[0].Subject), append(typists, t)
	}
	return names, typists
}

func touchSubjects(samples []table.Sample) (subjects []touchSubject, skipped int) {
	names, typists := TouchTypists(samples)
	for i, t := range typists {
		if s, ok := newTouchSubject(names[i], t); ok {
			subjects = append(subjects, s)
		}
	}
	return subjects, len(typists) - len(subjects)
}

func newTouchSubject(name string, sessions touch.Typist) (touchSubject, bool) {
	for i, test := range slices.Backward(sessions) {
		if len(test) >= minTestPresses {
			earlier := 0
			for _, sitting := range sessions[:i] {
				earlier += len(sitting)
			}
			return touchSubject{name, sessions[:i:i], test}, earlier >= touch.MinProfile
		}
	}
	return touchSubject{}, false
}

func touchVariants(model string, subjects []touchSubject) []touchVariant {
	variants := []touchVariant{{title: model}}
	if model == TouchModel {
		variants = append(variants,
			touchVariant{name: "shipped_population", title: "with the shipped population", shipped: true},
			touchVariant{name: "without_keys", title: "without keys, blurred", change: touch.Press.Blurred},
			touchVariant{name: "without_keys_shipped_population", title: "without keys, shipped population", shipped: true, change: touch.Press.Blurred})
	}
	hasMoves := slices.ContainsFunc(subjects, func(s touchSubject) bool { return !math.IsNaN(s.test[0].DriftX) })
	if !hasMoves {
		return variants
	}
	without := func(name, title string, change func(touch.Press) touch.Press) touchVariant {
		return touchVariant{name: name, title: title, change: func(p touch.Press, _ *rand.Rand) touch.Press { return change(p) }}
	}
	return append(variants,
		without("without_drift", "without drift", touch.Press.WithoutDrift),
		without("without_dynamics", "without within-press dynamics", touch.Press.WithoutDynamics),
		without("without_drift_or_dynamics", "without either", func(p touch.Press) touch.Press { return p.WithoutDrift().WithoutDynamics() }))
}

func (v touchVariant) apply(subjects []touchSubject) []touchSubject {
	if v.change == nil {
		return subjects
	}
	rng := rand.New(rand.NewPCG(1, 1))
	change := func(presses []touch.Press) []touch.Press {
		changed := make([]touch.Press, len(presses))
		for i, p := range presses {
			changed[i] = v.change(p, rng)
		}
		return changed
	}
	changed := make([]touchSubject, len(subjects))
	for i, s := range subjects {
		changed[i] = touchSubject{name: s.name, test: change(s.test)}
		for _, sitting := range s.enroll {
			changed[i].enroll = append(changed[i].enroll, change(sitting))
		}
	}
	return changed
}

// touchScores are those of windows against one subject's model.
type touchScores struct {
	name      string
	owner     []float64
	strangers map[int][]float64 // by subject
}

func scoreTouch(ctx context.Context, subjects []touchSubject, settings TouchSettings, shipped bool, progress Progress) ([]touchScores, error) {
	enroll, err := touchEnroller(ctx, subjects, settings.Model, shipped)
	if err != nil {
		return nil, err
	}
	errs := make([]error, len(subjects))
	scores, err := ForEach(ctx, len(subjects), progress, func(i int) touchScores {
		score, negatives, err := enroll(i)
		if err != nil {
			errs[i] = fmt.Errorf("subject %q: %w", subjects[i].name, err)
			return touchScores{}
		}
		windows := func(presses []touch.Press) (scores []float64) {
			for window := range slices.Chunk(presses[:len(presses)-len(presses)%settings.Window], settings.Window) {
				scores = append(scores, score(window))
			}
			return scores
		}
		s := touchScores{subjects[i].name, windows(subjects[i].test), map[int][]float64{}}
		for _, other := range strangers(i, len(subjects)) {
			if !slices.Contains(negatives, other) {
				s.strangers[other] = windows(subjects[other].test)
			}
		}
		return s
	})
	return scores, cmp.Or(err, cmp.Or(errs...))
}
