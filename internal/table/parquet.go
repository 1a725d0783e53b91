package table

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

const parquetMagic = "PAR1"

// parquetSource reads the columns that the layout uses, a page at a time.
type parquetSource struct {
	file      *parquetFile
	layout    *layout
	columns   []*parquetColumn
	row, rows int
}

var errTooDense = fmt.Errorf("the Parquet file is damaged, or unpacks to more than %d times its size or %d rows a byte, "+
	"which no real typing does; if it is right, save it as CSV", maxExpansion, maxRowsPerByte)

func damaged(err error) error {
	if errors.Is(err, errTooDense) {
		return err
	}
	return fmt.Errorf("the Parquet file is damaged or cut short: %q", err.Error())
}

// recoverDamage is deferred around parquet-go, which panics on some bad input.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(fmt.Errorf("%v", cause))
	}
}

func parquetInput(file io.ReaderAt, size int64) input {
	open := func(columns Columns) (source, error) { return openParquet(file, size, columns) }
	return input{open, open}
}

func openParquet(input io.ReaderAt, size int64, columns Columns) (_ source, err error) {
	defer recoverDamage(&err)
	if err := checkFooter(input, size); err != nil {
		return nil, damaged(err)
	}
	file, err := parquet.OpenFile(input, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	rows, err := checkGroups(file.Metadata().RowGroups, size)
	if err != nil {
		return nil, err
	}
	var leaves []*parquetColumn
	var names []string
	shared := &parquetFile{File: file, budget: maxExpansion * size}
	elements := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(e format.SchemaElement) bool { return !e.Type.Valid })
	for _, c := range file.Root().Columns() {
		if c.Leaf() && !c.Repeated() { // Lists, maps and whatever is nested are left out.
			leaves, names = append(leaves, newParquetColumn(shared, c, &elements[c.Index()])), append(names, c.Name())
		}
	}
	s := &parquetSource{file: shared, rows: int(rows)}
	if s.layout, err = newLayout(names, columns); err != nil {
		return nil, err
	}
	for r := rolePress; r <= roleTime; r++ {
		if s.layout.has(r) && s.layout.index[r] < len(leaves) && leaves[s.layout.index[r]].msPerUnit != 0 {
			s.layout.scales[r] = leaves[s.layout.index[r]].msPerUnit
		}
	}
	for _, i := range s.layout.used {
		c := leaves[i]
		isText := c.kind == parquet.ByteArray && c.decimal == nil || c.paddedText
		// A column with two roles is given as text, which serves for both.
		c.asNumber = !isText && slices.Contains(s.layout.index[rolePress:], i) && !slices.Contains(s.layout.index[:rolePress], i)
		if c.asNumber && (c.kind == parquet.Boolean || c.isBytes() && c.decimal == nil) {
			return nil, fmt.Errorf("column %q: cannot read %s as a number; store it as integers or doubles", names[i], c.kind)
		}
		s.columns = append(s.columns, c)
	}
	return s, nil
}

func (s *parquetSource) next(b *batch) (err error) {
	defer recoverDamage(&err)
	n := min(s.rows-s.row, batchRows)
	if n == 0 {
		return io.EOF
	}
	b.reset(s.layout)
	b.unit, b.packedIn = "row", s.file
	for _, c := range s.columns {
		if err := c.load(); err != nil {
			return fmt.Errorf("row %d, column %q: %w", s.row+1, c.Name(), damaged(err))
		}
		n = min(n, c.left)
	}
	for i, c := range s.columns {
		c.take(&b.columns[s.layout.used[i]], n)
	}
	for range n {
		s.row++
		b.positions = append(b.positions, s.row)
	}
	return nil
}
