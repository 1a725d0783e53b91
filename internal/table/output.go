package table

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/tactus-auth/tactus/timeline"
)

// An output is samples laid out as the rows and columns of one table.
type output struct {
	samples iter.Seq[Sample]
	fields  []*field
}

type field = Column[*outputRow]

// An outputRow is a keystroke or a pointer's event. It has NaN for the times of
// the other kind.
type outputRow struct {
	*Sample
	timeline.Keystroke
	time      float64
	eventType string
	touch     *Touch
	segment   int
	field     string
	entry     float64 // NaN outside an entry
	pasted    float64 // NaN but for a paste, whose time is in Press
}

// A survey is what a first pass finds that the columns must hold.
type survey struct {
	labels                     map[string]bool
	sessions, steps, segments  bool
	keys, touches, pointer     bool
	entries, pastes, fractions bool
	measures                   [measureCount]bool
}

func takeSurvey(samples iter.Seq[Sample]) (survey, error) {
	v, segments := survey{labels: map[string]bool{}}, segmentCounter{}
	for s := range samples {
		if s.Subject == "" {
			return v, errors.New("a sample has no subject")
		}
		if s.Touches != nil && len(s.Touches) != s.Timeline.Len() {
			return v, fmt.Errorf("subject %q has %d touches for %d keystrokes", s.Subject, len(s.Touches), s.Timeline.Len())
		}
		for name := range s.Labels {
			v.labels[name] = true
		}
		v.sessions, v.steps = v.sessions || s.Session != "", v.steps || s.Timeline.TimerStep > 0
		v.keys, v.touches, v.pointer = v.keys || s.Timeline.Len() > 0, v.touches || s.Touches != nil, v.pointer || len(s.Pointer) > 0
		v.entries, v.pastes = v.entries || len(s.Entries) > 0, v.pastes || len(s.Pastes) > 0
		for r := range segments.rows(&s) {
			v.segments = v.segments || r.segment > 1
			v.fractions = v.fractions || hasFraction(r.Press) || hasFraction(r.Release) || hasFraction(r.time)
			if r.touch != &noTouch {
				for i, measure := range r.touch.measures() {
					v.measures[i] = v.measures[i] || !math.IsNaN(*measure)
				}
			}
		}
	}
	if most := maxColumns - int(roleCount); len(v.labels) > most {
		return v, fmt.Errorf("the samples have more than %d different labels", most)
	}
	return v, nil
}

func newOutput(samples iter.Seq[Sample]) (*output, error) {
	v, err := takeSurvey(samples)
	if err != nil {
		return nil, err
	}
	t := &output{samples: samples}
	add := func(wanted bool, r role, f field) {
		if f.Name = r.String(); wanted {
			t.fields = append(t.fields, &f)
		}
	}
	whole, keys := !v.fractions, v.keys || v.entries || v.pastes || !v.pointer
	add(true, roleSubject, field{Text: func(r *outputRow) string { return r.Subject }})
	add(v.sessions, roleSession, field{Text: func(r *outputRow) string { return r.Session }})
	add(v.segments, roleSegment, field{Number: func(r *outputRow) float64 { return float64(r.segment) }, Whole: true})
	add(v.entries, roleField, field{Text: func(r *outputRow) string { return r.field }})
	add(v.entries, roleEntry, field{Number: func(r *outputRow) float64 { return r.entry }, Whole: true})
	add(v.touches, roleKey, field{Text: func(r *outputRow) string { return r.touch.Key }})
	add(keys, rolePress, field{Number: func(r *outputRow) float64 { return r.Press }, Whole: whole})
	add(keys, roleRelease, field{Number: func(r *outputRow) float64 { return r.Release }, Whole: whole})
	add(v.pointer, roleTime, field{Number: func(r *outputRow) float64 { return r.time }, Whole: whole})
	add(v.pointer, roleType, field{Text: func(r *outputRow) string { return r.eventType }})
	add(v.steps, roleTimerStep, field{Number: func(r *outputRow) float64 { return r.Timeline.TimerStep }})
	add(v.pastes, rolePasted, field{Number: func(r *outputRow) float64 { return r.pasted }, Whole: true})
	for i, measured := range v.measures {
		add(measured, roleX+role(i), field{Number: func(r *outputRow) float64 { return *r.touch.measures()[i] }})
	}
	for _, name := range slices.Sorted(maps.Keys(v.labels)) {
		t.fields = append(t.fields, &field{Name: t.freeName(name, v.touches || v.pointer), Text: func(r *outputRow) string { return r.Labels[name] }})
	}
	return t, nil
}

func hasFraction(v float64) bool { return !isWhole(v) && !math.IsNaN(v) }

func isWhole(v float64) bool { return v == math.Trunc(v) && math.Abs(v) < 1<<53 }

// freeName returns a name under which a label is not taken for another column.
func (t *output) freeName(name string, places bool) string {
	r, isRole := roleNamed(name)
	ignored := r == roleType || r >= roleHold && r <= roleFlight || r >= roleX && !places
	if r == roleField || r == roleEntry { // Neither means anything without the other.
		ignored = !slices.ContainsFunc(t.fields, func(f *field) bool { return fold(f.Name) == "field" || fold(f.Name) == "entry" })
	}
	if isRole && !ignored || slices.ContainsFunc(t.fields, func(f *field) bool { return fold(f.Name) == fold(name) }) {
		return t.freeName("label_"+name, places)
	}
	return name
}

// rows yields one reused row for each keystroke and event.
func (t *output) rows() iter.Seq[*outputRow] {
	return func(yield func(*outputRow) bool) {
		segments := segmentCounter{}
		for s := range t.samples {
			for r := range segments.rows(&s) {
				if !yield(r) {
					return
				}
			}
		}
	}
}

// A segmentCounter numbers together the segments, and the entries, of samples with
// the same subject and session, since they will be read as one.
type segmentCounter map[[2]string]struct{ segments, entries int }

// rows yields a sample's keystrokes, its pastes, its entries and then its pointer's events.
func (c segmentCounter) rows(s *Sample) iter.Seq[*outputRow] {
	return func(yield func(*outputRow) bool) {
		name := [2]string{s.Subject, s.Session}
		count := c[name]
		first, touches := count.segments+1, s.Touches
		r := &outputRow{Sample: s, time: math.NaN(), entry: math.NaN(), pasted: math.NaN(), touch: &noTouch}
		for i, segment := range s.Timeline.Segments {
			r.segment = first + i
			for _, r.Keystroke = range segment {
				if len(touches) > 0 {
					r.touch, touches = &touches[0], touches[1:]
				}
				if !yield(r) {
					return
				}
			}
		}
		last, place := r.segment, noTouch
		r.Release, r.touch = math.NaN(), &noTouch
		for _, p := range s.Pastes {
			r.segment, r.Press, r.pasted = first+max(len(s.Timeline.Head(p.After).Segments)-1, 0), p.Time, float64(p.Characters)
			if !yield(r) {
				return
			}
		}
		r.pasted = math.NaN()
		for _, e := range s.Entries {
			count.entries++
			r.segment, r.field, r.entry = first, e.Field, float64(count.entries)
			for _, r.Keystroke = range e.Keys {
				if !yield(r) {
					return
				}
			}
		}
		r.Press, r.Release, r.field, r.entry, r.touch = math.NaN(), math.NaN(), "", math.NaN(), &place
		for _, e := range s.Pointer {
			r.time, r.eventType, r.segment = e.Time, typeName(e), first+int(e.Segment-s.Pointer[0].Segment)
			place.X, place.Y, place.Pressure, place.Size = e.X, e.Y, e.Pressure, e.Size
			if !yield(r) {
				return
			}
		}
		count.segments = max(count.segments, last, r.segment)
		c[name] = count
	}
}

// typeName spells out a button that has no place to tell it from a key.
func typeName(e timeline.PointerEvent) string {
	if placed := math.Abs(e.X)+math.Abs(e.Y) > 0; e.Type >= timeline.ButtonDown && !placed {
		return "mouse" + e.Type.String()
	}
	return e.Type.String()
}
