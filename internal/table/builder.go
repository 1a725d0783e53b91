package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/tactus-auth/tactus/timeline"
)

// A sampleBuilder collects the rows of one sample.
type sampleBuilder struct {
	subject, session string
	rows             int
	unspent          int // Bytes taken for its names and labels, and not yet counted towards the file's limit.
	timerStep        float64
	labels           map[string]labelValue
	parts            []*part
	laterParts       map[partName]*part // All but the first.
}

type labelValue struct {
	text   string
	varies bool
}

// A partName holds the segment column, or else the field and entry columns.
type partName struct{ segment, field, entry string }

// A part is the rows of a sample that are on one clock.
// Its typing is either in keys and tags, or in events.
type part struct {
	name    partName
	start   role  // What the keys have in place of presses, until their intervals are summed.
	broken  error // Why an entry cannot be used.
	keys    []timeline.Keystroke
	tags    []timeline.Tag
	events  []timeline.Event
	touches []Touch
	pointer []timeline.PointerEvent
	pastes  []timeline.Paste
}

// overhead is about the memory that a sample, a part or a label takes, besides its text.
const overhead = 200

// noteLabel records more cells of a label's column. It reports true the first
// time that the label has a second value. Empty cells are ignored.
func (d *sampleBuilder) noteLabel(name string, cells [][]byte) bool {
	value := d.labels[name]
	if value.varies {
		return false
	}
	for _, cell := range cells {
		if len(cell) == 0 || value.text == string(cell) {
			continue
		}
		if d.labels == nil {
			d.labels = map[string]labelValue{}
		}
		value = labelValue{string(cell), value.text != ""}
		d.unspent += overhead + len(cell)
		if d.labels[name] = value; value.varies {
			return true
		}
	}
	return false
}

// fewRows is so few that a column of keys could be constant by chance.
const fewRows = 20

// finish cleans the rows and returns the sample. variable lists the labels that
// vary in any sample.
func (d *sampleBuilder) finish(report *Report, variable map[string]bool) Sample {
	s := Sample{Subject: d.subject, Session: d.session, Timeline: timeline.Timeline{TimerStep: d.timerStep}}
	for name, value := range d.labels {
		if value.varies || variable[name] && d.rows < fewRows {
			continue
		}
		if s.Labels == nil {
			s.Labels = map[string]string{}
		}
		s.Labels[name] = strings.ToValidUTF8(value.text, "\uFFFD")
	}
	touched := 0
	for _, p := range d.parts {
		if p.name.field == "" {
			touched += len(p.touches)
		}
	}
	for _, p := range d.parts {
		t, tags, drops := p.clean()
		report.Drops.Add(drops)
		if p.name.field != "" {
			// Without one of its keys, the others would be compared with the wrong ones.
			if unusable(drops) > 0 && p.broken == nil {
				p.broken = errors.New("a key has no usable times")
			}
			s.addEntry(p, t, report)
			t = timeline.Timeline{}
		}
		s.addPastes(p, t)
		report.Keystrokes += t.Len()
		s.Timeline.Segments = append(s.Timeline.Segments, t.Segments...)
		for i := 0; touched > 0 && i < t.Len(); i++ {
			touch := noTouch
			if tags != nil && tags[i].Row > 0 {
				touch = p.touches[tags[i].Row-1]
			}
			s.Touches = append(s.Touches, touch)
		}
		if len(p.pointer) > 0 {
			s.Pointer, drops = timeline.AppendPointer(s.Pointer, p.pointer)
			report.Drops.Add(drops)
		}
		*p = part{} // The raw rows can go.
	}
	report.PointerEvents += len(s.Pointer)
	return s
}

func (s *Sample) addEntry(p *part, t timeline.Timeline, report *Report) {
	if t.Len() == 0 {
		return
	}
	e := timeline.Entry{Field: p.name.field, Keys: t.Segments[0]}
	err := cmp.Or(p.broken, e.Check())
	if len(t.Segments) > 1 && p.broken == nil {
		err = errors.New("its clock restarts")
	}
	if err == nil {
		s.Entries, report.Entries = append(s.Entries, e), report.Entries+1
		return
	}
	if report.InBadEntries == 0 {
		report.FirstBadEntry = fmt.Sprintf("field %.40q of subject %.40q: %v", e.Field, s.Subject, err)
	}
	report.InBadEntries += t.Len()
}

// noTouch stands for a keystroke on a real keyboard among touches.
var noTouch = func() (t Touch) {
	for _, measure := range t.measures() {
		*measure = math.NaN()
	}
	return t
}()

func (p *part) clean() (timeline.Timeline, []timeline.Tag, timeline.Drops) {
	if p.events != nil {
		return timeline.Pair(p.events)
	}
	if p.tags != nil {
		p.tags = append(p.tags, make([]timeline.Tag, len(p.keys)-len(p.tags))...)
	}
	t, drops := timeline.Clean(p.keys, p.tags)
	return t, p.tags, drops
}
