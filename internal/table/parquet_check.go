package table

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// checkFooter makes sure that every list in the footer is as long as it claims,
// since parquet-go allocates a list before it reads it.
func checkFooter(file io.ReaderAt, size int64) error {
	var tail [8]byte
	end := size - int64(len(tail))
	if _, err := file.ReadAt(tail[:], end); err != nil {
		return err
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if length > end || string(tail[4:]) != parquetMagic {
		return errors.New("no footer")
	}
	footer := make([]byte, length)
	if _, err := file.ReadAt(footer, end-length); err != nil {
		return err
	}
	_, err := decodeThrift(footer, new(struct{})) // This skips over every field.
	return err
}

// decodeThrift decodes the structure that data starts with, and returns what follows.
func decodeThrift(data []byte, into any) (rest []byte, err error) {
	r := new(thrift.CompactProtocol).NewReaderFromBytes(data)
	err = thrift.NewDecoder(r).Decode(into)
	return data[r.BytesRead():], err
}

// checkGroups refuses more than a file of its size can be believed to hold, and
// returns the number of rows.
func checkGroups(groups []format.RowGroup, size int64) (rows int64, _ error) {
	var unpacked int64
	for _, group := range groups {
		for _, column := range group.Columns {
			chunk := &column.MetaData
			if min(group.NumRows, chunk.TotalUncompressedSize, chunk.TotalCompressedSize) < 0 || chunk.TotalCompressedSize > size {
				return 0, damaged(errors.New("the footer gives a column an impossible size"))
			}
			unpacked += min(chunk.TotalUncompressedSize, maxExpansion*size+1)
		}
		switch rows += min(group.NumRows, maxRows+1); {
		case rows > maxRowsPerByte*size || unpacked > maxExpansion*size:
			return 0, errTooDense
		case rows > maxRows:
			return 0, errTooManyRows
		}
	}
	return rows, nil
}
