package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A table without a subject column is taken for one person's. The columns that
// are left over are watched for signs that it is several people's.

// namesPeople reports whether a folded name is one such as "user" or "participantid".
func namesPeople(name string) bool { return namesOneOf(name, personWords) }

var personWords = strings.Fields(`subject subj user usr uid pid participant person typist student account author writer
	respondent volunteer candidate employee worker customer member login email who`)

// namesOneOf reports whether a folded name is one of the words, or an ID of one.
func namesOneOf(name string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		rest, ok := strings.CutPrefix(name, word)
		return ok && slices.Contains(idEndings, rest)
	})
}

var idEndings = []string{"", "s", "id", "uuid", "name", "no", "nr", "num", "number", "code", "key", "hash", "index", "idx"}

// A spareColumn counts how often a column's value changes from row to row.
type spareColumn struct {
	name, reference string
	value           []byte
	changes         int
}

func (r *reader) watchSpareColumns() {
	l := r.layout
	for _, i := range l.spare {
		j := slices.IndexFunc(r.spare, func(s spareColumn) bool { return s.name == l.names[i] })
		if j < 0 {
			j, r.spare = len(r.spare), append(r.spare, spareColumn{name: l.names[i], reference: l.reference(i)})
		}
		s := &r.spare[j]
		for row, cell := range r.columns[i].text {
			if len(cell) == 0 || bytes.Equal(cell, s.value) || r.unreadable[row] {
				continue
			}
			if len(s.value) > 0 && (s.changes > 0 || !slices.Contains(footerNames, fold(string(cell)))) {
				s.changes++
			}
			s.value = append(s.value[:0], cell...)
		}
	}
}

// checkPeople refuses a table whose column of people was not given as the subject.
// Any other column that changes only now and then is reason for a doubt.
func (r *reader) checkPeople() error {
	const shortestTurn = 10 // rows
	for _, s := range r.spare {
		fix := r.layout.columns.with(roleSubject, s.reference, "")
		switch {
		case s.changes == 0:
		case namesPeople(fold(s.name)):
			return misfit{fmt.Errorf("column %.40q seems to name several people, who would be taken for one (if they are one, give subject=-)", s.name), fix}
		case shortestTurn*s.changes < r.report.Rows+r.packed:
			r.report.doubt("all rows count as one person's, though column %.40q changes among them; if it names people, use %s, and if not, subject=-", s.name, fix.flag())
		}
	}
	r.doubtSpellings()
	return nil
}

// doubtSpellings notes two subjects that are probably one, spelt in two ways.
func (r *reader) doubtSpellings() {
	spellings := make(map[string]string, len(r.builders))
	for _, d := range r.builders {
		plain := strings.ToLower(strings.Trim(norm.NFKC.String(d.subject), " .\x00"))
		if other, seen := spellings[plain]; seen && other != d.subject {
			r.report.doubt("%.40q and %.40q count as two subjects", other, d.subject)
			return
		}
		spellings[plain] = d.subject
	}
}
