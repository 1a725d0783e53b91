package table

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// A parquetFile is what the columns of one file share.
type parquetFile struct {
	*io.SectionReader
	budget int64 // Bytes that it may still unpack to.
	packed []byte
	gzip   gzip.Reader
	brotli *brotli.Reader
}

func (f *parquetFile) spend(size int64) error {
	if f.budget -= size; f.budget < 0 {
		return errTooDense
	}
	return nil
}

// resized returns a slice of n elements, with whatever content.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	decoder, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)) // Only a bad option fails.
	return decoder
})

// decompress fills dst exactly.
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

// A pageReader reads the pages of one column in one row group.
type pageReader struct {
	file   *parquetFile
	codec  format.CompressionCodec
	offset int64
	rest   int64 // Bytes of the column from offset on.
	data   []byte
}

func (r *pageReader) start(chunk *format.ColumnMetaData) {
	if r.codec, r.offset = chunk.Codec, chunk.DataPageOffset; chunk.DictionaryPageOffset > 0 {
		r.offset = chunk.DictionaryPageOffset
	}
	r.rest = chunk.TotalCompressedSize
}

// peek returns bytes that are valid until any column of the file reads again.
func (r *pageReader) peek(size int64) ([]byte, error) {
	f := r.file
	if r.offset < 0 || size < 0 || size > min(r.rest, f.Size()-r.offset) {
		return nil, io.ErrUnexpectedEOF
	}
	if err := f.spend(size); err != nil {
		return nil, err
	}
	f.packed = resized(f.packed, int(size))
	_, err := f.ReadAt(f.packed, r.offset)
	return f.packed, err
}

func (r *pageReader) skip(size int) { r.offset, r.rest = r.offset+int64(size), r.rest-int64(size) }

// header reads more and more, since a header does not say how long it is.
func (r *pageReader) header() (header format.PageHeader, _ error) {
	for size := int64(256); ; size *= 8 {
		data, err := r.peek(min(size, r.rest))
		if err != nil {
			return header, err
		}
		n, err := decodeThrift(data, &header)
		if cutShort := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); !cutShort || size >= r.rest {
			r.skip(n)
			return header, err
		}
	}
}

// next returns a page's header, and its content until the next call.
func (r *pageReader) next() (format.PageHeader, []byte, error) {
	header, err := r.header()
	if err != nil {
		return header, nil, err
	}
	packed, err := r.peek(int64(header.CompressedPageSize))
	if err != nil {
		return header, nil, err
	}
	r.skip(len(packed))
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(packed) {
		return header, nil, errors.New("a page's checksum is wrong")
	}

	// The second kind of data page leaves its levels uncompressed, and perhaps all.
	v2, size, codec := &header.DataPageHeaderV2.V, int64(header.UncompressedPageSize), r.codec
	levels := int64(v2.RepetitionLevelsByteLength) + int64(v2.DefinitionLevelsByteLength)
	if min(v2.RepetitionLevelsByteLength, v2.DefinitionLevelsByteLength) < 0 || levels > min(size, int64(len(packed))) {
		return header, nil, errors.New("a page's sizes disagree")
	}
	if v2.IsCompressed.Valid && !v2.IsCompressed.V || levels == size {
		codec = format.Uncompressed
	}
	if err := r.file.spend(size); err != nil {
		return header, nil, err
	}
	r.data = resized(r.data, int(size))
	copy(r.data, packed[:levels])
	return header, r.data, r.file.decompress(r.data[levels:], packed[levels:], codec)
}
