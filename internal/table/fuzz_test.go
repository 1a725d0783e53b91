package table

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/fuzztest"
	"github.com/tactus-auth/tactus/timeline"
)

// withoutChecksums rewrites a Parquet file without checksums, which would stop every change
// to a page, and without the statistics and indexes that are never read.
func withoutChecksums(tb testing.TB, data []byte) []byte {
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		tb.Fatal(err)
	}
	footer := file.Metadata()
	var pages []byte
	for _, group := range footer.RowGroups {
		for i := range group.Columns {
			old := group.Columns[i].MetaData
			start := len(pages)
			for rest := data[cmp.Or(old.DictionaryPageOffset, old.DataPageOffset):][:old.TotalCompressedSize]; len(rest) > 0; {
				var header format.PageHeader
				if rest, err = decodeThrift(rest, &header); err != nil {
					tb.Fatal(err)
				}
				header.CRC, header.DataPageHeader.V.Statistics, header.DataPageHeaderV2.V.Statistics = 0, format.Statistics{}, format.Statistics{}
				pages = slices.Concat(pages, marshalThrift(tb, &header), rest[:header.CompressedPageSize])
				rest = rest[header.CompressedPageSize:]
			}
			group.Columns[i] = format.ColumnChunk{MetaData: format.ColumnMetaData{
				Type: old.Type, Codec: old.Codec, DataPageOffset: int64(len(parquetMagic) + start), TotalCompressedSize: int64(len(pages) - start),
			}}
		}
	}
	return withFooter(pages, marshalThrift(tb, &format.FileMetaData{Schema: footer.Schema, RowGroups: footer.RowGroups}))
}

func addParquetSeeds(f *testing.F) {
	keys := typing(1, 5, 0)
	keys[2].Release = math.NaN()
	for i, s := range storages() {
		f.Add(withoutChecksums(f, s.write(f, keys, parquet.DataPageVersion(1+i%2))), []string{"", "press_ms=press_ms,subject=release_ms"}[i/2%2])
	}
	for i, codec := range codecs {
		f.Add(withoutChecksums(f, storages()[i].write(f, keys, parquet.Compression(codec), parquet.MaxRowsPerRowGroup(3))), "")
	}
	type row struct {
		Press   float64 `parquet:"press_ms"`
		Nested  []int   `parquet:"nested,list"`
		Lab     bool    `parquet:"lab,optional"`
		Paid    bool    `parquet:"paid,plain"`
		Subject [2]byte `parquet:"subject"`
	}
	var data bytes.Buffer
	if err := parquet.Write(&data, []row{{Press: 1, Nested: []int{1}}, {Press: 200, Lab: true}}); err != nil {
		f.Fatal(err)
	}
	f.Add(withoutChecksums(f, data.Bytes()), "")
	for _, data := range damagedFiles(f) {
		f.Add(data, "")
	}
}

func addTableSeeds(f *testing.F) {
	nan := math.NaN()
	for _, s := range []Sample{
		{Subject: "a", Session: "1", Labels: map[string]string{"site": "=\"b\n"}, Timeline: of(typing(1, 3, 0), typing(2, 2, 0.5))},
		{Subject: "a", Timeline: of(typing(1, 2, 0)), Touches: []Touch{{"q", 1, 2, 0.5, nan, nan, nan, nan}, {"Shift", 90, 2, 0.4, nan, nan, nan, nan}}},
		{Subject: "a", Timeline: of(typing(1, 2, 0)), Entries: []timeline.Entry{{Field: "email", Keys: typing(2, 6, 0)}}},
		{Subject: "a", Pointer: []timeline.PointerEvent{at(1, timeline.Move, 1, 2), at(9, timeline.ButtonDown, 1, 2), at(90, timeline.ButtonUp, 1, 3)}},
	} {
		for _, format := range formats {
			f.Add(encode(f, format, s), "")
		}
	}
	for _, text := range []string{
		"time_ms;type;key;x;y\r1.000,5;down;\";1;2\r1.090;up;\"\\\"\";1;2",
		"time_ms,type,key,x,y\n1,touchstart,a,5,5\n9,touchmove,,6,5\n80,touchend,a,7,5\n200,down,left,3,3\n260,up,left,3,3\n300,click,,,",
		"press_ms,release_ms,time_ms,type,x,y\n,,9,move,1,2\n,,3,down,1,2\n5,80,,,,",
		"time_ms|type\n1|move\n9|move\n17|move\n20|down\n90|up",
		"Title\nsubject,press_ms,hold_ms,keycode\na,\"1 000\",80,65\na,1.2e3,NA,16\nTotal,,,",
		"\xff\xfep\x00r\x00e\x00s\x00s\x00m\x00s\x00\n\x001\x00",
		`{"time_ms":1,"type":"keydown","n":[{}]}` + "\n" + `{"time_ms":80,"type":"keyup","key":"\u00e9"}`,
	} {
		f.Add([]byte(text), "")
	}
	f.Add([]byte("user,down,up\n"+lines("a,%s,%s", typing(1, fewRows, 0), 1000)), "subject=user,press_ms=down:s,release_ms=up:s")
	f.Add([]byte("t,type,key\n"+lines("%s,down,a\n%s,up,a", typing(1, 10, 0), 1)), "time_ms=t")
	for _, log := range foreignLogs(typing(1, 12, 0)) {
		f.Add([]byte(log.text), "")
		f.Add([]byte(log.text), log.columns)
	}
	f.Add([]byte(wideTable("subject,sessionIndex,rep", "s1,1,%d", typing(1, 7, 0))), "")
}

// FuzzTable checks that the report counts what is read, and that all of it
// is clean enough to store, to model and to write.
func FuzzTable(f *testing.F) {
	addTableSeeds(f)
	addParquetSeeds(f)
	f.Fuzz(func(t *testing.T, data []byte, columns string) {
		// Text may fill a batch of the most rows and columns.
		allowance := fuzztest.Allowance{Fixed: 32 << 20, PerByte: 16 << 10}
		var samples []Sample
		var report Report
		var err error
		allowance.Run(t, len(data)+len(columns), func() { samples, report, err = readText(string(data), columns) })
		if err != nil {
			if strings.ContainsAny(err.Error(), "\x1b\r\n") {
				t.Fatalf("the error %q is not safe to print", err)
			}
			return
		}
		keystrokes, keys := 0, InferKeys(samples)
		for _, s := range samples {
			keystrokes += s.Timeline.Len()
			if err := s.Timeline.Check(); err != nil || s.Touches != nil && len(s.Touches) != s.Timeline.Len() {
				t.Fatalf("%+v: %v", s, err)
			}
			for _, e := range s.Entries {
				must.Succeed(t, e.Check())
			}
			keys.Presses(s)
			keys.Keyless(s, true)
		}
		if keystrokes != report.Keystrokes || keystrokes+report.PointerEvents > report.Rows {
			t.Fatalf("%d keystrokes, and the report is %v", keystrokes, report)
		}
		encode(t, CSV, samples...)
	})
}
