package table

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// A misfit is an error that other --columns may mend.
type misfit struct {
	cause error
	fix   Columns // Empty if the cause does not point to one.
}

func (m misfit) Error() string { return m.cause.Error() }

// previewRows is how much of a table advice rests on.
const previewRows = 1000

// advise adds to a misfit the table's columns, and a --columns that fits its first rows.
func advise(err error, file input, given Columns) error {
	m, ok := errors.AsType[misfit](err)
	if !ok {
		return err
	}
	p, previewErr := readPreview(file, given)
	if previewErr != nil {
		return err
	}
	fix, fixErr := refine(file, m.fix)
	if fixErr != nil {
		if guess, guessErr := refine(file, p.guess(given)); guessErr == nil || m.fix.String() == "" {
			fix, fixErr = guess, guessErr
		}
	}
	_, isMisfit := errors.AsType[misfit](fixErr)
	switch {
	case fix.String() == given.String() || isMisfit && m.fix.String() == "":
		return fmt.Errorf("%w. The columns are %s; say which is which with --columns, as in press_ms=down:s,release_ms=up:s", err, p)
	case fixErr != nil && !isMisfit:
		return fmt.Errorf("%w. The columns are %s; %s would fit, but %w", err, p, fix.flag(), fixErr)
	}
	return fmt.Errorf("%w. The columns are %s; try %s", err, p, fix.flag())
}

// refine reads the first rows with columns, and then with each fix that a refusal
// points to. It returns the last of them, and why that is refused, if it is.
func refine(file input, columns Columns) (Columns, error) {
	const mostFixes = 6
	err := error(misfit{cause: errNoTimes})
	for i := 0; i < mostFixes && columns.String() != ""; i++ {
		r := newReader()
		r.limit = previewRows
		if err = r.add(file.head, columns, "preview"); err == nil {
			_, err = r.finish()
		}
		m, _ := errors.AsType[misfit](err)
		if m.fix.String() == "" {
			break
		}
		columns = m.fix
	}
	return columns, err
}

// doubtHolds notes releases or holds that were left unread for want of a standard name.
func (r *reader) doubtHolds(file input) {
	l := r.layout
	unread := 0
	for i := range l.width() {
		if !l.taken(i) {
			unread++
		}
	}
	if unread == 0 || l.isEvents() || l.hasHolds() || l.columns.names[roleRelease]+l.columns.names[roleHold] != "" {
		return
	}
	p, err := readPreview(file, l.columns)
	if err != nil {
		return
	}
	guess := p.guess(l.columns)
	for _, end := range []role{roleRelease, roleHold} {
		if name := guess.names[end]; name != "" {
			if fix, err := refine(file, l.columns.with(end, name, l.columns.options[l.start])); err == nil {
				r.report.doubt("it is read without holds, though %q seems to give them; if so, use %s, and if not, %s=-", name, fix.flag(), end)
			}
		}
	}
}

// flag returns c as it is typed in a shell.
func (c Columns) flag() string {
	spec := strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return '?'
	}, c.String())
	if strings.ContainsFunc(spec, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_=,:.-", r)
	}) {
		spec = "'" + strings.ReplaceAll(spec, "'", `'\''`) + "'"
	}
	return "--columns " + spec
}

// A preview is the first rows of a table, as text.
type preview struct {
	*layout
	cells [][]string // By column.
}

func readPreview(file input, given Columns) (preview, error) {
	var p preview
	src, err := file.head(Columns{preview: true, partitions: given.partitions})
	for rows := 0; err == nil && rows < previewRows; {
		var b batch
		err = src.next(&b)
		if b.layout != nil && (p.layout == nil || p.layout == b.layout) {
			if p.layout == nil {
				p = preview{b.layout, make([][]string, len(b.layout.names))}
			}
			for i := range p.width() {
				for _, cell := range b.columns[i].text {
					p.cells[i] = append(p.cells[i], string(cell))
				}
			}
		}
		rows += max(len(b.positions), 1)
	}
	if p.layout == nil {
		return p, err
	}
	return p, nil
}

// String lists the first columns in a form that is safe to print. One without a
// name is shown by its first value.
func (p preview) String() string {
	const most = 20
	var listed []string
	for i, name := range p.names[:min(len(p.names), most)] {
		if columnNumber(name) > 0 && len(p.cells[i]) > 0 {
			listed = append(listed, fmt.Sprintf("%s (%.30q)", name, p.cells[i][0]))
		} else {
			listed = append(listed, fmt.Sprintf("%.40q", name))
		}
	}
	if len(p.names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(listed, ", "), len(p.names)-most)
	}
	return strings.Join(listed, ", ")
}
