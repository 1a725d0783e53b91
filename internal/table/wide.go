package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tactus-auth/tactus/timeline"
)

// A wide table has a row for each entry, and columns for each of its keys, such
// as H.a, DD.a.b and H.b. A pattern with a * names all the columns of one time.

// wideField names the text of a wide table that has no field column.
const wideField = "phrase"

func isPattern(name string) bool { return strings.Contains(name, "*") }

// stem returns the part of name that the pattern's * stands for.
func stem(pattern, name string) (string, bool) {
	before, after, _ := strings.Cut(strings.ToLower(pattern), "*")
	name, starts := strings.CutPrefix(strings.ToLower(name), before)
	name, ends := strings.CutSuffix(name, after)
	return name, starts && ends
}

// findSeries returns the columns that match a pattern: in the order of their
// numbers, if they all have one, and else in the file's.
func (l *layout) findSeries(pattern string) (found []int) {
	numbers := map[int]int{}
	for i, name := range l.names[:l.width()] {
		if s, ok := stem(pattern, name); ok {
			if n, err := strconv.Atoi(fold(s)); err == nil {
				numbers[i] = n
			}
			found = append(found, i)
		}
	}
	if len(numbers) == len(found) {
		slices.SortStableFunc(found, func(a, b int) int { return cmp.Compare(numbers[a], numbers[b]) })
	}
	return found
}

func (l *layout) stems(r role) (stems []string) {
	for _, i := range l.series[r] {
		s, _ := stem(l.mapping.names[r], l.names[i])
		stems = append(stems, fold(s))
	}
	return stems
}

// end is the role that tells when a keystroke ends.
func (l *layout) end() role {
	if l.has(roleRelease) {
		return roleRelease
	}
	return roleHold
}

// checkSeries makes sure that the columns of a wide table pair up.
func (l *layout) checkSeries() error {
	for r, series := range l.series {
		if isTime := role(r) == l.start || role(r) == l.end(); l.has(role(r)) && (series != nil) != (isTime && l.isWide()) {
			return errors.New("--columns: in a table with a row for each entry, every time needs a pattern with *, and nothing else can have one")
		}
	}
	if !l.isWide() || !l.hasHolds() {
		return nil
	}
	starts, ends := l.stems(l.start), l.stems(l.end())
	// There is a column for each key, or an interval between each two.
	forEach := len(starts) == len(ends) && (l.start == rolePress || slices.Equal(starts, ends))
	if between := len(starts) == len(ends)-1 && l.start != rolePress; !forEach && !between {
		return misfit{cause: fmt.Errorf("%q matches %d columns and %q matches %d, which do not pair up",
			l.nameOf(l.start), len(starts), l.nameOf(l.end()), len(ends))}
	}
	if _, err := strconv.Atoi(starts[0]); err == nil {
		return nil
	}
	// Where columns are named after keys, as DD.a.b is after H.a, the names show the order.
	named, misplaced := true, -1
	for i, start := range starts {
		named = named && slices.ContainsFunc(ends, func(end string) bool { return strings.HasPrefix(start, end) })
		if !strings.HasPrefix(start, ends[i]) && misplaced < 0 {
			misplaced = i
		}
	}
	if named && misplaced >= 0 {
		return fmt.Errorf("column %q does not go with %q; put the columns in the order in which the keys were typed",
			l.names[l.series[l.start][misplaced]], l.names[l.series[l.end()][misplaced]])
	}
	return nil
}

// parseSeries sets r.series to the times of a wide table, by role and then by column.
func (r *reader) parseSeries() {
	for of, columns := range r.layout.series {
		for _, i := range columns {
			r.notation.detect(r.columns[i].text, r.layout.scales[of] > 1)
		}
	}
	for of, columns := range r.layout.series {
		r.series[of] = resized(r.series[of], len(columns))
		for j, i := range columns {
			r.series[of][j] = r.parseNumbers(r.series[of][j], role(of), i)
		}
	}
}

// addWideRow adds a row as an entry.
func (r *reader) addWideRow(d *sampleBuilder, row int) {
	starts, ends := r.series[r.layout.start], r.series[r.layout.end()]
	p := &part{name: partName{field: cmp.Or(string(r.cell(roleField, row)), wideField)}, start: r.layout.start}
	// Intervals lie between keys, so there is one fewer, unless the first key has its own.
	first := 0
	if p.start != rolePress && len(starts) != len(ends) {
		first = 1
	}
	for i := range first + len(starts) {
		start, end := math.NaN(), math.NaN()
		if i >= first {
			start = starts[i-first][row]
		}
		if len(ends) > 0 {
			end = ends[i][row]
		}
		p.keys = append(p.keys, r.layout.keystroke(start, end))
	}
	// A shorter text leaves the last columns empty.
	for len(p.keys) > 1 && isBlank(p.keys[len(p.keys)-1]) {
		p.keys = p.keys[:len(p.keys)-1]
	}
	r.packed += len(p.keys) - 1
	d.parts, d.unspent = append(d.parts, p), d.unspent+overhead+len(p.name.field)
}

func isBlank(k timeline.Keystroke) bool { return math.IsNaN(k.Press) && math.IsNaN(k.Release) }
