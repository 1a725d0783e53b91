package table

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/deprecated"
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

// A rawFile is a Parquet file of one column, in parts that a test can damage.
type rawFile struct {
	footer format.FileMetaData
	header format.PageHeader
	page   []byte
	before []byte // Earlier pages, with their headers.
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
			RowGroups: []format.RowGroup{{NumRows: rawRows, Columns: []format.ColumnChunk{{MetaData: format.ColumnMetaData{Type: format.Int64, DataPageOffset: 4}}}}},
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
	pages := slices.Concat(f.before, marshalThrift(tb, &f.header), f.page)
	f.chunk().TotalCompressedSize = cmp.Or(f.chunk().TotalCompressedSize, int64(len(pages)))
	f.chunk().TotalUncompressedSize = cmp.Or(f.chunk().TotalUncompressedSize, 100)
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

// damagedFiles are small, and each claims more than it holds, in its own way.
func damagedFiles(tb testing.TB) map[string][]byte {
	const many = 1 << 30
	levels, count := newRawFile().page[:6], binary.AppendUvarint(nil, many)
	files := map[string][]byte{
		"list in the footer": withFooter(nil, binary.AppendUvarint([]byte{0x29, 0xfc}, many)),
		"nested footer":      withFooter(nil, bytes.Repeat([]byte{0xfc}, 1000)),
	}
	for name, edit := range map[string]func(*rawFile){
		"column's size":          func(f *rawFile) { f.chunk().TotalCompressedSize = many },
		"column's unpacked size": func(f *rawFile) { f.chunk().TotalUncompressedSize = many },
		"column's type":          func(f *rawFile) { f.chunk().Type = format.Int32 },
		"page's size":            func(f *rawFile) { f.header.CompressedPageSize = many },
		"page's unpacked size":   func(f *rawFile) { f.chunk().Codec, f.header.UncompressedPageSize = format.Snappy, many },
		"rows":                   func(f *rawFile) { f.footer.RowGroups[0].NumRows = many / 4 },
		"one row more":           func(f *rawFile) { f.footer.RowGroups[0].NumRows++ },
		"one row fewer":          func(f *rawFile) { f.footer.RowGroups[0].NumRows-- },
		"values":                 func(f *rawFile) { f.header.DataPageHeader.V.NumValues = many },
		"dictionary": func(f *rawFile) {
			f.header.Type, f.header.DictionaryPageHeader = format.DictionaryPage, thrift.New(format.DictionaryPageHeader{NumValues: many})
		},
		"width": func(f *rawFile) {
			e := &f.footer.Schema[1]
			e.Type.V, e.TypeLength, e.LogicalType.Value = format.FixedLenByteArray, thrift.New[int32](many), &format.DecimalType{}
			f.chunk().Type = e.Type.V
		},
		"page cut short": func(f *rawFile) { f.page = f.page[:len(f.page)-8] },
		"null lost": func(f *rawFile) {
			f.chunk().Statistics.NullCount = 1
			f.setPage(format.Uncompressed, format.Plain, f.page[:len(f.page)-8])
		},
		"run of nulls": func(f *rawFile) {
			f.setPage(format.Uncompressed, format.Plain, slices.Concat([]byte{6, 0, 0, 0}, count, []byte{0}))
		},
		"run of indexes": func(f *rawFile) {
			f.setPage(format.Uncompressed, format.RLEDictionary, slices.Concat(levels, []byte{0}, count))
		},
		"deltas": func(f *rawFile) {
			f.setPage(format.Uncompressed, format.DeltaBinaryPacked, slices.Concat(levels, []byte{0x80, 1, 4}, count, []byte{0}))
		},
		"lengths of text": func(f *rawFile) {
			f.footer.Schema[1].Type.V, f.chunk().Type = format.ByteArray, format.ByteArray
			lengths, _ := parquet.DeltaBinaryPacked.EncodeInt32(nil, []int32{0, many, 0})
			f.setPage(format.Uncompressed, format.DeltaByteArray, slices.Concat(levels, lengths, lengths))
		},
		"Snappy length": func(f *rawFile) { f.setPage(format.Snappy, format.Plain, count) },
		"Zstandard length": func(f *rawFile) {
			f.setPage(format.Zstd, format.Plain, []byte("\x28\xb5\x2f\xfd\x80\x00\x00\x00\x00\x40\x01\x00\x00"))
		},
		"gzip length": func(f *rawFile) {
			packed, _ := parquet.Gzip.Encode(nil, make([]byte, 16<<20))
			f.setPage(format.Gzip, format.Plain, packed)
		},
		"LZ4": func(f *rawFile) { f.setPage(format.Lz4Raw, format.Plain, []byte{0x10, 0, 0, 0}) },
	} {
		f := newRawFile()
		edit(f)
		files[name] = f.bytes(tb)
	}
	return files
}

func TestWrongSizesAreRefused(t *testing.T) {
	if _, report := mustRead(t, string(newRawFile().bytes(t)), ""); report.Keystrokes != rawRows {
		t.Fatalf("the undamaged file gives %v", report)
	}
	for name, data := range damagedFiles(t) {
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
func TestPagesAsFastparquetWritesThem(t *testing.T) {
	numbers, texts, indexes := newRawFile(), newRawFile(), newRawFile()
	levels, values, padding := numbers.page[:6], numbers.page[6:], make([]byte, 8)
	numbers.setPage(format.Uncompressed, format.Plain, slices.Concat(levels, values, padding))
	texts.footer.Schema[1].Type.V, texts.chunk().Type = format.ByteArray, format.ByteArray
	texts.setPage(format.Uncompressed, format.Plain, slices.Concat(levels, []byte("\x03\x00\x00\x00100\x03\x00\x00\x00300\x03\x00\x00\x00450"), padding))
	fixed := newRawFile()
	e := &fixed.footer.Schema[1]
	e.Type.V, e.TypeLength, e.ConvertedType, fixed.chunk().Type = format.FixedLenByteArray, thrift.New[int32](5), thrift.New(deprecated.UTF8), format.FixedLenByteArray
	fixed.setPage(format.Uncompressed, format.Plain, slices.Concat(levels, []byte("100\x00\x00300\x00\x00450.0"), padding))
	indexes.before = append(marshalThrift(t, &format.PageHeader{
		Type: format.DictionaryPage, CompressedPageSize: 8 * rawRows, UncompressedPageSize: 8 * rawRows,
		DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: rawRows}),
	}), values...)
	indexes.setPage(format.Uncompressed, format.RLEDictionary, slices.Concat(levels, []byte{16, 1<<1 | 1, 0, 0, 1, 0, 2, 0}))
	want, _ := mustRead(t, string(newRawFile().bytes(t)), "")
	for _, f := range []*rawFile{numbers, texts, fixed, indexes} {
		got, _ := mustRead(t, string(f.bytes(t)), "")
		wantSamples(t, got, want...)
	}
}

func TestALongNameCountsForEachSample(t *testing.T) {
	type row struct {
		Subject string `parquet:"subject,dict"`
		Session int64  `parquet:"session,delta"`
		Press   int64  `parquet:"press_ms,delta"`
	}
	rows, subject := make([]row, 1000), strings.Repeat("s", 1<<16)
	for i := range rows {
		rows[i] = row{subject, int64(i), 100}
	}
	var data bytes.Buffer
	must.Succeed(t, parquet.Write(&data, rows, parquet.Compression(&parquet.Zstd), parquet.SkipPageBounds("subject"), parquet.SkipPageStatistics("subject")))
	if _, _, err := readText(data.String(), ""); !errors.Is(err, errTooDense) {
		t.Errorf("%d bytes give %v", data.Len(), err)
	}
}

func TestPagesAsSparkWritesThem(t *testing.T) {
	want, _ := mustRead(t, string(newRawFile().bytes(t)), "")
	block := func(data []byte) []byte {
		packed, _ := parquet.Lz4Raw.Encode(nil, data)
		sizes, _ := binary.Append(nil, binary.BigEndian, []uint32{uint32(len(data)), uint32(len(packed))})
		return append(sizes, packed...)
	}
	framed, bare, times := newRawFile(), newRawFile(), newRawFile()
	framed.setPage(format.Lz4, format.Plain, slices.Concat(block(framed.page[:10]), block(framed.page[10:])))
	bare.setPage(format.Lz4, format.Plain, block(bare.page)[8:])

	page := times.page[:6]
	for _, ms := range []uint64{100, 300, 450} {
		page = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(page, ms*1e6), 2_440_588)
	}
	times.footer.Schema[1].Type.V, times.chunk().Type = format.Int96, format.Int96
	times.setPage(format.Uncompressed, format.Plain, append(page, make([]byte, 8)...)) // padded, as by fastparquet
	for _, f := range []*rawFile{framed, bare, times} {
		got, _ := mustRead(t, string(f.bytes(t)), "")
		wantSamples(t, got, want...)
	}
}

func TestPartitions(t *testing.T) {
	dir, keys := filepath.Join(t.TempDir(), "typing.parquet"), typing(1, 60, 0)
	write := func(name string, data []byte) string {
		path := filepath.Join(dir, name)
		must.Succeed(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must.Succeed(t, os.WriteFile(path, data, 0o600))
		return path
	}
	write("_SUCCESS", nil)
	write("site=a/user=ann/part-0.parquet", storages()[0].write(t, keys[:20]))
	write("site=a/user=ann/part-1.parquet", storages()[0].write(t, keys[20:40]))
	last := write("site=b/user=bo%2Fb/part-0.parquet", storages()[0].write(t, keys[40:]))
	if _, _, err := ReadFile(dir, Options{}); err == nil || !strings.Contains(err.Error(), "try --columns subject=user") {
		t.Errorf("without a subject, got %v", err)
	}

	opts := Options{Columns: Columns{}.with(roleSubject, "user", "")}
	bob := Sample{Subject: "bo/b", Labels: map[string]string{"site": "b"}, Timeline: of(keys[40:])}
	got, _, err := ReadFile(dir, opts)
	must.Succeed(t, err)
	wantSamples(t, got, Sample{Subject: "ann", Labels: map[string]string{"site": "a"}, Timeline: of(keys[:40])}, bob)
	got, _, err = ReadFile(last, opts)
	must.Succeed(t, err)
	wantSamples(t, got, bob)

	write("notes.csv", nil)
	if _, _, err := ReadFile(dir, opts); err == nil || !strings.Contains(err.Error(), "not only of .parquet files") {
		t.Errorf("with another file, got %v", err)
	}
}
