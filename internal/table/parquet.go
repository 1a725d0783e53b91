package table

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/format"
)

// parquetSource reads the columns that the layout uses, a page at a time.
// parquet-go allocates whatever a file's counts and lengths ask for, so that one
// wrong byte can take all memory. It therefore sees only [checkedPages].
type parquetSource struct {
	layout  *layout
	groups  []format.RowGroup
	columns []*parquetColumn
	row     int
	left    int64 // Rows of the current group not yet read.
}

var errTooDense = fmt.Errorf("the Parquet file is damaged, or unpacks to more than %d times its size or %d rows a byte, "+
	"which no real typing does; if it is right, save it as CSV", maxExpansion, maxRowsPerByte)

func damaged(err error) error {
	if errors.Is(err, errTooDense) {
		return errTooDense
	}
	return fmt.Errorf("the Parquet file is damaged or cut short: %q", err.Error())
}

func openParquet(input io.ReaderAt, size int64, columns Columns) (_ source, err error) {
	defer recoverDamage(&err)
	file := &parquetFile{SectionReader: io.NewSectionReader(input, 0, size), budget: maxExpansion * size}
	footer, err := readFooter(file.SectionReader)
	if err != nil {
		return nil, damaged(err)
	}
	s, leaves := &parquetSource{groups: footer.RowGroups}, flatLeaves(footer.Schema)
	names := make([]string, len(leaves))
	for i, l := range leaves {
		names[i] = l.Name
	}
	if s.layout, err = newLayout(names, columns); err != nil {
		return nil, err
	}
	if err := checkGroups(s.groups, leaves[len(leaves)-1].chunk+1, size); err != nil {
		return nil, err
	}
	for r := rolePress; r <= roleTime; r++ {
		if s.layout.has(r) {
			if scale := leaves[s.layout.index[r]].timestampScale(); scale != 0 {
				s.layout.scales[r] = scale
			}
		}
	}
	for _, i := range s.layout.used {
		_, isDecimal := leaves[i].decimals()
		isText := leaves[i].Type.V == format.ByteArray && !isDecimal
		// A column with two roles is given as text, which serves for both.
		asNumber := !isText && slices.Contains(s.layout.index[rolePress:], i) && !slices.Contains(s.layout.index[:rolePress], i)
		if asNumber && !leaves[i].isNumber() {
			return nil, fmt.Errorf("column %q: cannot read %s as a number; store it as integers or doubles", names[i], leaves[i].Type.V)
		}
		c := &parquetColumn{leaf: leaves[i], position: i, asNumber: asNumber, checked: checkedPages{leaf: leaves[i], file: file}}
		if err := c.open(); err != nil {
			return nil, damaged(err)
		}
		s.columns = append(s.columns, c)
	}
	return s, nil
}

// checkGroups refuses more rows than a file of its size can be believed to hold.
func checkGroups(groups []format.RowGroup, chunks int, size int64) error {
	var rows int64
	for _, group := range groups {
		if group.NumRows < 0 || len(group.Columns) < chunks {
			return damaged(errors.New("a row group does not fit the schema"))
		}
		switch rows += min(group.NumRows, maxRows+1); {
		case rows > maxRowsPerByte*size:
			return errTooDense
		case rows > maxRows:
			return errTooManyRows
		}
	}
	return nil
}

// recoverDamage is deferred around parquet-go, which panics on some bad input.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(fmt.Errorf("%v", cause))
	}
}

func (s *parquetSource) next(b *batch) (err error) {
	defer recoverDamage(&err)
	for ; s.left == 0; s.groups = s.groups[1:] {
		if len(s.groups) == 0 {
			return io.EOF
		}
		if s.left = s.groups[0].NumRows; s.left == 0 {
			continue
		}
		for _, c := range s.columns {
			if err := c.start(&s.groups[0]); err != nil {
				return damaged(err)
			}
		}
	}
	b.reset(s.layout)
	b.unit = "row"
	n := int(min(s.left, batchRows))
	for _, c := range s.columns {
		if err := c.load(); err != nil {
			return fmt.Errorf("row %d, column %q: %w", s.row+1, c.Name, damaged(err))
		}
		n = min(n, c.left)
	}
	for _, c := range s.columns {
		c.take(&b.columns[c.position], n)
	}
	for range n {
		s.row++
		b.positions = append(b.positions, s.row)
	}
	s.left -= int64(n)
	return nil
}
