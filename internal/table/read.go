package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tactus-auth/tactus/timeline"
)

var errTooManyRows = fmt.Errorf("more than %d rows; split the file", maxRows)

// A reader sorts batches of rows into samples.
type reader struct {
	fileSubject []byte
	report      Report
	limit       int // It stops after about this many rows.
	packed      int // Keystrokes beyond the first in each row of a wide table.

	batch
	text        [roleCount][][]byte
	numbers     [roleCount][]float64
	series      [roleCount][][]float64
	partCells   [][][]byte // The columns of text that tell parts apart.
	unreadable  []bool
	notation    notation
	firstBadRow int

	keyboard      timeline.Keyboard
	keys          map[string]*namedKey
	codes         codeCounts
	namesKeyboard bool // Some event's type says that it is a key's.

	builders []*sampleBuilder
	byName   map[string]*sampleBuilder
	nameKey  []byte
	newest   *part                // The part whose keys are in the buffer.
	buffer   []timeline.Keystroke // Saves growing a slice for every sample.
	variable map[string]bool      // The labels that vary within some sample.
	spare    []spareColumn
}

func newReader() *reader {
	return &reader{
		limit: math.MaxInt,
		keys:  map[string]*namedKey{}, byName: map[string]*sampleBuilder{}, variable: map[string]bool{},
	}
}

// add reads the rows of a file. They are the given subject's if it has no such column.
func (r *reader) add(open opener, columns Columns, subject string) error {
	r.fileSubject = []byte(subject)
	src, err := open(columns)
	for err == nil && r.report.Rows < r.limit {
		if err = src.next(&r.batch); err == nil {
			err = r.addBatch()
		} else if errors.Is(err, io.EOF) {
			return nil
		}
	}
	return err
}

func (r *reader) addBatch() error {
	n := len(r.positions)
	if r.report.Rows += n + len(r.broken); r.report.Rows > maxRows {
		return errTooManyRows
	}
	for _, f := range r.broken {
		r.noteBadRow(f.position, func() string { return f.cause })
	}
	r.unreadable = resized(r.unreadable, n)
	clear(r.unreadable)
	r.fillPartitions()
	r.parseColumns()
	r.watchSpareColumns()
	for from := 0; from < n; {
		if r.unreadable[from] {
			from++
			continue
		}
		to := r.endOfRun(from)
		if err := r.addRun(from, to); err != nil {
			return fmt.Errorf("%s %d: %w", r.unit, r.positions[from], err)
		}
		from = to
	}
	return nil
}

// noteBadRow counts an unreadable row, and describes it only if it is the first.
func (r *reader) noteBadRow(position int, cause func() string) {
	if r.report.Unreadable++; r.report.Unreadable == 1 || position < r.firstBadRow {
		r.firstBadRow = position
		r.report.FirstUnreadable = fmt.Sprintf("%s %d: %s", r.unit, position, cause())
	}
}

// reject marks a row of the batch as unreadable because of one of its cells.
func (r *reader) reject(row, column int, cause error) {
	if r.unreadable[row] {
		return
	}
	r.unreadable[row] = true
	r.noteBadRow(r.positions[row], func() string {
		return fmt.Sprintf("%.40q in column %.40q %v", r.columns[column].text[row], r.layout.names[column], cause)
	})
}

// parseColumns sets r.text and r.numbers, with times in milliseconds.
func (r *reader) parseColumns() {
	r.partCells = r.partCells[:0]
	for of := range roleCount {
		if r.text[of] = nil; r.layout.has(of) {
			r.text[of] = r.columns[r.layout.index[of]].text
		}
		if of <= roleEntry && len(r.text[of]) > 0 {
			r.partCells = append(r.partCells, r.text[of])
		}
		if of.isNumber() {
			r.notation.detect(r.text[of], r.layout.scales[of] > 1)
		}
	}
	if r.layout.isWide() {
		r.parseSeries()
	}
	for of := rolePress; of < roleCount; of++ {
		if r.numbers[of] = r.numbers[of][:0]; r.layout.has(of) {
			r.numbers[of] = r.parseNumbers(r.numbers[of], of, r.layout.index[of])
		}
	}
}

// parseNumbers returns the numbers of a column, in the room that numbers has.
func (r *reader) parseNumbers(numbers []float64, of role, column int) []float64 {
	scale := cmp.Or(r.layout.scales[of], 1)
	numbers = append(slices.Grow(numbers[:0], len(r.positions)), r.columns[column].numbers...)
	for row, cell := range r.columns[column].text {
		v, err := r.notation.parse(cell)
		if err != nil && of.isTime() && mayBeDate(cell) {
			v, err = parseDate(cell)
			v /= scale // A date has a unit of its own.
		}
		if err != nil {
			r.reject(row, column, err)
		}
		numbers = append(numbers, v)
	}
	if scale != 1 {
		for i, v := range numbers {
			numbers[i] = math.Round(v*(scale*1e3)) / 1e3
		}
	}
	return numbers
}

// endOfRun returns where the rows stop sharing the sample and part of the
// row at from, or an unreadable row comes.
func (r *reader) endOfRun(from int) int {
	to := from + 1
	for to < len(r.unreadable) && !r.unreadable[to] && r.samePart(from, to) {
		to++
	}
	return to
}

func (r *reader) samePart(i, j int) bool {
	for _, cells := range r.partCells {
		if !bytes.Equal(cells[i], cells[j]) {
			return false
		}
	}
	return true
}

func (r *reader) cell(of role, row int) []byte {
	if len(r.text[of]) == 0 {
		return nil
	}
	return r.text[of][row]
}

func (r *reader) number(of role, row int) float64 {
	if len(r.numbers[of]) == 0 {
		return math.NaN()
	}
	return r.numbers[of][row]
}

var errNoSubject = errors.New("is empty; every row must name its subject")

// addRun adds rows that belong to one segment of one sample.
func (r *reader) addRun(from, to int) error {
	if r.layout.has(roleSubject) && len(r.cell(roleSubject, from)) == 0 {
		for row := from; row < to; row++ {
			r.reject(row, r.layout.index[roleSubject], errNoSubject)
		}
		return nil
	}
	d, err := r.builderOf(from)
	if err != nil {
		return err
	}
	d.rows += to - from
	for _, l := range r.layout.labels {
		if d.noteLabel(l.name, r.columns[l.column].text[from:to]) {
			r.variable[l.name] = true
		}
	}
	if step := r.number(roleTimerStep, from); step > d.timerStep && step <= timeline.MaxTime {
		d.timerStep = step
	}
	if r.layout.isWide() {
		for row := from; row < to; row++ {
			r.addWideRow(d, row)
		}
		return r.spend(d)
	}
	p := r.partOf(d, from)
	if r.addRows(p, from, to); len(p.keys) > 0 && len(p.events) > 0 {
		return errors.New("keystrokes and key events are mixed; keep each kind in its own file")
	}
	if len(r.keys) > maxKeyNames {
		return fmt.Errorf("more than %d different keys; check that the key column is the right one", maxKeyNames)
	}
	return r.spend(d)
}

// spend counts what a sample keeps towards a Parquet file's limit. A few bytes
// of such a file can give a million samples the same long name.
func (r *reader) spend(d *sampleBuilder) error {
	size := int64(d.unspent)
	if d.unspent = 0; r.packedIn == nil {
		return nil
	}
	return r.packedIn.spend(size)
}

func (r *reader) builderOf(row int) (*sampleBuilder, error) {
	subject, session := r.cell(roleSubject, row), r.cell(roleSession, row)
	if !r.layout.has(roleSubject) {
		subject = r.fileSubject
	}
	r.nameKey = append(strconv.AppendInt(r.nameKey[:0], int64(len(subject)), 10), ':')
	r.nameKey = append(append(r.nameKey, subject...), session...)
	if d := r.byName[string(r.nameKey)]; d != nil {
		return d, nil
	}
	if r.layout.has(roleSubject) && !utf8.Valid(subject) || !utf8.Valid(session) {
		return nil, fmt.Errorf("subject %.40q or session %.40q is not UTF-8; save the file as UTF-8", subject, session)
	}
	if len(r.builders) == maxSamples {
		return nil, fmt.Errorf("more than %d samples; split the file", maxSamples)
	}
	d := &sampleBuilder{subject: string(subject), session: string(session), unspent: overhead + 2*len(r.nameKey)}
	r.builders, r.byName[string(r.nameKey)] = append(r.builders, d), d
	return d, nil
}

// partOf returns the part of d that a row belongs to.
func (r *reader) partOf(d *sampleBuilder, row int) *part {
	name := partName{field: string(r.cell(roleField, row)), entry: string(r.cell(roleEntry, row))}
	if name.field == "" || name.entry == "" {
		if name.entry != "" {
			r.report.doubt("rows with an entry but no field are read as free typing")
		}
		name = partName{segment: string(r.cell(roleSegment, row))}
	}
	if len(d.parts) > 0 && d.parts[0].name == name {
		return d.parts[0]
	}
	if p := d.laterParts[name]; p != nil {
		return p
	}
	r.releaseBuffer()
	p := &part{name: name, start: r.layout.start, keys: r.buffer}
	if d.parts = append(d.parts, p); len(d.parts) > 1 {
		if d.laterParts == nil {
			d.laterParts = map[partName]*part{}
		}
		d.laterParts[name] = p
	}
	r.newest = p
	d.unspent += overhead + len(name.segment) + len(name.field) + len(name.entry)
	return p
}

// releaseBuffer copies the newest part's keys to a slice of just the right size,
// so that the buffer can be reused.
func (r *reader) releaseBuffer() {
	if p := r.newest; p != nil {
		r.buffer, p.keys = p.keys[:0], append([]timeline.Keystroke(nil), p.keys...)
	}
}

func (r *reader) finish() ([]Sample, error) {
	if len(r.builders) > 1 {
		r.releaseBuffer()
	}
	r.dropFooter()
	if err := r.checkRows(); err != nil {
		return nil, err
	}
	if err := cmp.Or(r.checkPeople(), r.checkCodes(), r.checkIntervals(r.parts())); err != nil {
		return nil, err
	}
	for _, d := range r.builders {
		d.sumIntervals(r.layout.columns.toNext && !r.layout.isWide())
	}
	parts := r.parts()
	r.inferButtons(parts)
	if err := r.checkTimes(parts); err != nil {
		return nil, err
	}
	samples := make([]Sample, len(r.builders))
	for i, d := range r.builders {
		samples[i] = d.finish(&r.report, r.variable)
	}
	r.doubtEntries(samples)
	return samples, r.checkYield()
}

func (r *reader) parts() (parts []*part) {
	for _, d := range r.builders {
		parts = append(parts, d.parts...)
	}
	return parts
}

// resized returns a slice of n elements, with whatever content.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
