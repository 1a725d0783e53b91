package table

import (
	"fmt"
	"strings"

	"github.com/tactus-auth/tactus/timeline"
)

// A Report says what became of a file's rows.
type Report struct {
	// Rows counts those read, apart from titles, headers and empty rows.
	Rows int

	// Keystrokes counts those kept. In a table of events, each took two rows.
	Keystrokes int

	// Entries counts those kept. Their keystrokes are not among Keystrokes.
	Entries int

	// InBadEntries counts the keystrokes of the entries that cannot be used, and
	// FirstBadEntry says what is wrong with the first.
	InBadEntries  int
	FirstBadEntry string

	// PointerEvents counts those kept.
	PointerEvents int

	// Drops counts the rows that cleaning left out, by reason.
	Drops timeline.Drops

	// Unreadable counts the rows that could not be parsed, and FirstUnreadable
	// gives the line and cause of the first.
	Unreadable      int
	FirstUnreadable string

	// Doubt says how the file may have been misread, and what to do about it.
	Doubt string
}

// doubt keeps the first.
func (r *Report) doubt(format string, args ...any) {
	if r.Doubt == "" {
		r.Doubt = fmt.Sprintf(format, args...)
	}
}

// Dropped returns the number of rows left out for any reason.
func (r Report) Dropped() int { return r.Drops.Total() + r.Unreadable + r.InBadEntries }

// String sums the report up in one line.
func (r Report) String() string {
	summary := fmt.Sprintf("%d keystrokes", r.Keystrokes)
	if r.Entries > 0 {
		summary += fmt.Sprintf(" and %d entries", r.Entries)
	}
	if r.PointerEvents > 0 {
		summary += fmt.Sprintf(" and %d pointer events", r.PointerEvents)
	}
	summary += fmt.Sprintf(" from %d rows", r.Rows)
	if r.Dropped() > 0 {
		summary += fmt.Sprintf("; dropped %d (%s)", r.Dropped(), r.reasons())
	}
	if r.Doubt != "" {
		summary += "; " + r.Doubt
	}
	return summary
}

func (r Report) reasons() string {
	var parts []string
	for reason, n := range r.Drops {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%s: %d", timeline.Reason(reason), n))
		}
	}
	if r.InBadEntries > 0 {
		parts = append(parts, fmt.Sprintf("in unusable entries: %d, first in %s", r.InBadEntries, r.FirstBadEntry))
	}
	if r.Unreadable > 0 {
		parts = append(parts, fmt.Sprintf("unreadable: %d, first at %s", r.Unreadable, r.FirstUnreadable))
	}
	return strings.Join(parts, ", ")
}

// A badRow is why one row cannot be read.
type badRow struct {
	position int
	cause    string
}
