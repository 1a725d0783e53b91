package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Columns maps a file's own columns, units and values to the standard ones. The
// zero value maps nothing.
type Columns struct {
	names [roleCount]string

	// options follow the names: a time's unit, a set of key codes, or what each
	// value of the type column means.
	options [roleCount]string

	// toNext means that each interval leads to the next key, and not from the one before.
	toNext bool

	// partitions are further columns, which the file's path gives.
	partitions []partition

	// preview asks for every column as text, and for no roles.
	preview bool
}

// noColumn, in place of a name, says that the file has no column of a role.
const noColumn = "-"

const nextOption = ":next"

var millisecondsPer = map[string]float64{"s": 1e3, "ms": 1, "us": 1e-3, "µs": 1e-3, "ns": 1e-6, "ticks": 1e-4}

// ParseColumns parses a list of STANDARD=NAME[:OPTION], such as
// "time_ms=#3:s,type=state:0=down:1=up,subject=user".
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
		if r == roleGap || r == roleFlight {
			name, c.toNext = strings.CutSuffix(strings.TrimSpace(name), nextOption)
		}
		name, option, err := cutOption(r, name)
		if err != nil {
			return Columns{}, fmt.Errorf("--columns: %w", err)
		}
		if c = c.with(r, strings.TrimSpace(name), option); c.names[r] == "" {
			return Columns{}, fmt.Errorf("--columns: %s needs a column name, as in %s=NAME", r, r)
		}
	}
	return c, nil
}

// cutOption splits NAME[:OPTION]. A name may have colons of its own.
func cutOption(r role, text string) (name, option string, err error) {
	end := len(text)
	if r == roleType {
		end = max(strings.Index(text, "="), 0)
	}
	colon := strings.LastIndex(text[:end], ":")
	if colon < 0 {
		return text, "", nil
	}
	name, option = text[:colon], strings.ToLower(strings.TrimSpace(text[colon+1:]))
	switch {
	case r.isTime() && millisecondsPer[option] == 0:
		err = fmt.Errorf("unknown unit %q; use s, ms, us, ns or ticks", option)
	case r == roleKeyCode && option != linuxCodes && option != browserCodes:
		err = fmt.Errorf("unknown key codes %q; use %s or %s, or read them as names with key=NAME", option, browserCodes, linuxCodes)
	case r == roleType:
		_, err = parseTypes(option)
	case !r.isTime() && r != roleKeyCode:
		return text, "", nil
	}
	return name, option, err
}

// parseTypes parses a list such as "0=down:1=up".
func parseTypes(option string) (map[string]eventType, error) {
	if option == "" {
		return nil, nil
	}
	types := map[string]eventType{}
	for item := range strings.SplitSeq(option, ":") {
		value, meaning, _ := strings.Cut(item, "=")
		t, ok := eventTypes[fold(meaning)]
		if !ok {
			return nil, fmt.Errorf("%q is not VALUE=TYPE, where TYPE is down, up, move, scroll, keydown, keyup, mousedown, mouseup or ignore", item)
		}
		types[strings.TrimSpace(value)] = t
	}
	return types, nil
}

// UnmarshalText parses text with [ParseColumns], so that Columns can be a flag.
func (c *Columns) UnmarshalText(text []byte) (err error) {
	*c, err = ParseColumns(string(text))
	return err
}

// String returns the list that [ParseColumns] would make c from.
func (c Columns) String() string {
	var items []string
	for r, name := range c.names {
		if name != "" {
			item := strings.TrimSuffix(roleNames[r]+"="+name+":"+c.options[r], ":")
			if c.toNext && (role(r) == roleGap || role(r) == roleFlight) {
				item += nextOption
			}
			items = append(items, item)
		}
	}
	return strings.Join(items, ",")
}

func (c Columns) with(r role, name, option string) Columns {
	c.names[r], c.options[r] = name, option
	return c
}

// numbered reports whether some column is given by its number.
func (c Columns) numbered() bool {
	return slices.ContainsFunc(c.names[:], func(name string) bool { return columnNumber(name) > 0 })
}

// columnNumber returns 3 for "#3", and 0 for a name.
func columnNumber(name string) int {
	digits, ok := strings.CutPrefix(name, "#")
	if n, err := strconv.Atoi(digits); ok && err == nil {
		return max(n, 0)
	}
	return 0
}

// numberedName is the name of column i in a table without a header.
func numberedName(i int) string { return "#" + strconv.Itoa(i+1) }
