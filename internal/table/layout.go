package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A layout says what each column of one file is.
type layout struct {
	names   []string // The file's own, and then its partitions.
	folded  []string
	columns Columns // As the user gave them.
	mapping Columns // The same, with what a known data set adds.

	index  [roleCount]int   // The column of each role, or -1.
	series [roleCount][]int // In a wide table, the columns of each time, in the order of typing.
	scales [roleCount]float64
	start  role // What tells when a keystroke begins: its press, or an interval.
	types  map[string]eventType
	labels []label
	spare  []int // In a table without subjects, the columns that might name them.
	used   []int // Every column of the file that is read.
}

type label struct {
	column int
	name   string
}

func (l *layout) has(r role) bool { return l.index[r] >= 0 }
func (l *layout) isEvents() bool  { return !l.has(l.start) }
func (l *layout) isWide() bool    { return l.series[l.start] != nil }
func (l *layout) hasKeys() bool   { return l.has(roleKey) || l.has(roleKeyCode) }
func (l *layout) hasHolds() bool  { return l.has(roleRelease) || l.has(roleHold) }
func (l *layout) hasPlaces() bool { return l.has(roleKey) && l.has(roleX) && l.has(roleY) }

// width is the number of columns in the file itself.
func (l *layout) width() int { return len(l.names) - len(l.mapping.partitions) }

// clock is the role that every row of the table's main kind has a time in.
func (l *layout) clock() role {
	if l.isEvents() {
		return roleTime
	}
	return l.start
}

func (l *layout) taken(column int) bool {
	return slices.Contains(l.index[:], column) ||
		slices.ContainsFunc(l.series[:], func(series []int) bool { return slices.Contains(series, column) })
}

// A corpus is a public data set whose files are known by their headers. Only
// the columns listed are read, since the others spell out what was typed.
type corpus struct {
	marker  string // A column that sets it apart, besides those of the roles.
	columns string
	labels  [][2]string
}

var corpora = []corpus{
	{ // Aalto
		marker:  "testsectionid",
		columns: "subject=participantid,press_ms=presstime,release_ms=releasetime,keycode=keycode:browser",
	},
	{ // KLiCKe, as one table of all its essays
		marker:  "upevent",
		columns: "subject=id,press_ms=downtime,release_ms=uptime,key=downevent",
	},
	{ // KLiCKe
		marker:  "upevent",
		columns: "press_ms=downtime,release_ms=uptime,key=downevent",
	},
	{ // MOBIKEY
		marker: "deviceid",
		columns: "subject=userid,session=sessionid,key=key,press_ms=downtime,release_ms=uptime,x=rawx,y=rawy," +
			"pressure=pressure,size=fingerarea,gravity_x=gravityx,gravity_y=gravityy,gravity_z=gravityz",
		labels: [][2]string{{"deviceid", "os_build"}, {"passwordtype", "phrase"}, {"hands", "hands"}},
	},
	{ // CMU
		marker:  "rep",
		columns: "subject=subject,session=sessionindex,hold_ms=H.*:s,gap_ms=DD.*:s",
	},
}

// findCorpus returns the data set that the header is from, and its columns.
func (l *layout) findCorpus() (*corpus, Columns) {
	for i, c := range corpora {
		if !slices.Contains(l.folded, c.marker) {
			continue
		}
		columns, _ := ParseColumns(c.columns) // Each has a test.
		if !slices.ContainsFunc(columns.names[:], func(name string) bool { return name != "" && l.find(name) == nil }) {
			return &corpora[i], columns
		}
	}
	return nil, Columns{}
}

// newHeader returns a layout in which no column has a role yet.
func newHeader(names []string, columns Columns) *layout {
	l := &layout{names: slices.Clip(names), folded: foldAll(names), columns: columns, mapping: columns, start: rolePress}
	l.mapping.partitions = nil
	for _, p := range columns.partitions {
		if !slices.Contains(l.folded, fold(p.name)) {
			l.names, l.folded = append(l.names, p.name), append(l.folded, fold(p.name))
			l.mapping.partitions = append(l.mapping.partitions, p)
		}
	}
	for r := range l.index {
		l.index[r] = -1
	}
	return l
}

// newLayout works out the meaning of a header: first from the user's mapping,
// then from a known corpus, then from the standard names.
func newLayout(names []string, columns Columns) (*layout, error) {
	if len(names) > maxColumns {
		return nil, fmt.Errorf("more than %d columns", maxColumns)
	}
	l := newHeader(names, columns)
	if columns.preview {
		for i := range names {
			l.used = append(l.used, i)
		}
		return l, nil
	}
	known, defaults := l.findCorpus()
	if err := l.assignRoles(defaults); err != nil {
		return nil, err
	}
	if err := l.chooseKind(); err != nil {
		return nil, err
	}
	if err := l.checkSeries(); err != nil {
		return nil, err
	}
	for r := rolePress; r.isTime(); r++ {
		l.scales[r] = millisecondsPer[l.mapping.options[r]]
	}
	l.types, _ = parseTypes(l.mapping.options[roleType]) // ParseColumns has checked them.
	if known != nil {
		for _, pair := range known.labels {
			if i := slices.Index(l.folded, pair[0]); i >= 0 {
				l.labels = append(l.labels, label{i, pair[1]})
			}
		}
	} else {
		l.findLabels()
	}
	for i, name := range l.folded {
		if !l.has(roleSubject) && columns.names[roleSubject] == "" && !l.taken(i) && (known == nil && !mayHoldTyping(name) || namesPeople(name)) {
			l.spare = append(l.spare, i)
		}
	}
	for i := range names {
		if l.taken(i) || slices.Contains(l.spare, i) || slices.ContainsFunc(l.labels, func(b label) bool { return b.column == i }) {
			l.used = append(l.used, i)
		}
	}
	return l, nil
}

// find returns the columns that a name, a number or a pattern stands for.
func (l *layout) find(name string) (found []int) {
	switch n, exact := columnNumber(name), slices.Index(l.names, name); {
	case exact >= 0:
		return []int{exact}
	case n > l.width():
		return nil
	case n > 0:
		return []int{n - 1}
	case isPattern(name):
		return l.findSeries(name)
	}
	name = fold(name)
	for i, folded := range l.folded {
		if folded == name {
			found = append(found, i)
		}
	}
	return found
}

func (l *layout) assignRoles(defaults Columns) error {
	assign := func(r role, found []int) {
		if l.index[r] = found[0]; isPattern(l.mapping.names[r]) && l.names[found[0]] != l.mapping.names[r] {
			l.series[r] = found
		}
	}
	for r := range roleCount {
		if name := l.columns.names[r]; name != "" && name != noColumn {
			found := l.find(name)
			if found == nil {
				return misfit{cause: fmt.Errorf("--columns names %q, and there is no such column", name)}
			}
			assign(r, found)
		}
	}
	for r := range roleCount {
		if l.columns.names[r] != "" {
			continue
		}
		name := foldedRoleNames[r]
		if defaults.names[r] != "" {
			name = defaults.names[r]
		}
		i := slices.Index(l.folded, name)
		switch {
		case isPattern(name):
			l.mapping = l.mapping.with(r, name, defaults.options[r])
			assign(r, l.find(name))
		case i < 0 || l.taken(i):
		case slices.Contains(l.folded[i+1:], name):
			return fmt.Errorf("two columns are named %q; remove or rename one", l.names[i])
		default:
			l.index[r], l.mapping.options[r] = i, defaults.options[r]
		}
	}
	return nil
}

var errNoTimes = errors.New("no column is named press_ms or gap_ms, nor are there time_ms and type")

// chooseKind decides between keystrokes and events, and drops the roles that the
// chosen kind does not use.
func (l *layout) chooseKind() error {
	// Of a press and the two intervals, one that the user names comes first.
	starts := []role{rolePress, roleGap, roleFlight}
	if i := slices.IndexFunc(starts, func(r role) bool { return l.has(r) && l.columns.names[r] != "" }); i >= 0 {
		l.start = starts[i]
	} else if i := slices.IndexFunc(starts, l.has); i >= 0 && (!l.has(roleTime) || !l.has(roleType)) {
		l.start = starts[i]
	}
	unused := slices.DeleteFunc(starts, func(r role) bool { return r == l.start })
	switch {
	case l.start != rolePress:
		l.index[roleRelease] = -1
		unused = append(unused, roleRelease, roleTime, roleType, rolePasted)
	case l.has(rolePress) && l.has(roleTime) && l.has(roleType):
	case l.has(rolePress):
		unused = append(unused, roleTime, roleType)
	case l.has(roleTime) && l.has(roleType):
		unused = append(unused, roleRelease, roleHold)
	default:
		return misfit{cause: errNoTimes}
	}
	if l.isWide() { // Each row is an entry, with no room for its keys.
		unused = append(unused, roleKey, roleKeyCode, roleTime, roleType, rolePasted)
	} else if !l.has(roleField) || !l.has(roleEntry) {
		unused = append(unused, roleField, roleEntry)
	}
	if l.has(roleRelease) {
		unused = append(unused, roleHold)
	}
	if l.has(roleKey) {
		unused = append(unused, roleKeyCode)
	}
	for r := roleX; r < roleCount && !l.hasPlaces(); r++ {
		if pointerHas := l.has(roleTime) && l.has(roleType) && r <= roleSize; !pointerHas {
			unused = append(unused, r)
		}
	}
	for _, r := range unused {
		l.index[r], l.series[r] = -1, nil
	}
	if l.start == roleFlight && !l.has(roleHold) {
		return misfit{cause: errors.New("flight_ms counts from a release, so it needs hold_ms")}
	}
	if l.has(rolePress) && !l.hasHolds() && l.columns.names[roleRelease] == "" {
		// Going on would quietly throw the holds away.
		for i, name := range l.folded {
			if slices.Contains(releaseNames, name) && !l.taken(i) {
				return misfit{fmt.Errorf("there is no release_ms column, but there is %q", l.names[i]),
					l.columns.with(roleRelease, l.reference(i), l.columns.options[rolePress])}
			}
		}
	}
	return nil
}

var releaseNames = strings.Fields("release released releases releasetime up upms uptime keyup")

func (l *layout) findLabels() {
	for i, name := range l.folded {
		if l.taken(i) {
			continue
		}
		harmless := !mayHoldTyping(name) || l.hasPlaces() && name == "phrase"
		// A column without a name may hold anything.
		if harmless && name != "" && columnNumber(l.names[i]) == 0 && slices.Index(l.folded, name) == i {
			l.labels = append(l.labels, label{i, strings.ToValidUTF8(l.names[i], "\uFFFD")})
		}
	}
}

// mayHoldTyping reports whether a folded name suggests keys or typed text. Such
// a column is never a label, even if it is constant, as a password would be.
func mayHoldTyping(name string) bool {
	name = harmlessWords.Replace(name)
	return slices.Contains(typingNames, name) ||
		slices.ContainsFunc(typingWords, func(word string) bool { return strings.Contains(name, word) })
}

var (
	harmlessWords = strings.NewReplacer("keyboard", "", "context", "")
	typingNames   = strings.Fields("code which vk scancode pin pincode pw value data target query comment body email")
	typingWords   = strings.Fields(`key char letter text sentence input typed word passw passcode pwd secret
		phrase content message answer response essay prompt stimulus transcri string`)
)

// reference returns a column in a form that can be pasted into --columns.
func (l *layout) reference(column int) string {
	name, folded := l.names[column], l.folded[column]
	switch {
	case folded == "" || columnNumber(name) > 0 || slices.Index(l.folded, folded) < column:
		return numberedName(column)
	case strings.ReplaceAll(strings.ToLower(name), "_", "") == folded:
		return name
	}
	return folded
}

// nameOf returns the reference to a role's column, or its pattern.
func (l *layout) nameOf(r role) string {
	if l.series[r] != nil {
		return l.mapping.names[r]
	}
	return l.reference(l.index[r])
}
