package table

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// A parquetFile is what the columns of one file share.
type parquetFile struct {
	*io.SectionReader
	budget int64 // Bytes that it may still unpack to.
	gzip   gzip.Reader
	brotli *brotli.Reader
}

// spend counts size bytes towards the file's limit.
func (f *parquetFile) spend(size int64) error {
	if f.budget -= size; f.budget < 0 {
		return errTooDense
	}
	return nil
}

var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)) // Only a bad option fails.
	return decoder
})

// decompress fills dst exactly. The codecs of parquet-go would grow it instead,
// without end for a damaged LZ4 page.
func (f *parquetFile) decompress(dst, src []byte, codec format.CompressionCodec) (err error) {
	var n int
	switch codec {
	case format.Uncompressed:
		n = copy(dst, src)
	case format.Snappy:
		if n, err = snappy.DecodedLen(src); err == nil && n == len(dst) {
			_, err = snappy.Decode(dst, src)
		}
	case format.Zstd:
		var decoded []byte
		decoded, err = zstdDecoder().DecodeAll(src, dst[:0:len(dst)])
		n = copy(dst, decoded)
	case format.Lz4Raw:
		n, err = lz4.UncompressBlock(src, dst)
	case format.Gzip:
		if err = f.gzip.Reset(bytes.NewReader(src)); err == nil {
			n, err = readWhole(&f.gzip, dst)
		}
	case format.Brotli:
		if f.brotli == nil {
			f.brotli = brotli.NewReader(nil)
		}
		if err = f.brotli.Reset(bytes.NewReader(src)); err == nil {
			n, err = readWhole(f.brotli, dst)
		}
	default:
		err = fmt.Errorf("compression %d is not Snappy, gzip, Brotli, Zstandard or raw LZ4", codec)
	}
	if err == nil && n != len(dst) {
		err = errors.New("a page is not of its stated size")
	}
	return err
}

// readWhole fills dst and then looks for the end, where a checksum is tested.
func readWhole(r io.Reader, dst []byte) (int, error) {
	n, err := io.ReadFull(r, dst)
	if err != nil {
		return n, err
	}
	if _, err = io.ReadFull(r, make([]byte, 1)); errors.Is(err, io.EOF) {
		return n, nil
	}
	return n + 1, err
}

// checkedPages is the input of parquet-go's reader for one column: the pages of
// a row group, each decompressed and with every size in it checked.
type checkedPages struct {
	leaf
	file   *parquetFile
	codec  format.CompressionCodec
	packed []byte // The pages still to come, as the file has them.
	rows   int64  // Rows of the group that no page has claimed yet.

	page, levels []byte // Buffers.
	unread       io.Reader
}

func (p *checkedPages) start(group *format.RowGroup) error {
	chunk := &group.Columns[p.chunk].MetaData
	offset, size := cmp.Or(max(chunk.DictionaryPageOffset, 0), chunk.DataPageOffset), chunk.TotalCompressedSize
	if offset < 0 || size < 0 || size > p.file.Size()-offset {
		return errors.New("the footer places a column outside the file")
	}
	if err := p.file.spend(size); err != nil {
		return err
	}
	p.codec, p.packed, p.rows, p.unread = chunk.Codec, make([]byte, size), group.NumRows, io.MultiReader()
	_, err := p.file.ReadAt(p.packed, offset)
	return err
}

// ReadAt ignores the offset, since the library reads a column from start to end.
func (p *checkedPages) ReadAt(dst []byte, _ int64) (int, error) {
	if n, _ := p.unread.Read(dst); n > 0 {
		return n, nil
	}
	if err := p.next(); err != nil {
		return 0, err
	}
	return p.unread.Read(dst)
}

func (p *checkedPages) next() error {
	var header format.PageHeader
	packed, err := decodeThrift(p.packed, &header)
	if err != nil {
		return err
	}
	// A version 2 page leaves its levels uncompressed, and perhaps its values too.
	v2, size, codec := &header.DataPageHeaderV2.V, int(header.UncompressedPageSize), p.codec
	levels := int(v2.RepetitionLevelsByteLength + v2.DefinitionLevelsByteLength)
	if v2.IsCompressed.Valid && !v2.IsCompressed.V || levels == size {
		codec = format.Uncompressed
	}
	if end := int(header.CompressedPageSize); levels < 0 || levels > min(size, end) || end > len(packed) {
		return errors.New("a page's sizes disagree")
	}
	packed, p.packed = packed[:header.CompressedPageSize], packed[header.CompressedPageSize:]
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(packed) {
		return errors.New("a page's checksum is wrong")
	}

	if err := p.file.spend(int64(size)); err != nil {
		return err
	}
	p.page = resized(p.page, size)
	copy(p.page, packed[:levels])
	if err := p.file.decompress(p.page[levels:], packed[levels:], codec); err != nil {
		return err
	}
	if p.page, err = p.checkCounts(&header, p.page); err != nil {
		return err
	}
	header.CRC, header.CompressedPageSize = 0, int32(len(p.page))
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	p.unread = io.MultiReader(bytes.NewReader(encoded), bytes.NewReader(p.page))
	return err
}
