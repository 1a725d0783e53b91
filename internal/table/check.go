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
	if d.rows == 1 && len(keys) > 0 && (len(keys) == 1 && math.IsNaN(keys[0].Press) || slices.Contains(footerNames, fold(d.subject))) {
		r.builders, r.packed = r.builders[:len(r.builders)-1], r.packed-len(keys)+1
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
		return misfit{cause: fmt.Errorf("%s (%d of %d rows cannot be read)", r.report.FirstUnreadable, r.report.Unreadable, r.report.Rows)}
	}
	return nil
}

var errRoundedTimes = errors.New("many rows have the same time, as when a spreadsheet rounded them or they are whole seconds; " +
	"export the original again with all its digits")

// doubtEntries notes entries that were read as free typing for want of a column.
func (r *reader) doubtEntries(samples []Sample) {
	l := r.layout
	hasOne := slices.Contains(l.folded, roleEntry.String()) != slices.Contains(l.folded, roleField.String())
	if hasOne && !l.has(roleEntry) && !l.has(roleSegment) && slices.ContainsFunc(samples, func(s Sample) bool { return len(s.Timeline.Segments) > 1 }) {
		r.report.doubt("it is read as free typing whose clock restarts, since entries need both the columns field and entry")
	}
}

// checkYield refuses a file of which cleaning dropped most of the typing.
func (r *reader) checkYield() error {
	drops := r.report.Drops
	typing := r.report.Rows + r.packed - drops[timeline.Modifier] - drops[timeline.AutoRepeat] - drops[timeline.Click] - drops[timeline.NotKeystroke]
	if r.report.Keystrokes > 0 {
		typing -= r.report.PointerEvents // They must not hide damage to the typing.
	}
	lost := r.report.Unreadable + r.report.InBadEntries + unusable(drops)
	switch {
	case 2*lost > typing:
		return misfit{cause: fmt.Errorf("most rows are unusable (%s)", r.report.reasons())}
	case 10*drops[timeline.Duplicate] > 9*(typing-lost):
		return errRoundedTimes
	}
	return nil
}

// unusable counts the rows that were dropped for their times.
func unusable(drops timeline.Drops) int {
	return drops[timeline.BadTime] + drops[timeline.NoRelease] + drops[timeline.NoPress] + drops[timeline.NegativeHold] + drops[timeline.LongHold]
}

// A typicalTiming holds medians of the raw times of some rows. What is unknown is NaN.
type typicalTiming struct {
	hold, interval, release float64
	motion                  float64 // between the events of a pointer
	speed                   float64 // of the pointer, in pixels for each unit of time

	// The shares of the rows whose time is the same as in the row before, and earlier.
	repeats, falls float64
}

// measureTiming takes medians over the first rows of each part, up to a number
// that is ample for telling units apart.
func measureTiming(parts []*part) typicalTiming {
	const perPart, enough, fewIntervals = 256, 2048, 4
	var holds, intervals, releases, presses, motions, speeds []float64
	var steps, repeats, falls float64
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
				if distance := math.Hypot(p.pointer[i].X-p.pointer[i-1].X, p.pointer[i].Y-p.pointer[i-1].Y); distance > 0 {
					speeds = append(speeds, distance/gap)
				}
			}
		}
		for i := 1; i < len(presses); i++ {
			if steps++; presses[i] == presses[i-1] {
				repeats++
			} else if presses[i] < presses[i-1] {
				falls++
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
	if len(speeds) < 2*fewIntervals {
		speeds = nil
	}
	if len(motions) < fewRows {
		motions = nil
	}
	if steps < 2*fewIntervals {
		steps = math.NaN()
	}
	return typicalTiming{
		hold: quantile(holds, 0.5), interval: quantile(intervals, 0.5), release: quantile(releases, 0.5),
		motion: quantile(motions, 0.5), speed: quantile(speeds, 0.5), repeats: repeats / steps, falls: falls / steps,
	}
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
// a moving pointer reports every 0.125 to 200, and covers a few pixels in each.
func (p typicalTiming) unit() string {
	held, alone := p.hold > 0, math.IsNaN(p.interval)
	switch {
	case alone && (p.motion < 0.11 || p.speed > 30 && !(p.motion >= 0.9)):
		return "s"
	case alone && p.motion > 9e5:
		return "ns"
	case alone && p.motion > 900:
		return "us"
	case p.interval < 5 && (!held || p.hold < 5), alone && held && p.hold < 1:
		return "s"
	case p.hold > 1e7 && (alone || p.interval > 1e7), !held && p.interval > 2e7:
		return "ns"
	case p.hold > 5e5 && (alone || p.interval > 5e5), !held && p.interval > 8e5: // as .NET counts
		return "ticks"
	case p.hold > timeline.MaxHold && (alone || p.interval > timeline.MaxHold), !held && p.interval > 3e4:
		return "us"
	}
	return "ms"
}

var unitNames = map[string]string{"s": "seconds", "us": "microseconds", "ns": "nanoseconds", "ticks": "ticks of 100 ns"}

// checkTimes refuses times that are rounded, in the wrong columns or in the wrong unit.
func (r *reader) checkTimes(parts []*part) error {
	l, p := r.layout, measureTiming(parts)
	switch {
	case p.repeats > 1.0/3 && !(p.interval < 1000) && !(p.hold > 0):
		return errRoundedTimes
	case looksSwapped(parts):
		return misfit{fmt.Errorf("releases come before their presses, so down and up look swapped in column %q", l.nameOf(roleType)), l.withTypesSwapped()}
	case p.hold < 0 && l.has(roleRelease):
		press, release, options := l.nameOf(rolePress), l.nameOf(roleRelease), l.mapping.options
		if p.release >= 0 && p.release < 1000 && p.hold < -p.release && p.hold < -2*p.interval {
			return misfit{fmt.Errorf("column %q looks like hold times, not release times", release),
				l.columns.with(roleRelease, "", "").with(roleHold, release, options[roleRelease])}
		}
		return misfit{errors.New("releases come before their presses, so the columns look swapped"),
			l.columns.with(rolePress, release, options[roleRelease]).with(roleRelease, press, options[rolePress])}
	case l.has(rolePress) && p.falls > 0.25 && (p.hold > 3*p.interval || !l.hasHolds() && p.interval < 20):
		// Shuffled times would be typing once sorted, but these pile up.
		return misfit{fmt.Errorf("column %q rises and falls, so it looks like intervals between keys, not times", l.nameOf(rolePress)),
			l.columns.with(rolePress, "", "").with(roleGap, l.nameOf(rolePress), l.mapping.options[rolePress])}
	}
	return r.checkUnits(p)
}

// withTypesSwapped returns the user's columns with down and up exchanged, if they map those values.
func (l *layout) withTypesSwapped() Columns {
	option := l.columns.options[roleType]
	if swapped := strings.NewReplacer("=down", "=up", "=up", "=down").Replace(option); swapped != option {
		return l.columns.with(roleType, l.nameOf(roleType), swapped)
	}
	return l.columns.with(roleType, l.nameOf(roleType), "down=up:up=down")
}

func (r *reader) checkUnits(p typicalTiming) error {
	l, unit := r.layout, p.unit()
	inUnit := func(unit string, roles ...role) error {
		fix := l.columns
		for _, of := range roles {
			if l.has(of) {
				fix = fix.with(of, l.nameOf(of), unit)
			}
		}
		otherwise := "if they are right as they are, give the unit :ms"
		if unit == "s" && !r.notation.detected && len(r.text[l.clock()]) > 0 {
			otherwise += "; if their points separate thousands, save them without"
		}
		return misfit{fmt.Errorf("the times in %q look like %s, not milliseconds (%s)", l.nameOf(roles[0]), unitNames[unit], otherwise), fix}
	}
	stated := l.scales[l.clock()]
	if unit == "ms" && l.has(roleHold) { // Holds and presses may each have their own unit.
		alone := typicalTiming{hold: p.hold, interval: math.NaN(), motion: math.NaN()}
		if unit := alone.unit(); unit != "ms" && l.scales[roleHold] == 0 {
			return inUnit(unit, roleHold)
		}
		if unit := (typicalTiming{interval: p.interval}).unit(); unit != "ms" && stated == 0 && !math.IsNaN(p.interval) {
			return inUnit(unit, l.start)
		}
	}
	switch {
	case unit == "ms" && stated == 0:
		if r.notation.eitherWay && !r.notation.detected {
			r.report.doubt("times such as 1.250 are read with a decimal point; if it separates thousands, save them without, and if not, give the unit :ms")
		}
		return r.checkSamples()
	case unit == "ms" || stated == 1:
		return nil
	case stated != 0 && math.IsNaN(p.interval) && p.motion > 0:
		return misfit{cause: fmt.Errorf("in the unit given, the pointer typically reports every %.3g ms; check the units", p.motion)}
	case stated != 0:
		return misfit{cause: fmt.Errorf("in the unit given, keys are typically %.3g ms apart, which is not typing; check the units", p.interval)}
	}
	return inUnit(unit, l.clock(), roleRelease, roleHold, roleTime)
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
