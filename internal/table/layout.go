package table

import (
	"fmt"
	"slices"
	"strings"
)

// A layout says what each column of one file is.
type layout struct {
	names  []string
	index  [roleCount]int // The column of each role, or -1.
	scales [roleCount]float64
	labels []label
	used   []int // Every column that has a role or is a label.
}

type label struct {
	column int
	name   string
}

func (l *layout) has(r role) bool { return l.index[r] >= 0 }
func (l *layout) isEvents() bool  { return !l.has(rolePress) }
func (l *layout) hasKeys() bool   { return l.has(roleKey) || l.has(roleKeyCode) }
func (l *layout) hasPlaces() bool { return l.has(roleKey) && l.has(roleX) && l.has(roleY) }

// A corpus is a public data set whose files are known by their headers. Only
// the columns listed are read, since the others spell out what was typed.
type corpus struct {
	marker string // A column that sets it apart, besides those of the roles.
	roles  map[role]string
	labels [][2]string
}

var corpora = []corpus{
	{ // Aalto
		marker: "testsectionid",
		roles:  map[role]string{roleSubject: "participantid", rolePress: "presstime", roleRelease: "releasetime", roleKeyCode: "keycode"},
	},
	{ // KLiCKe
		marker: "upevent",
		roles:  map[role]string{rolePress: "downtime", roleRelease: "uptime", roleKey: "downevent"},
	},
	{ // MOBIKEY
		marker: "deviceid",
		roles: map[role]string{
			roleSubject: "userid", roleSession: "sessionid", roleKey: "key", rolePress: "downtime", roleRelease: "uptime",
			roleX: "rawx", roleY: "rawy", rolePressure: "pressure", roleSize: "fingerarea",
			roleGravityX: "gravityx", roleGravityY: "gravityy", roleGravityZ: "gravityz",
		},
		labels: [][2]string{{"deviceid", "os_build"}, {"passwordtype", "phrase"}, {"hands", "hands"}},
	},
}

func findCorpus(folded []string) (corpus, bool) {
	for _, c := range corpora {
		found := slices.Contains(folded, c.marker)
		for _, name := range c.roles {
			found = found && slices.Contains(folded, name)
		}
		if found {
			return c, true
		}
	}
	return corpus{}, false
}

// newLayout works out the meaning of a header: first from the user's mapping,
// then from a known corpus, then from the standard names.
func newLayout(names []string, columns Columns) (*layout, error) {
	if len(names) > maxColumns {
		return nil, fmt.Errorf("more than %d columns", maxColumns)
	}
	l := &layout{names: names, scales: columns.scales}
	folded := foldAll(names)
	for r, name := range columns.names {
		if l.index[r] = -1; name == "" {
			continue
		}
		if l.index[r] = slices.Index(names, name); l.index[r] < 0 {
			l.index[r] = slices.Index(folded, fold(name))
		}
		if l.index[r] < 0 {
			return nil, fmt.Errorf("--columns names %q, but the columns are %s", name, quoteAll(names))
		}
	}
	known, isKnown := findCorpus(folded)
	for r := range roleCount {
		name, ok := known.roles[r]
		if !ok {
			name = foldedRoleNames[r]
		}
		i := slices.Index(folded, name)
		if l.has(r) || i < 0 || slices.Contains(l.index[:], i) {
			continue
		}
		if slices.Contains(folded[i+1:], name) {
			return nil, fmt.Errorf("two columns are named %q; remove or rename one", names[i])
		}
		l.index[r] = i
	}
	if err := l.chooseKind(); err != nil {
		return nil, err
	}
	if isKnown {
		for _, pair := range known.labels {
			if i := slices.Index(folded, pair[0]); i >= 0 {
				l.labels = append(l.labels, label{i, pair[1]})
			}
		}
	} else {
		l.findLabels(folded)
	}
	l.used = slices.Clone(l.index[:])
	for _, label := range l.labels {
		l.used = append(l.used, label.column)
	}
	slices.Sort(l.used)
	l.used = slices.DeleteFunc(slices.Compact(l.used), func(i int) bool { return i < 0 })
	return l, nil
}

// chooseKind decides between keystrokes and events, and drops the roles that the
// chosen kind does not use.
func (l *layout) chooseKind() error {
	var unused []role
	switch {
	case l.has(rolePress) && l.has(roleTime) && l.has(roleType):
	case l.has(rolePress):
		unused = append(unused, roleTime, roleType)
	case l.has(roleTime) && l.has(roleType):
		unused = append(unused, roleRelease, roleHold)
	default:
		return fmt.Errorf("need the columns press_ms and release_ms, or time_ms and type, but found %s; "+
			"name yours with --columns, as in press_ms=down,release_ms=up", quoteAll(l.names))
	}
	if !l.has(roleField) || !l.has(roleEntry) {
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
		l.index[r] = -1
	}
	if l.has(rolePress) && !l.has(roleRelease) && !l.has(roleHold) {
		// Going on would quietly throw the holds away.
		for i, name := range l.names {
			if slices.Contains(releaseNames, fold(name)) && !slices.Contains(l.index[:], i) {
				return fmt.Errorf("there is no release_ms column; if it is %q, add release_ms=%s to --columns", name, fold(name))
			}
		}
	}
	return nil
}

var releaseNames = strings.Fields("release released releases releasetime up upms uptime keyup")

func (l *layout) findLabels(folded []string) {
	for i, name := range l.names {
		if folded[i] == "" || slices.Contains(l.index[:], i) || slices.Index(folded, folded[i]) < i {
			continue
		}
		if !mayHoldTyping(folded[i]) || l.hasPlaces() && folded[i] == "phrase" {
			l.labels = append(l.labels, label{i, strings.ToValidUTF8(name, "\uFFFD")})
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

// quoteAll lists the first few names in a form that is safe to print.
func quoteAll(names []string) string {
	const most = 12
	quoted := make([]string, min(len(names), most))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%.40q", names[i])
	}
	if len(names) > most {
		quoted = append(quoted, "...")
	}
	return strings.Join(quoted, ", ")
}
