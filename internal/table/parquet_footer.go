package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const parquetMagic = "PAR1"

// readFooter reads the description at the end of a Parquet file.
func readFooter(file *io.SectionReader) (*format.FileMetaData, error) {
	var tail [8]byte
	end := file.Size() - int64(len(tail))
	if _, err := file.ReadAt(tail[:], end); err != nil {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if length > end || string(tail[4:]) != parquetMagic {
		return nil, errors.New("no footer")
	}
	data, footer := make([]byte, length), new(format.FileMetaData)
	if _, err := file.ReadAt(data, end-length); err != nil {
		return nil, err
	}
	_, err := decodeThrift(data, footer)
	return footer, err
}

// decodeThrift decodes the structure that data starts with, and returns what
// follows. The library's decoder allocates for any list's declared size, and
// recurses without limit, so the structure is walked first.
func decodeThrift(data []byte, into any) (rest []byte, _ error) {
	protocol := new(thrift.CompactProtocol)
	r := protocol.NewReaderFromBytes(data)
	if err := skipThrift(r, thrift.STRUCT, 0); err != nil {
		return nil, err
	}
	return data[r.BytesRead():], thrift.NewDecoder(protocol.NewReaderFromBytes(data)).Decode(into)
}

func skipThrift(r thrift.Reader, t thrift.Type, depth int) (err error) {
	const deepest, longest = 16, 250_000
	if depth > deepest {
		return errors.New("structures are nested too deeply")
	}
	switch t {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = r.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = r.ReadInt64()
	case thrift.DOUBLE:
		_, err = r.ReadFloat64()
	case thrift.BINARY:
		_, err = r.ReadBytes()
	case thrift.LIST:
		var list thrift.List
		if list, err = r.ReadList(); list.Size > longest {
			return fmt.Errorf("a list has more than %d entries", longest)
		}
		for i := int32(0); err == nil && i < list.Size; i++ {
			err = skipThrift(r, list.Type, depth+1)
		}
	case thrift.STRUCT:
		for err == nil {
			var field thrift.Field
			if field, err = r.ReadField(); err != nil || field.Type == thrift.STOP {
				break
			}
			if field.Type != thrift.TRUE && field.Type != thrift.FALSE { // Their type is their value.
				err = skipThrift(r, field.Type, depth+1)
			}
		}
	default:
		err = fmt.Errorf("a field has the unknown type %d", t)
	}
	return err
}

// A leaf is a column of single values, at the top of a file's schema.
type leaf struct {
	*format.SchemaElement
	chunk int // Its place in each row group.
}

// flatLeaves leaves out lists, maps and whatever is nested.
func flatLeaves(schema []format.SchemaElement) (leaves []leaf) {
	chunk, nested := 0, int64(0)
	for i := 1; i < len(schema); i++ {
		e := &schema[i]
		if e.Type.Valid {
			if nested == 0 && e.RepetitionType.V != format.Repeated {
				leaves = append(leaves, leaf{e, chunk})
			}
			chunk++
		}
		nested = max(nested-1, 0) + int64(max(e.NumChildren.V, 0))
	}
	return leaves
}

// width returns the bytes in a value, or zero if they vary or are less than one.
func (l leaf) width() int {
	switch l.Type.V {
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	case format.FixedLenByteArray:
		return max(int(l.TypeLength.V), 0)
	}
	return 0
}

func (l leaf) isBytes() bool {
	return l.Type.V == format.ByteArray || l.Type.V == format.FixedLenByteArray || l.Type.V == format.Int96
}

func (l leaf) isNumber() bool {
	_, isDecimal := l.decimals()
	return l.Type.V != format.Boolean && (!l.isBytes() || isDecimal)
}

// decimals returns how many of a decimal column's digits follow the point.
func (l leaf) decimals() (digits int, isDecimal bool) {
	if decimal, ok := l.LogicalType.Value.(*format.DecimalType); ok {
		return int(decimal.Scale), true
	}
	if l.ConvertedType.V == deprecated.Decimal {
		return int(l.Scale.V), true
	}
	return 0, false
}

func (l leaf) isUnsigned() bool {
	if integer, ok := l.LogicalType.Value.(*format.IntType); ok {
		return !integer.IsSigned
	}
	return l.ConvertedType.V == deprecated.Uint32 || l.ConvertedType.V == deprecated.Uint64
}

// timestampScale returns the milliseconds per unit of a timestamp, or else zero.
func (l leaf) timestampScale() float64 {
	if timestamp, ok := l.LogicalType.Value.(*format.TimestampType); ok {
		return map[string]float64{"MILLIS": 1, "MICROS": 1e-3, "NANOS": 1e-6}[timestamp.Unit.String()]
	}
	return map[deprecated.ConvertedType]float64{deprecated.TimestampMillis: 1, deprecated.TimestampMicros: 1e-3}[l.ConvertedType.V]
}
