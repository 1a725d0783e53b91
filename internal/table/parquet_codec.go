package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// A parquetFile is what the columns of one file share.
type parquetFile struct {
	*parquet.File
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
	case format.Lz4:
		n, err = unpackHadoopLZ4(dst, src)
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
		err = fmt.Errorf("compression %d is not Snappy, gzip, Brotli, Zstandard or LZ4", codec)
	}
	if err == nil && n != len(dst) {
		err = errors.New("a page is not of its stated size")
	}
	return err
}

// unpackHadoopLZ4 reads blocks that each follow their two sizes, as Spark writes
// them. Other writers give the same name to one bare block.
func unpackHadoopLZ4(dst, src []byte) (int, error) {
	filled := 0
	for rest := src; len(rest) >= 8; {
		size, packed := int64(binary.BigEndian.Uint32(rest)), int64(binary.BigEndian.Uint32(rest[4:]))
		if rest = rest[8:]; packed > int64(len(rest)) {
			break
		}
		n, err := lz4.UncompressBlock(rest[:packed], dst[filled:])
		if err != nil || int64(n) > size {
			break
		}
		if filled, rest = filled+n, rest[packed:]; filled == len(dst) {
			return filled, nil
		}
	}
	return lz4.UncompressBlock(src, dst)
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
