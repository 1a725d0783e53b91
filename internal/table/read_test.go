package table

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/text/encoding/unicode"

	"github.com/tactus-auth/tactus/timeline"
)

const header = "press_ms,release_ms\n"

func TestFilesAsPeopleSaveThem(t *testing.T) {
	keys := typing(1, 6000, 0) // More than a batch and a window.
	rows := lines("%s,%s", keys, 1)
	clean := header + rows
	semicolons := strings.ReplaceAll(clean, ",", ";")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	grouped := func(text, mark string) string {
		text = regexp.MustCompile(`(\d)(\d{3})\b`).ReplaceAllString(text, "${1}"+mark+"${2}")
		return regexp.MustCompile(`(\d)(\d{3})\b`).ReplaceAllString(text, "${1}"+mark+"${2}")
	}
	for name, c := range map[string]struct{ text, spec string }{
		"clean":              {text: clean},
		"tabs":               {text: strings.ReplaceAll(clean, ",", "\t")},
		"sep line":           {text: "sep=;\n" + semicolons},
		"title":              {text: "Typing, March\n\n" + clean},
		"capitals":           {text: "Press (ms),RELEASE_MS\n" + rows},
		"CRLF and blanks":    {text: strings.ReplaceAll(clean, "\n", "\r\n,\r\n")},
		"CR":                 {text: strings.ReplaceAll(clean, "\n", "\r")},
		"BOM":                {text: "\ufeff" + clean},
		"UTF-16":             {text: utf16},
		"spaces":             {text: header + lines(` %s , "%s" ,`, keys, 1)},
		"joined files":       {text: header + lines("%s,%s", keys[:50], 1) + header + lines("%s,%s", keys[50:], 1)},
		"decimal commas":     {text: "press_ms;release_ms\n" + lines("%s,000;%s,0", keys, 1)},
		"thousands commas":   {text: grouped(semicolons, ",")},
		"thousands spaces":   {text: grouped(clean, "\u202f")},
		"thousands points":   {text: grouped("press_ms;release_ms\n"+lines("%s,0;%s,0", keys, 1), ".")},
		"notes over lines":   {text: "text,press_ms,release_ms\n" + lines("\"a, \"\"b\"\"\nc, d\",%s,%s", keys, 1)},
		"bare quotes":        {text: "press_ms,release_ms,char\n" + lines(`%s,%s,"`, keys, 1)},
		"backslashed quotes": {text: "char,press_ms,release_ms\n" + lines(`"\"",%s,%s`, keys, 1)},
		"typed separator":    {text: "key,press_ms,release_ms\n" + lines(`,,%s,%s`, keys, 1)},
		"JSON":               {text: lines(`{"n":{"a":["}"]}, "press_ms": %s, "release_ms":"%s"}`, keys, 1)},
		"seconds":            {"down,up\n" + lines("%s,%s", keys, 1000), "press_ms=down:s, release_ms=UP:s"},
		"nanoseconds":        {"a,b\n" + lines("%s000000,%s000000", keys, 1), "press_ms=a:ns,release_ms=b:ns"},
		"swapped back":       {"release_ms,press_ms\n" + rows, "press_ms=release_ms,release_ms=press_ms"},
	} {
		t.Run(name, func(t *testing.T) {
			got, report := mustRead(t, c.text, c.spec)
			wantSamples(t, got, Sample{Subject: "stdin", Timeline: of(keys)})
			if report.Rows != len(keys) || report.Dropped() != 0 {
				t.Error(report)
			}
		})
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	keys := typing(1, 50, 5000)
	good := lines("%s,%s", keys, 1)
	holds := ""
	for _, k := range keys {
		holds += fmt.Sprintf("%v,%v\n", k.Press, k.Hold())
	}
	for _, c := range []struct{ text, spec, want string }{
		{"", "", "standard input: the file is empty"},
		{header, "", "no rows"},
		{"PK\x03\x04", "", "Excel workbook"},
		{"\x7fELF\x02\x00\x00", "", "binary file"},
		{"{\n \"rows\": [{\"press_ms\": 1}]\n}", "", "jq .NAME"},
		{"PAR1 and no more", "", "Parquet file is damaged"},
		{"Title\ndown,up\n1,2", "", `The columns are "down", "up"; try --columns press_ms=down,release_ms=up`},
		{"press_ms,press_ms\n1,2", "", "two columns"},
		{"press_ms,release\n1,2", "", "release_ms=release"},
		{header + "100,200\n\n300,soon\x1b\n", "", `line 4: "soon\x1b" in column "release_ms" is not a number`},
		{header + "100,5,200,5\n", "", "line 2: more fields"},
		{header + "1.47E+12,1.47E+12\n", "", "was rounded"},
		{header + strings.Repeat("1470000000000,1470000000000\n", 50), "", "spreadsheet rounded"},
		{"time_ms,type\n1,sideways\n", "", "is not down, up"},
		{"subject,press_ms\nJos\xe9,1\n", "", "line 2: subject \"Jos\\xe9\""},
		{"{\"press_ms\":1}\n{\"press_ms\":\n", "", "line 2: not a JSON object"},
		{header + lines("%s,%s", keys, 1000), "", "try --columns press_ms=press_ms:s,release_ms=release_ms:s"},
		{header + lines("%s000,%s000", keys, 1), "", "microseconds"},
		{header + lines("%s000000,%s000000", keys, 1), "", "nanoseconds"},
		{"time_ms,type\n" + lines("%s,down\n%s,up", keys, 1000), "", "time_ms=time_ms:s"},
		{"subject," + header + lines("a,%s,%s", typing(2, 200, 0), 1) + lines("b,%s,%s", keys, 1000), "", `subject "b" look like seconds`},
		{"release_ms,press_ms\n" + good, "", "swapped"},
		{header + holds, "", "hold_ms=release_ms"},
		{header + good + lines("%s,\n%s,", keys, 1), "", "most rows are unusable (press without a release: 100)"},
		{header + strings.Repeat("1", 2*maxLineBytes), "", "line 2: longer than 1 MiB"},
		{strings.Repeat("a,", 2*maxColumns), "", "columns"},
		{header + good, "press_ms=press_ms:s,release_ms=release_ms:s", "check the units"},
		{header + good, "subject=user", `--columns names "user"`},
		{header + good, "down=press_ms", "not a standard column"},
		{header + good, "press_ms=a:days", "unknown unit"},
		{header + good, "press_ms=#3", `--columns names "#3"`},
		{header + good, "type=a:0=sideways", "is not VALUE=TYPE"},
		{header + good, "keycode=a:mac", "unknown key codes"},
		{header + "01/02/2024 10:00:00.1,01/02/2024 10:00:00.2\n", "", "or a time such as 2024-03-01T"},
		{"gap_ms,hold_ms\n,80\n,90\n", "", "intervals are missing"},
		{`{"user":"a","events":[{"press_ms":1}]}`, "", "jq '.events'"},
		{"flight_ms\n1\n", "", "needs hold_ms"},
		{"H.a,H.b,DD.a.b,DD.b.c\n1,2,3,4", "hold_ms=H.*,gap_ms=DD.*", "do not pair up"},
		{"H.a,H.b,H.c,DD.b.c,DD.a.b\n1,2,3,4,5", "hold_ms=H.*,gap_ms=DD.*", `"DD.b.c" does not go with "H.a"`},
		{"H.a,H.b,DD.a.b\n1,2,3", "hold_ms=H.a,gap_ms=DD.*", "every time needs a pattern"},
	} {
		if _, _, err := readText(c.text, c.spec); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestReadErrorIsNotTheEnd(t *testing.T) {
	input := iotest.TimeoutReader(strings.NewReader(header + lines("%s,%s", typing(1, 50, 0), 1)))
	if _, _, err := ReadFile("-", Options{Stdin: input}); err == nil {
		t.Error("a failed read went unnoticed")
	}
}

func TestReport(t *testing.T) {
	_, report := mustRead(t, "key,"+header+lines(",%s,%s", typing(1, 40, 1000), 1)+"Shift,1,90\na,2,\nb,x,3\n", "")
	want := `40 keystrokes from 43 rows; dropped 3 (modifier key: 1, press without a release: 1, ` +
		`unreadable: 1, first at line 44: "x" in column "press_ms" is not a number)`
	if report.String() != want {
		t.Errorf("got  %s\nwant %s", report, want)
	}
}

func TestInterleavedSamplesAndLabels(t *testing.T) {
	ann, bob := typing(1, 1500, 0), typing(2, 1500, 0)
	text := []string{"user,session,keyboard,trial,password,KeyName," + header}
	for i := range ann {
		text = append(text,
			lines(fmt.Sprintf("bob,2,flat,%d,hunter2,h,%%s,%%s", i), bob[i:i+1], 1),
			lines("ann,1,tall,7,hunter2,h,%s,%s", ann[i:i+1], 1))
	}
	got, _ := mustRead(t, strings.Join(text, "")+"Total,,,,,,100,200\n", "subject=user")
	wantSamples(t, got,
		Sample{Subject: "bob", Session: "2", Labels: map[string]string{"keyboard": "flat"}, Timeline: of(bob)},
		Sample{Subject: "ann", Session: "1", Labels: map[string]string{"keyboard": "tall", "trial": "7"}, Timeline: of(ann)})
}

func TestKinds(t *testing.T) {
	nan := math.NaN()
	two := of(timeline.Segment{{Press: 100, Release: 250}, {Press: 200, Release: 280}})
	touches := []Touch{{"Shift", 1, 2, 0.5, nan, nan, nan, nan}, {"a", 3, 4, nan, nan, nan, nan, nan}}
	for name, c := range map[string]struct {
		text string
		want Sample
	}{
		"no releases":    {"press_ms\n100\n200", Sample{Timeline: two.WithoutHolds()}},
		"empty releases": {header + "100,\n200,NA", Sample{Timeline: two.WithoutHolds()}},
		"holds":          {"press_ms,hold_ms\n100,150\n200,80", Sample{Timeline: two}},
		"digits":         {"key," + header + "1,100,250\n8,200,280", Sample{Timeline: two}},
		"key codes":      {"keyCode," + header + "16,50,120\n49,100,250\n8,200,280", Sample{Timeline: two}},
		"events in order": {
			"time_ms,type\n100,down\n150,move\n200,keydown\n250,UP\n280,up",
			Sample{Timeline: two, Pointer: []timeline.PointerEvent{at(150, timeline.Move, nan, nan)}},
		},
		"keyboard and mouse": {
			"time_ms,type,key,x,y\n10,down,,5,5\n20,up,,5,5\n100,down,a,,\n200,down,b,0,0\n250,up,a,,\n280,up,b,0,0",
			Sample{Timeline: two, Pointer: []timeline.PointerEvent{at(10, timeline.ButtonDown, 5, 5), at(20, timeline.ButtonUp, 5, 5)}},
		},
		"touches": {
			"key,x,y,pressure," + header + "a,3,4,,200,280\nShift,1,2,0.5,100,250", Sample{Timeline: two, Touches: touches},
		},
		"touch events": {
			"time_ms,type,key,x,y,pressure\n100,down,Shift,1,2,0.5\n200,down,a,3,4,\n250,up,Shift,,,\n280,up,a,9,9,",
			Sample{Timeline: two, Touches: touches, Pointer: []timeline.PointerEvent{{Time: 280, X: 9, Y: 9, Pressure: nan, Size: nan}}},
		},
		"late JSON field": {
			`{"press_ms":100,"release_ms":250}` + strings.Repeat("\n", 1<<17) +
				`{"press_ms":150,"release_ms":160,"key":"Alt"}` + "\n" + `{"press_ms":200,"release_ms":280}`,
			Sample{Timeline: two},
		},
		"Aalto": {
			"PARTICIPANT_ID\tTEST_SECTION_ID\tSENTENCE\tPRESS_TIME\tRELEASE_TIME\tLETTER\tKEYCODE\n" +
				"stdin\t1\tCaf\xe9\t50\t120\tSHIFT\t16\nstdin\t1\tCaf\xe9\t100\t250\t\"\t222\nstdin\t1\tCaf\xe9\t200\t280\t\t\t73\n",
			Sample{Timeline: two},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := mustRead(t, c.text, "")
			c.want.Subject = "stdin"
			wantSamples(t, got, c.want)
		})
	}
}

func TestParquetTypes(t *testing.T) {
	type row struct {
		Subject int32     `parquet:"subject"`
		Nested  []int     `parquet:"nested"`
		Press   time.Time `parquet:"press_ms,timestamp(microsecond)"`
		Release *int64    `parquet:"release_ms,decimal(1:18)"`
		Lab     bool      `parquet:"lab"`
	}
	keys := typing(1, 3000, 0)
	rows := make([]row, len(keys))
	for i, k := range keys {
		rows[i] = row{7, []int{1, 2}, time.UnixMilli(int64(k.Press)), new(int64(10 * k.Release)), true}
	}
	rows[5].Release = nil
	var data bytes.Buffer
	if err := parquet.Write(&data, rows, parquet.PageBufferSize(1000), parquet.MaxRowsPerRowGroup(2000)); err != nil {
		t.Fatal(err)
	}
	got, _ := mustRead(t, data.String(), "")
	wantSamples(t, got, Sample{Subject: "7", Labels: map[string]string{"lab": "true"}, Timeline: of(slices.Delete(keys, 5, 6))})
}

func TestDamagedParquet(t *testing.T) {
	data := encode(t, Parquet, manySamples(1)...)
	refused := 0
	for i := range data {
		data[i] ^= 0x15
		if _, _, err := readText(string(data), ""); err != nil {
			refused++
		}
		data[i] ^= 0x15
	}
	if refused < len(data)/2 {
		t.Errorf("refused only %d of %d damaged files", refused, len(data))
	}
}

func TestSubjectsThatAreNotUnicodeAreRefused(t *testing.T) {
	for _, subject := range []string{"\xff", "\xff\\n", `\ud800`, `a\udc00\ud800`} {
		if _, _, err := readText(`{"press_ms":1,"subject":"`+subject+`"}`, ""); err == nil || !strings.Contains(err.Error(), "is not UTF-8") {
			t.Errorf("%q: got %v", subject, err)
		}
	}
	got, _ := mustRead(t, `{"press_ms":1,"subject":"\ud83d\ude00\ufffd\\ud800","key":"\ud83d"}`, "")
	if want := "😀\ufffd\\ud800"; got[0].Subject != want {
		t.Errorf("the subject is %q, want %q", got[0].Subject, want)
	}
}
