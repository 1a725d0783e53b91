package eval

import (
	"iter"
	"maps"
	"slices"

	"github.com/tactus-auth/tactus/internal/table"
)

// Scores are the comparisons behind a measurement.
type Scores struct {
	names     []string // of the values
	hasFields bool
	rows      iter.Seq[*Score]
}

// A Score is one probe's comparison with one profile.
type Score struct {
	subject, profile, field string
	probe                   int // among the subject's, from zero
	values                  []float32
}

// Sheet lays the scores out as a table.
func (s Scores) Sheet() table.Sheet[*Score] {
	type column = table.Column[*Score]
	columns := []*column{{Name: "subject", Text: func(s *Score) string { return s.subject }}}
	if s.hasFields {
		columns = append(columns, &column{Name: "field", Text: func(s *Score) string { return s.field }})
	}
	columns = append(columns,
		&column{Name: "probe", Whole: true, Number: func(s *Score) float64 { return float64(s.probe + 1) }},
		&column{Name: "profile", Text: func(s *Score) string { return s.profile }},
		&column{Name: "owner", Whole: true, Number: func(s *Score) float64 { return float64(oneIf(s.subject == s.profile)) }})
	for i, name := range s.names {
		columns = append(columns, &column{Name: name, Single: true, Number: func(s *Score) float64 { return float64(s.values[i]) }})
	}
	return table.Sheet[*Score]{Columns: columns, Rows: s.rows}
}

func oneIf(b bool) float32 {
	if b {
		return 1
	}
	return 0
}

// scoresOf lists attempts. Each name has its own, all against the same profiles.
func scoresOf(subjects, names []string, attempts ...[]attempt) Scores {
	return Scores{names: names, hasFields: attempts[0][0].entry.Field != "", rows: func(yield func(*Score) bool) {
		probes, s := map[int]int{}, &Score{values: make([]float32, len(names))}
		for i, a := range attempts[0] {
			s.subject, s.field, s.probe = subjects[a.profiles[0]], a.entry.Field, probes[a.profiles[0]]
			probes[a.profiles[0]]++
			for j, profile := range a.profiles {
				for k := range attempts {
					s.values[k] = attempts[k][i].scores[j]
				}
				if s.profile = subjects[profile]; !yield(s) {
					return
				}
			}
		}
	}}
}

// sampledScores lists each subject's comparisons with their own profile, and with those
// of their strangers. compare prepares a subject, and then gives the values of each in turn.
func (c Cohort) sampledScores(names []string, compare func(subject int) func(turn, profile int) []float32) Scores {
	return Scores{names: names, rows: func(yield func(*Score) bool) {
		for i, name := range c.names {
			values := compare(i)
			for turn, j := range slices.Insert(strangers(i, c.Subjects), 0, i) {
				if !yield(&Score{subject: name, profile: c.names[j], values: values(turn, j)}) {
					return
				}
			}
		}
	}}
}

// Scores compares every probe with every profile.
func (t Typing) Scores() Scores {
	names := append(kindNames[:], "baseline")[:len(t.scorers)]
	return Scores{names: names, rows: func(yield func(*Score) bool) {
		s := &Score{values: make([]float32, len(names))}
		for probe := range t.names {
			for profile := range t.names {
				for k, scorer := range t.scorers {
					s.values[k] = scorer.pair(probe, profile)
				}
				if s.subject, s.profile = t.names[probe], t.names[profile]; !yield(s) {
					return
				}
			}
		}
	}}
}

func touchScoreList(scores []touchScores) Scores {
	return Scores{names: []string{"score"}, rows: func(yield func(*Score) bool) {
		for i, profile := range scores {
			windows := maps.Clone(profile.strangers)
			windows[i] = profile.owner
			for _, subject := range slices.Sorted(maps.Keys(windows)) {
				for probe, score := range windows[subject] {
					if !yield(&Score{subject: scores[subject].name, profile: profile.name, probe: probe, values: []float32{float32(score)}}) {
						return
					}
				}
			}
		}
	}}
}

// scored is embedded in the measurements that keep their scores.
type scored struct{ scores Scores }

// Scores returns the comparisons behind the figures.
func (s scored) Scores() Scores { return s.scores }
