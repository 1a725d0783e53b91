package table

import (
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
	roleGap
	roleFlight
	roleTime
	roleTimerStep
	rolePasted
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
	"press_ms", "release_ms", "hold_ms", "gap_ms", "flight_ms", "time_ms", "timer_step_ms", "pasted_chars",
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
