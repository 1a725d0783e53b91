package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A role is what a column means.
type role int

const (
	roleSubject role = iota
	roleSession
	roleSegment
	roleField
	roleEntry
	roleType
	roleKey
	roleKeyCode
	rolePress
	roleRelease
	roleHold
	roleTime
	roleTimerStep
	roleX
	roleY
	rolePressure
	roleSize
	roleGravityX
	roleGravityY
	roleGravityZ
	roleCount

	measureCount = int(roleCount - roleX)
)

var roleNames = [roleCount]string{
	"subject", "session", "segment", "field", "entry", "type", "key", "keycode",
	"press_ms", "release_ms", "hold_ms", "time_ms", "timer_step_ms",
	"x", "y", "pressure", "size", "gravity_x", "gravity_y", "gravity_z",
}

func (r role) String() string { return roleNames[r] }
func (r role) isNumber() bool { return r >= rolePress }
func (r role) isTime() bool   { return r >= rolePress && r <= roleTimerStep }

// roleNamed returns the role that a column has by its name alone.
func roleNamed(name string) (role, bool) {
	i := slices.Index(foldedRoleNames, fold(name))
	return role(i), i >= 0
}

var foldedRoleNames = foldAll(roleNames[:])

// fold makes "Press (ms)", "pressMs" and "press_ms" the same name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func foldAll(names []string) []string {
	folded := make([]string, len(names))
	for i, name := range names {
		folded[i] = fold(name)
	}
	return folded
}

var millisecondsPer = map[string]float64{"s": 1e3, "ms": 1, "us": 1e-3, "µs": 1e-3, "ns": 1e-6}

// Columns maps a file's own column names and units to the standard ones. The
// zero value maps nothing.
type Columns struct {
	names [roleCount]string

	// scales are milliseconds per unit, or zero where no unit was given.
	scales [roleCount]float64
}

// ParseColumns parses a list of STANDARD=NAME[:UNIT], such as
// "press_ms=down:s,release_ms=up:s,subject=user". Units are s, ms, us and ns.
func ParseColumns(spec string) (Columns, error) {
	var c Columns
	for item := range strings.SplitSeq(spec, ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		standard, name, _ := strings.Cut(item, "=")
		r, ok := roleNamed(standard)
		if !ok {
			return Columns{}, fmt.Errorf("--columns: %q is not a standard column; write STANDARD=YOURS, where STANDARD is one of %s",
				standard, strings.Join(roleNames[:], ", "))
		}
		if c.names[r] != "" {
			return Columns{}, fmt.Errorf("--columns: %s is given twice", r)
		}
		if i := strings.LastIndex(name, ":"); i >= 0 && r.isTime() {
			unit := strings.ToLower(strings.TrimSpace(name[i+1:]))
			if c.scales[r], ok = millisecondsPer[unit]; !ok {
				return Columns{}, fmt.Errorf("--columns: unknown unit %q; use s, ms, us or ns", unit)
			}
			name = name[:i]
		}
		if c.names[r] = strings.TrimSpace(name); c.names[r] == "" {
			return Columns{}, fmt.Errorf("--columns: %s needs a column name, as in %s=NAME", r, r)
		}
	}
	return c, nil
}

// UnmarshalText parses text with [ParseColumns], so that Columns can be a flag.
func (c *Columns) UnmarshalText(text []byte) (err error) {
	*c, err = ParseColumns(string(text))
	return err
}
