package table

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

// What loggers call their columns, folded. A guess from these is only ever
// advice: nothing is read by it until the user gives it as --columns.
var usualNames = map[role][]string{
	roleSubject: personWords,
	roleSession: strings.Fields("session sess sitting visit"),
	roleKey:     strings.Fields("key keys keypressed keyvalue char character letter button"),
	roleKeyCode: strings.Fields("keycode code vk virtualkey which scancode"),
	roleX:       strings.Fields("x posx xpos clientx pagex screenx mousex xcoordinate"),
	roleY:       strings.Fields("y posy ypos clienty pagey screeny mousey ycoordinate"),
	rolePress:   strings.Fields("press pressed down keydown keypress start"),
	roleRelease: strings.Fields("release released up keyup keyrelease end"),
	roleHold:    strings.Fields("hold h ht hl dwell dt du duration"),
	roleGap:     strings.Fields("gap dd pp ppd ft flight iki interval latency downdown"),
	roleFlight:  strings.Fields("ud rp rpd updown"),
}

// usuallyNames reports whether a folded name is a usual one for a role.
func usuallyNames(name string, r role) bool {
	for _, ending := range []string{"", "ms", "s", "sec", "time", "times", "timems", "timestamp"} {
		if word, ok := strings.CutSuffix(name, ending); ok && (ending == "" || r.isTime()) && namesOneOf(word, usualNames[r]) {
			return true
		}
	}
	return name == foldedRoleNames[r]
}

// A guesser finds the likely role of each column from its name and its values.
type guesser struct {
	preview
	numbers [][]float64 // Nil for a column of text.
	found   Columns
	claimed []int
}

// guess returns the columns that the table seems to have, apart from their units.
// It keeps what the user gave for anything but times.
func (p preview) guess(given Columns) Columns {
	g := guesser{preview: p, found: Columns{partitions: given.partitions}}
	for _, cells := range p.cells {
		g.numbers = append(g.numbers, numbersIn(cells))
	}
	for r := range roleCount {
		if name := given.names[r]; r.isTime() || r == roleType || name == "" {
			continue
		} else if found := p.find(name); found != nil || name == noColumn {
			g.found, g.claimed = g.found.with(r, name, given.options[r]), append(g.claimed, found...)
		}
	}
	for _, r := range []role{roleSubject, roleSession, roleX, roleY} {
		g.byName(r)
	}
	if g.wide() {
		return g.found
	}
	if !g.byName(roleKey) {
		g.byName(roleKeyCode)
	}
	if !g.events(g.namedTypes) && !g.pressAndRelease() && !g.events(g.twoValues) {
		if !g.byName(roleHold) {
			g.byName(roleRelease)
		}
		if !g.byName(rolePress) && !g.byName(roleGap) && !g.byName(roleFlight) {
			g.onlyClock()
		}
		// A row that is about a pair of keys has the hold of the first.
		g.found.toNext = slices.Contains(g.folded, "key1") && slices.Contains(g.folded, "key2")
	}
	g.unnamedKey()
	return g.found
}

// numbersIn returns the numbers or dates in cells, or nil if many hold anything else.
func numbersIn(cells []string) (numbers []float64) {
	var n notation
	for _, cell := range cells {
		n.detect([][]byte{[]byte(cell)}, false)
	}
	others := 0
	for _, cell := range cells {
		v, err := n.parse([]byte(cell))
		if err != nil {
			if v, err = parseDate([]byte(cell)); err != nil {
				others++
			}
		}
		numbers = append(numbers, v)
	}
	if 20*others > len(cells) || !slices.ContainsFunc(numbers, func(v float64) bool { return !math.IsNaN(v) }) {
		return nil
	}
	return numbers
}

// claim gives a column its role, which needs no mention if that is its name.
func (g *guesser) claim(r role, column int, option string) {
	if g.claimed = append(g.claimed, column); g.folded[column] != foldedRoleNames[r] || option != "" || r.isTime() {
		g.found = g.found.with(r, g.reference(column), option)
	}
}

// free returns the columns that have no role yet, and that pass the test.
func (g *guesser) free(test func(column int) bool) (columns []int) {
	for i := range g.names {
		if !slices.Contains(g.claimed, i) && test(i) {
			columns = append(columns, i)
		}
	}
	return columns
}

func (g *guesser) byName(r role) bool {
	if g.found.names[r] != "" {
		return true
	}
	columns := g.free(func(i int) bool {
		word, _, _ := strings.Cut(g.names[i], ".") // as in DD.key1.key2
		return (usuallyNames(g.folded[i], r) || r.isTime() && usuallyNames(fold(word), r)) && (!r.isNumber() || g.numbers[i] != nil)
	})
	if len(columns) == 0 {
		return false
	}
	if r == roleKey && g.numbers[columns[0]] != nil && slices.ContainsFunc(g.numbers[columns[0]], func(v float64) bool { return v > 9 }) {
		r = roleKeyCode
	}
	g.claim(r, columns[0], "")
	return true
}

// wide looks for many columns that start with the name of one time.
func (g *guesser) wide() bool {
	const fewest = 5
	find := func(r role) bool {
		for _, name := range g.names {
			rest := strings.TrimLeftFunc(name, unicode.IsLetter)
			word := name[:len(name)-len(rest)]
			if strings.IndexAny(rest, "._- ") == 0 {
				word += rest[:1]
			}
			if usuallyNames(fold(word), r) && len(g.findSeries(word+"*")) >= fewest {
				g.found = g.found.with(r, word+"*", "")
				return true
			}
		}
		return false
	}
	if find(rolePress) && find(roleRelease) {
		return true
	}
	if g.found.names[rolePress] == "" && !find(roleGap) && !find(roleFlight) {
		return false
	}
	find(roleHold)
	return true
}

// step returns the usual rise from row to row of a column that is a clock, and else NaN.
func (g *guesser) step(column int) float64 {
	var rises []float64
	falls, values := 0, g.numbers[column]
	for i := 1; i < len(values); i++ {
		if rise := values[i] - values[i-1]; rise > 0 {
			rises = append(rises, rise)
		} else if rise < 0 {
			falls++
		}
	}
	countsRows := quantile(rises, 0.1) == 1 && quantile(rises, 0.9) == 1
	if countsRows || 4*falls > len(rises) || 4*len(rises) < len(values)-1 {
		return math.NaN()
	}
	return quantile(rises, 0.5)
}

// clocks returns the free columns that rise as times do, the likeliest first.
func (g *guesser) clocks() []int {
	rank := func(column int) (rank int) {
		for _, word := range []string{"time", "client"} { // A server's clock is the coarser.
			if strings.Contains(g.folded[column], word) {
				rank--
			}
		}
		return rank
	}
	clocks := g.free(func(i int) bool { return g.step(i) > 0 })
	slices.SortStableFunc(clocks, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })
	return clocks
}

// events looks for a clock, and a column that isType accepts.
func (g *guesser) events(isType func(column int) (option string, ok bool)) bool {
	clocks := g.clocks()
	for _, column := range g.free(func(int) bool { return len(clocks) > 0 }) {
		if option, ok := isType(column); ok && column != clocks[0] {
			g.claim(roleTime, clocks[0], "")
			g.claim(roleType, column, option)
			return true
		}
	}
	return false
}

// values returns a column's different values, in lower case and in order of
// appearance, with their counts. It stops at more than a type could have.
func (g *guesser) values(column int) (values []string, counts map[string]int) {
	const most = 12
	counts = map[string]int{}
	for _, cell := range g.cells[column] {
		cell = strings.ToLower(cell)
		if counts[cell]++; counts[cell] == 1 {
			if values = append(values, cell); len(values) > most || strings.ContainsAny(cell, ",:=") {
				return nil, nil
			}
		}
	}
	return values, counts
}

// namedTypes accepts a column of values such as "down", "KEY_RELEASE" or "ActionMove".
func (g *guesser) namedTypes(column int) (option string, ok bool) {
	values, counts := g.values(column)
	var mapped []string
	known := 0
	for _, value := range values {
		// In a browser, keypress follows keydown. Elsewhere it is the press itself.
		if _, ok := eventTypes[fold(value)]; ok && (fold(value) != "keypress" || slices.Contains(foldAll(values), "keydown")) {
			known += counts[value]
			continue
		}
		meaning := "ignore"
		for _, word := range []string{"down", "press", "up", "release", "move", "scroll"} {
			if strings.Contains(value, word) {
				meaning, known = eventTypes[word].action.String(), known+counts[value]
				break
			}
		}
		mapped = append(mapped, value+"="+meaning)
	}
	return strings.Join(mapped, ":"), 2*known > len(g.cells[column])
}

// twoValues accepts a column of two values that mostly take turns, of which the
// first is then down.
func (g *guesser) twoValues(column int) (option string, ok bool) {
	values, _ := g.values(column)
	turns := len(slices.Compact(slices.Clone(g.cells[column])))
	if len(values) != 2 || 5*turns < 3*len(g.cells[column]) {
		return "", false
	}
	return values[0] + "=down:" + values[1] + "=up", true
}

// pressAndRelease looks for two clocks, of which one is ahead by about a hold.
func (g *guesser) pressAndRelease() bool {
	const mostClocks = 8
	clocks := g.clocks()
	clocks = clocks[:min(len(clocks), mostClocks)]
	for _, press := range clocks {
		for _, release := range clocks {
			var holds []float64
			for i, at := range g.numbers[press] {
				if hold := g.numbers[release][i] - at; !math.IsNaN(hold) {
					holds = append(holds, hold)
				}
			}
			if share := quantile(holds, 0.5) / g.step(press); share > 0.02 && share < 4 {
				g.claim(rolePress, press, "")
				g.claim(roleRelease, release, "")
				return true
			}
		}
	}
	return false
}

func (g *guesser) onlyClock() {
	if clocks := g.clocks(); len(clocks) == 1 {
		g.claim(rolePress, clocks[0], "")
	}
}

// unnamedKey takes for the key a column without a name that has many different words or letters.
func (g *guesser) unnamedKey() {
	const fewest = 5
	keys := g.free(func(i int) bool {
		return columnNumber(g.names[i]) > 0 && g.numbers[i] == nil && len(slices.Compact(slices.Sorted(slices.Values(g.cells[i])))) >= fewest
	})
	if len(keys) == 1 && g.found.names[roleKey] == "" {
		g.claim(roleKey, keys[0], "")
	}
}
