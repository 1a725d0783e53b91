package table

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/fuzztest"
	"github.com/tactus-auth/tactus/timeline"
)

var codecs = []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Brotli, &parquet.Zstd, &parquet.Lz4Raw}

// A storage is a type and an encoding for the release column, and the way to a
// value of that type.
type storage struct {
	node  parquet.Node
	value func(ms int64) parquet.Value
}

func storages() (all []storage) {
	add := func(node parquet.Node, value func(int64) parquet.Value, encodings ...encoding.Encoding) {
		for _, e := range append(encodings, &parquet.Plain, &parquet.RLEDictionary) {
			all = append(all, storage{parquet.Encoded(node, e), value})
		}
	}
	split, deltas := &parquet.ByteStreamSplit, &parquet.DeltaBinaryPacked
	add(parquet.Int(32), func(ms int64) parquet.Value { return parquet.Int32Value(int32(ms)) }, split, deltas)
	add(parquet.Int(64), parquet.Int64Value, split, deltas)
	add(parquet.Timestamp(parquet.Nanosecond), func(ms int64) parquet.Value { return parquet.Int64Value(ms * 1e6) }, deltas)
	add(parquet.Leaf(parquet.FloatType), func(ms int64) parquet.Value { return parquet.FloatValue(float32(ms)) }, split)
	add(parquet.Leaf(parquet.DoubleType), func(ms int64) parquet.Value { return parquet.DoubleValue(float64(ms)) }, split)
	add(parquet.String(), func(ms int64) parquet.Value { return parquet.ByteArrayValue(fmt.Append(nil, ms)) },
		&parquet.DeltaLengthByteArray, &parquet.DeltaByteArray)
	add(parquet.Decimal(1, 9, parquet.FixedLenByteArrayType(4)), func(ms int64) parquet.Value {
		return parquet.FixedLenByteArrayValue(binary.BigEndian.AppendUint32(nil, uint32(10*ms)))
	}, split, &parquet.DeltaByteArray)
	return all
}

// write stores keys with the library's writer. A release of NaN is a null.
func (s storage) write(tb testing.TB, keys timeline.Segment, options ...parquet.WriterOption) []byte {
	tb.Helper()
	schema := parquet.NewSchema("", parquet.Group{"press_ms": parquet.Int(32), "release_ms": parquet.Optional(s.node)})
	var data bytes.Buffer
	w := parquet.NewWriter(&data, append(options, schema)...)
	for _, k := range keys {
		release := parquet.NullValue().Level(0, 0, 1)
		if !math.IsNaN(k.Release) {
			release = s.value(int64(k.Release)).Level(0, 1, 1)
		}
		if _, err := w.WriteRows([]parquet.Row{{parquet.Int32Value(int32(k.Press)).Level(0, 0, 0), release}}); err != nil {
			tb.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		tb.Fatal(err)
	}
	return data.Bytes()
}

func TestEveryEncodingAndCodec(t *testing.T) {
	keys := typing(1, 1500, -100_000)
	for _, i := range []int{0, 5, 6, 700, 1499} {
		keys[i].Release = math.NaN()
	}
	for i, s := range storages() {
		for version := 1; version <= 2; version++ {
			codec := codecs[i%len(codecs)]
			t.Run(fmt.Sprint(s.node.Type(), s.node.Encoding(), codec, version), func(t *testing.T) {
				data := s.write(t, keys, parquet.Compression(codec), parquet.DataPageVersion(version), parquet.PageBufferSize(2000), parquet.MaxRowsPerRowGroup(1200))
				got, _ := mustRead(t, string(data), "")
				wantSamples(t, got, Sample{Subject: "stdin", Timeline: timeline.New(keys)})
			})
		}
	}
}

func TestUnsignedColumns(t *testing.T) {
	type row struct {
		Subject uint64 `parquet:"subject"`
		Session uint32 `parquet:"session"`
		Press   uint32 `parquet:"press_ms"`
		Release uint64 `parquet:"release_ms"`
	}
	var data bytes.Buffer
	must.Succeed(t, parquet.Write(&data, []row{{math.MaxUint64, 3e9, 1<<31 - 90, 1<<31 - 10}, {math.MaxUint64, 3e9, 1<<31 + 10, 1<<31 + 90}}))
	got, _ := mustRead(t, data.String(), "")
	keys := timeline.Segment{{Press: 1<<31 - 90, Release: 1<<31 - 10}, {Press: 1<<31 + 10, Release: 1<<31 + 90}}
	wantSamples(t, got, Sample{Subject: "18446744073709551615", Session: "3000000000", Timeline: timeline.New(keys)})
}

func TestDeltasOfEveryWidth(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for width := range 65 {
		want := make([]int64, 1+rng.IntN(300))
		for i := range want {
			want[i] = int64(rng.Uint64() >> (64 - width))
		}
		data, _ := parquet.DeltaBinaryPacked.EncodeInt64(nil, want)
		if rest, err := skipDeltas(append(data, 7), int64(len(want))); err != nil || len(rest) != 1 {
			t.Errorf("%d bits: %v is left, %v; want [7]", width, rest, err)
		}
	}
}

// A rawFile is a Parquet file of one column, in parts that a test can damage.
type rawFile struct {
	footer format.FileMetaData
	header format.PageHeader
	page   []byte
}

const rawRows = 3

func newRawFile() *rawFile {
	page, _ := binary.Append([]byte{2, 0, 0, 0, rawRows << 1, 1}, binary.LittleEndian, []int64{100, 300, 450})
	return &rawFile{
		footer: format.FileMetaData{
			Schema: []format.SchemaElement{
				{NumChildren: thrift.New[int32](1)},
				{Name: "press_ms", Type: thrift.New(format.Int64), RepetitionType: thrift.New(format.Optional)},
			},
			RowGroups: []format.RowGroup{{NumRows: rawRows, Columns: []format.ColumnChunk{{MetaData: format.ColumnMetaData{DataPageOffset: 4}}}}},
		},
		header: format.PageHeader{
			UncompressedPageSize: int32(len(page)),
			DataPageHeader:       thrift.New(format.DataPageHeader{NumValues: rawRows, DefinitionLevelEncoding: format.RLE}),
		},
		page: page,
	}
}

func (f *rawFile) chunk() *format.ColumnMetaData { return &f.footer.RowGroups[0].Columns[0].MetaData }

func (f *rawFile) setPage(codec format.CompressionCodec, encoding format.Encoding, page []byte) {
	f.chunk().Codec, f.header.DataPageHeader.V.Encoding, f.page = codec, encoding, page
	if codec == format.Uncompressed {
		f.header.UncompressedPageSize = int32(len(page))
	}
}

func (f *rawFile) bytes(tb testing.TB) []byte {
	f.header.CompressedPageSize = cmp.Or(f.header.CompressedPageSize, int32(len(f.page)))
	pages := append(marshalThrift(tb, &f.header), f.page...)
	f.chunk().TotalCompressedSize = int64(len(pages))
	return withFooter(pages, marshalThrift(tb, &f.footer))
}

func marshalThrift(tb testing.TB, v any) []byte {
	data, err := thrift.Marshal(new(thrift.CompactProtocol), v)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func withFooter(pages, footer []byte) []byte {
	return slices.Concat([]byte(parquetMagic), pages, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(parquetMagic))
}

// hostileFiles are small, and each claims far more than it holds, in its own way.
func hostileFiles(tb testing.TB) map[string][]byte {
	const many = 1 << 30
	levels, count := []byte{2, 0, 0, 0, rawRows << 1, 1}, binary.AppendUvarint(nil, many)
	files := map[string][]byte{
		"list in the footer": withFooter(nil, slices.Concat([]byte{0x29, 0xfc}, count)),
		"nested footer":      withFooter(nil, bytes.Repeat([]byte{0xfc}, 1000)),
	}
	edits := map[string]func(*rawFile){
		"compressed size":   func(f *rawFile) { f.header.CompressedPageSize = many },
		"uncompressed size": func(f *rawFile) { f.chunk().Codec, f.header.UncompressedPageSize = format.Snappy, many },
		"values":            func(f *rawFile) { f.header.DataPageHeader.V.NumValues = many },
		"dictionary": func(f *rawFile) {
			f.header.Type, f.header.DictionaryPageHeader = format.DictionaryPage, thrift.New(format.DictionaryPageHeader{NumValues: many})
		},
		"rows of nulls": func(f *rawFile) {
			f.footer.RowGroups[0].NumRows, f.header.DataPageHeader.V.NumValues = many/4, many/4
			f.setPage(format.Uncompressed, format.Plain, slices.Concat([]byte{6, 0, 0, 0}, count, []byte{0}))
		},
		"run of indexes": func(f *rawFile) {
			f.setPage(format.Uncompressed, format.RLEDictionary, slices.Concat(levels, []byte{0}, count))
		},
		"deltas": func(f *rawFile) {
			f.setPage(format.Uncompressed, format.DeltaBinaryPacked, slices.Concat(levels, []byte{0x80, 1, 4}, count, []byte{0}))
		},
		"width": func(f *rawFile) {
			e := &f.footer.Schema[1]
			e.Type.V, e.TypeLength, e.LogicalType.Value = format.FixedLenByteArray, thrift.New[int32](many), &format.DecimalType{}
		},
		"run of nulls": func(f *rawFile) {
			f.setPage(format.Uncompressed, format.Plain, slices.Concat([]byte{6, 0, 0, 0}, count, []byte{0}))
		},
		"lengths of text": func(f *rawFile) {
			f.footer.Schema[1].Type.V = format.ByteArray
			lengths, _ := parquet.DeltaBinaryPacked.EncodeInt32(nil, []int32{0, many, 0})
			f.setPage(format.Uncompressed, format.DeltaByteArray, slices.Concat(levels, lengths, lengths))
		},
		"too few values": func(f *rawFile) { f.setPage(format.Uncompressed, format.Plain, f.page[:len(f.page)-8]) },
		"snappy length":  func(f *rawFile) { f.setPage(format.Snappy, format.Plain, count) },
		"zstd length": func(f *rawFile) {
			f.setPage(format.Zstd, format.Plain, []byte("\x28\xb5\x2f\xfd\x80\x00\x00\x00\x00\x40\x01\x00\x00"))
		},
		"damaged LZ4": func(f *rawFile) { f.setPage(format.Lz4Raw, format.Plain, []byte{0x10, 0, 0, 0}) },
	}
	for _, codec := range codecs[1:] {
		edits["long "+codec.String()] = func(f *rawFile) {
			packed, _ := codec.Encode(nil, make([]byte, 1<<16))
			f.setPage(codec.CompressionCodec(), format.Plain, packed)
		}
	}
	for name, edit := range edits {
		f := newRawFile()
		edit(f)
		files[name] = f.bytes(tb)
	}
	return files
}

func TestHostileParquetIsRefused(t *testing.T) {
	if _, report := mustRead(t, string(newRawFile().bytes(t)), ""); report.Keystrokes != rawRows {
		t.Fatalf("the undamaged file gives %v", report)
	}
	for name, data := range hostileFiles(t) {
		t.Run(name, func(t *testing.T) {
			fuzztest.Allowance{Fixed: 8 << 20}.Run(t, len(data), func() {
				if _, _, err := readText(string(data), ""); err == nil || !strings.Contains(err.Error(), "Parquet file is damaged") {
					t.Errorf("got %v", err)
				}
			})
		})
	}
}

// fastparquet adds eight bytes to every page, and stores only as much of the
// last eight dictionary indexes as there are rows.
func TestPagesAsFastparquetPadsThem(t *testing.T) {
	pages := checkedPages{leaf: leaf{SchemaElement: &format.SchemaElement{Type: thrift.New(format.Int96)}}}
	if got, err := pages.checkValues(format.Plain, make([]byte, 2*12+8), 2); err != nil || len(got) != 2*12 {
		t.Errorf("two timestamps take %d bytes, %v", len(got), err)
	}
	pages.Type.V = format.ByteArray
	if got, err := pages.checkValues(format.Plain, []byte("\x01\x00\x00\x00a\x00\x00\x00\x00\x00\x00\x00\x00"), 1); err != nil || len(got) != 5 {
		t.Errorf("one letter takes %d bytes, %v", len(got), err)
	}
	data, err := pages.checkValues(format.RLEDictionary, []byte{16, 1<<1 | 1, 5, 0, 6, 0}, 2)
	must.Succeed(t, err)
	if got, err := parquet.RLEDictionary.DecodeInt32(nil, data); err != nil || !slices.Equal(got[:2], []int32{5, 6}) {
		t.Errorf("the indexes are %v, %v", got, err)
	}
}

func TestLongTextCountsEachTimeItIsUsed(t *testing.T) {
	samples := make([]Sample, 1000)
	for i, subject := 0, strings.Repeat("s", 1<<16); i < len(samples); i++ {
		samples[i] = Sample{Subject: subject, Session: fmt.Sprint(i), Timeline: of(typing(1, 1, 0))}
	}
	if _, _, err := readText(string(withoutChecksums(t, encode(t, Parquet, samples...))), ""); !errors.Is(err, errTooDense) {
		t.Errorf("got %v", err)
	}
}
