package table

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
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

// checkPages compares the headers of a column's pages in one row group with the
// footer. No checksum covers them, and parquet-go would make up missing values.
func checkPages(file io.ReaderAt, chunk *format.ColumnMetaData, rows int64) error {
	pages := make([]byte, chunk.TotalCompressedSize)
	if _, err := file.ReadAt(pages, cmp.Or(chunk.DictionaryPageOffset, chunk.DataPageOffset)); err != nil {
		return err
	}
	for rows > 0 {
		var header format.PageHeader
		rest, err := decodeThrift(pages, &header)
		if err != nil {
			return err
		}
		size, unpacked, v2 := int(header.CompressedPageSize), int64(header.UncompressedPageSize), &header.DataPageHeaderV2.V
		rows -= int64(header.DataPageHeader.V.NumValues) + int64(v2.NumValues)
		switch {
		case rows < 0, size > len(rest), unpacked > chunk.TotalUncompressedSize:
			return errors.New("a page is larger than the footer allows")
		case int64(header.DictionaryPageHeader.V.NumValues) > 8*unpacked, chunk.Codec == format.Uncompressed && int64(size) != unpacked:
			return errors.New("a page's sizes disagree")
		case chunk.Codec == format.Lz4Raw && (!v2.IsCompressed.Valid || v2.IsCompressed.V):
			// parquet-go would retry a damaged page for ever, with twice the memory each time.
			values := rest[v2.RepetitionLevelsByteLength+v2.DefinitionLevelsByteLength : size]
			if _, err := lz4.UncompressBlock(values, make([]byte, unpacked)); err != nil {
				return err
			}
		}
		pages = rest[size:]
	}
	return nil
}
