package table

import (
	"bytes"
	"cmp"
	"errors"
	"hash/crc32"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

// parquet-go's reader of pages allocates whatever they ask for, and refuses those
// of Spark's LZ4 and some of fastparquet's. So pages are cut and unpacked here,
// and the library decodes their values.

// pageBuffers are reused from page to page.
type pageBuffers struct {
	chunk, page, levels, values []byte
	offsets                     []uint32
	indexes                     []int32
}

// nextGroup reads the column's pages in the next row group, still packed.
func (c *parquetColumn) nextGroup() error {
	group := &c.file.Metadata().RowGroups[c.group]
	chunk := &group.Columns[c.Index()].MetaData
	hasType := c.kind >= 0 // A column of nothing but nulls may have none.
	if hasType && c.kind != parquet.Kind(chunk.Type) {
		return errors.New("the column's type changes")
	}
	if err := c.file.spend(chunk.TotalCompressedSize); err != nil {
		return err
	}
	c.buffers.chunk = resized(c.buffers.chunk, int(chunk.TotalCompressedSize))
	c.group, c.codec, c.packed, c.unread, c.entries = c.group+1, chunk.Codec, c.buffers.chunk, group.NumRows, column{}
	_, err := c.file.ReadAt(c.packed, cmp.Or(max(chunk.DictionaryPageOffset, 0), chunk.DataPageOffset))
	return err
}

// unpackPage takes the next page off c.packed.
func (c *parquetColumn) unpackPage() (*format.PageHeader, []byte, error) {
	header := new(format.PageHeader)
	packed, err := decodeThrift(c.packed, header)
	if err != nil {
		return nil, nil, err
	}
	// A version 2 page leaves its levels uncompressed, and perhaps its values too.
	v2, size, codec := &header.DataPageHeaderV2.V, int(header.UncompressedPageSize), c.codec
	levels := int(v2.RepetitionLevelsByteLength + v2.DefinitionLevelsByteLength)
	if v2.IsCompressed.Valid && !v2.IsCompressed.V || levels == size {
		codec = format.Uncompressed
	}
	if end := int(header.CompressedPageSize); levels < 0 || levels > min(size, end) || end > len(packed) {
		return nil, nil, errors.New("a page's sizes disagree")
	}
	packed, c.packed = packed[:header.CompressedPageSize], packed[header.CompressedPageSize:]
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(packed) {
		return nil, nil, errors.New("a page's checksum is wrong")
	}
	if err := c.file.spend(int64(size)); err != nil {
		return nil, nil, err
	}
	c.buffers.page = resized(c.buffers.page, size)
	copy(c.buffers.page, packed[:levels])
	return header, c.buffers.page, c.file.decompress(c.buffers.page[levels:], packed[levels:], codec)
}

func (c *parquetColumn) nextPage() error {
	header, data, err := c.unpackPage()
	if err != nil {
		return err
	}
	var levels []byte
	v1, v2 := &header.DataPageHeader.V, &header.DataPageHeaderV2.V
	rows, encoding := int64(v1.NumValues), v1.Encoding
	switch {
	case header.Type == format.DictionaryPage: // Its text must outlast the pages that follow.
		return c.decode(&c.entries, new(pageBuffers), format.Plain, data, int64(header.DictionaryPageHeader.V.NumValues))
	case header.Type == format.DataPageV2:
		rows, encoding, data = int64(v2.NumValues), v2.Encoding, data[v2.RepetitionLevelsByteLength:]
		levels, data = data[:v2.DefinitionLevelsByteLength], data[v2.DefinitionLevelsByteLength:]
	case c.Optional():
		if levels, data, err = cutCounted(data); err != nil || v1.DefinitionLevelEncoding != format.RLE {
			return errors.New("nulls are not run-length encoded")
		}
	}
	if c.unread -= rows; rows < 0 || c.unread < 0 {
		return errors.New("pages claim more rows than their row group")
	}
	const rowBytes = 4 // A row counts for this much, however tightly it is packed.
	if err := c.file.spend(rowBytes * rows); err != nil {
		return err
	}
	c.left, c.taken, c.indexes, c.levels = int(rows), 0, nil, nil
	present, err := c.findNulls(levels, rows)
	switch {
	case err != nil || present == 0:
		return err
	case encoding != format.PlainDictionary && encoding != format.RLEDictionary: //nolint:staticcheck // Older files use the deprecated name.
		return c.decode(&c.values, &c.buffers, encoding, data, present)
	}
	data = append(data, make([]byte, 32)...) // fastparquet cuts the last eight indexes short.
	if err := checkRuns(data[1:], int(data[0]), present); err != nil {
		return err
	}
	c.buffers.indexes, err = parquet.RLEDictionary.DecodeInt32(c.buffers.indexes, data)
	c.indexes = c.buffers.indexes
	return err
}

// findNulls sets c.levels if some of a page's rows are null, and returns how many are not.
func (c *parquetColumn) findNulls(levels []byte, rows int64) (present int64, err error) {
	if !c.Optional() {
		return rows, nil
	}
	if err := checkRuns(levels, 1, rows); err != nil {
		return 0, err
	}
	if c.buffers.levels, err = (&rle.Encoding{BitWidth: 1}).DecodeLevels(c.buffers.levels, levels); err != nil {
		return 0, err
	}
	if present = int64(bytes.Count(c.buffers.levels[:rows], []byte{1})); present < rows {
		c.levels = c.buffers.levels[:rows]
	}
	return present, nil
}

// decode sets dst to the n values in data.
func (c *parquetColumn) decode(dst *column, buffers *pageBuffers, encoding format.Encoding, data []byte, n int64) error {
	if n <= 0 {
		return nil
	}
	if err := c.file.spend(n * c.bits() / 8); err != nil {
		return err
	}
	data, err := c.checkValues(encoding, data, n)
	if err != nil {
		return err
	}
	values, err := c.stored.Decode(c.stored.NewValues(buffers.values[:0], buffers.offsets[:0]), data, parquet.LookupEncoding(encoding))
	if err != nil {
		return err
	}
	buffers.values, buffers.offsets = values.Data()
	c.convert(dst, values, int(n))
	return nil
}
