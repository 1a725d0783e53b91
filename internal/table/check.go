package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tactus-auth/tactus/timeline"
)

// dropFooter drops a note or a sum below the table: a last row that would be a
// sample by itself, and has no time or a name like "Total".
func (r *reader) dropFooter() {
	if len(r.builders) < 2 {
		return
	}
	d := r.builders[len(r.builders)-1]
	keys := d.parts[0].keys
	if d.rows == 1 && len(keys) == 1 && (math.IsNaN(keys[0].Press) || slices.Contains(footerNames, fold(d.subject))) {
		r.builders = r.builders[:len(r.builders)-1]
		r.report.Drops[timeline.NotKeystroke]++
	}
}

var footerNames = []string{"total", "totals", "grandtotal", "sum", "average", "mean"}

// checkRows refuses a file in which over 5% of rows are unreadable, since the
// rest is then likely to be misread too.
func (r *reader) checkRows() error {
	switch {
	case r.report.Rows == 0:
		return errors.New("there are no rows below the header")
	case 20*r.report.Unreadable > r.report.Rows:
		return fmt.Errorf("%s (%d of %d rows cannot be read)", r.report.FirstUnreadable, r.report.Unreadable, r.report.Rows)
	}
	return nil
}

// checkYield refuses a file of which cleaning dropped most of the typing.
func (r *reader) checkYield() error {
	drops := r.report.Drops
	typing := r.report.Rows - drops[timeline.Modifier] - drops[timeline.AutoRepeat] - drops[timeline.Click] - drops[timeline.NotKeystroke]
	if r.report.Keystrokes > 0 {
		typing -= r.report.PointerEvents // They must not hide damage to the typing.
	}
	unusable := r.report.Unreadable + r.report.InBadEntries + drops[timeline.BadTime] + drops[timeline.NoRelease] + drops[timeline.NoPress] +
		drops[timeline.NegativeHold] + drops[timeline.LongHold]
	switch {
	case 2*unusable > typing:
		return fmt.Errorf("most rows are unusable (%s); check that the columns and units are right, or set them with --columns", r.report.reasons())
	case 10*drops[timeline.Duplicate] > 9*typing:
		return errors.New("nearly all rows have the same times; if a spreadsheet rounded them, export the original again with all its digits")
	}
	return nil
}

// A typicalTiming holds medians of the raw times of some rows. What is unknown is NaN.
type typicalTiming struct {
	hold, interval, release float64
	motion                  float64 // between the events of a pointer
}

// measureTiming takes medians over the first rows of each part, up to a number
// that is ample for telling units apart.
func measureTiming(parts []*part) typicalTiming {
	const perPart, enough, fewIntervals = 256, 2048, 4
	var holds, intervals, releases, presses, motions []float64
	for _, p := range parts {
		presses = presses[:0]
		for _, k := range p.keys[:min(len(p.keys), perPart)] {
			presses = append(presses, k.Press)
			if hold := k.Hold(); !math.IsNaN(hold) {
				holds, releases = append(holds, hold), append(releases, k.Release)
			}
		}
		for _, e := range p.events[:min(len(p.events), 2*perPart)] {
			if e.Down {
				presses = append(presses, e.Time)
			}
		}
		for i := 1; i < min(len(p.pointer), perPart) && len(motions) < enough; i++ {
			if gap := math.Abs(p.pointer[i].Time - p.pointer[i-1].Time); gap > 0 && p.pointer[i].Type == timeline.Move {
				motions = append(motions, gap)
			}
		}
		slices.Sort(presses)
		for i := 1; i < len(presses); i++ {
			if interval := presses[i] - presses[i-1]; interval > 0 {
				intervals = append(intervals, interval)
			}
		}
		if len(intervals)+len(holds) > 2*enough {
			break
		}
	}
	if len(intervals) < fewIntervals {
		intervals = nil
	}
	if len(motions) < fewRows {
		motions = nil
	}
	return typicalTiming{quantile(holds, 0.5), quantile(intervals, 0.5), quantile(releases, 0.5), quantile(motions, 0.5)}
}

func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)))]
}

// unit returns the unit that the times seem to be in, if they are taken to be
// milliseconds. People hold keys for about 100 ms and press one every 200;
// a moving pointer reports every 0.125 to 200.
func (p typicalTiming) unit() string {
	held, alone := p.hold > 0, math.IsNaN(p.interval)
	switch {
	case alone && p.motion < 0.11:
		return "s"
	case alone && p.motion > 9e5:
		return "ns"
	case alone && p.motion > 900:
		return "us"
	case p.interval < 5 && (!held || p.hold < 5), alone && held && p.hold < 1:
		return "s"
	case p.hold > 1e7 && (alone || p.interval > 1e7), !held && p.interval > 2e7:
		return "ns"
	case p.hold > timeline.MaxHold && (alone || p.interval > timeline.MaxHold), !held && p.interval > 3e4:
		return "us"
	}
	return "ms"
}

var unitNames = map[string]string{"s": "seconds", "us": "microseconds", "ns": "nanoseconds"}

// checkTimes refuses times in the wrong unit or the wrong columns.
func (r *reader) checkTimes(parts []*part) error {
	l, p := r.layout, measureTiming(parts)
	if looksSwapped(parts) {
		return fmt.Errorf("releases come before their presses, so down and up look swapped in column %q; exchange them", l.nameOf(roleType))
	}
	if p.hold < 0 && l.has(roleRelease) {
		press, release := l.nameOf(rolePress), l.nameOf(roleRelease)
		if p.release >= 0 && p.release < 1000 && p.hold < -p.release && p.hold < -2*p.interval {
			return fmt.Errorf("column %q looks like hold times, not release times; if so, rename it to hold_ms or use --columns hold_ms=%s", release, release)
		}
		return fmt.Errorf("releases come before their presses, so the columns look swapped; if so, use --columns press_ms=%s,release_ms=%s", release, press)
	}
	stated := max(l.scales[rolePress], l.scales[roleTime])
	unit := p.unit()
	switch {
	case unit == "ms" && stated == 0:
		return r.checkSamples()
	case unit == "ms" || stated == 1:
		return nil
	case stated != 0 && math.IsNaN(p.interval) && p.motion > 0:
		return fmt.Errorf("in the unit given, the pointer typically reports every %.3g ms; check the units in --columns", p.motion)
	case stated != 0:
		return fmt.Errorf("in the unit given, keys are typically %.3g ms apart, which is not typing; check the units in --columns", p.interval)
	}
	var fix []string
	for of := rolePress; of <= roleTime; of++ {
		if l.has(of) {
			fix = append(fix, fmt.Sprintf("%s=%s:%s", of, l.nameOf(of), unit))
		}
	}
	otherwise := "or :ms, if they are right as they are"
	if unit == "s" && !r.notation.detected && len(r.text[rolePress])+len(r.text[roleTime]) > 0 {
		otherwise += "; if their points separate thousands, save them without"
	}
	return fmt.Errorf("the times look like %s, not milliseconds; if so, use --columns %s (%s)", unitNames[unit], strings.Join(fix, ","), otherwise)
}

// checkSamples finds a sample in seconds among others in milliseconds.
func (r *reader) checkSamples() error {
	for _, d := range r.builders {
		keys := d.parts[0].keys
		// The first rows show quickly that a sample is in milliseconds.
		if len(keys) < fewRows || math.Abs(keys[fewRows-1].Press-keys[0].Press) > 10*fewRows {
			continue
		}
		if p := measureTiming(d.parts); p.unit() == "s" && p.hold > 0 && p.hold < 1 {
			return fmt.Errorf("the times of subject %.40q look like seconds, but the others like milliseconds; give the whole file one unit", d.subject)
		}
	}
	return nil
}

// nameOf returns a column's name in a form that can be pasted into --columns.
func (l *layout) nameOf(r role) string {
	name := l.names[l.index[r]]
	if strings.ReplaceAll(strings.ToLower(name), "_", "") == fold(name) {
		return name
	}
	return fold(name)
}
