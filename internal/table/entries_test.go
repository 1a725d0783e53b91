package table

import (
	"reflect"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/timeline"
)

func TestEntriesReadBackBesideTyping(t *testing.T) {
	want := Sample{Subject: "a", Timeline: of(typing(1, 30, 0), typing(2, 30, 0)), Entries: []timeline.Entry{
		{Field: "email", Keys: typing(3, 8, 0)}, {Field: "name", Keys: typing(4, 6, 0)}, {Field: "email", Keys: typing(5, 8, 0)},
	}}
	for _, format := range []Format{CSV, TSV, JSONL, Parquet} {
		got, report, err := readText(string(encode(t, format, want)), "")
		if err != nil || report.Entries != 3 || report.Keystrokes != 60 || !reflect.DeepEqual(got, []Sample{want}) {
			t.Errorf("%s gives %+v, %v, %v", format, got, report, err)
		}
	}
}

func TestAnEntryTakesBothColumns(t *testing.T) {
	for _, name := range []string{"field", "entry"} {
		got, _, err := readText(name+",press_ms,release_ms\n"+lines("1,%s,%s", typing(1, 8, 0), 1), "")
		must.Succeed(t, err)
		again, _, err := readText(string(encode(t, CSV, got...)), "")
		if err != nil || got[0].Timeline.Len() != 8 || got[0].Labels[name] != "1" || !reflect.DeepEqual(again, got) {
			t.Errorf("with only %s, the samples are %+v, and then %+v, %v", name, got, again, err)
		}
	}
}

func TestUnusableEntriesAreReported(t *testing.T) {
	const header = "field,entry,press_ms,release_ms\n"
	short := lines("email,2,%s,%s", typing(2, 5, 0), 1)
	got, report, err := readText(header+lines("email,1,%s,%s", typing(1, 8, 0), 1)+short, "")
	if err != nil || len(got[0].Entries) != 1 || report.Dropped() != 5 || !strings.Contains(report.String(), "it has 5 keys") {
		t.Errorf("got %+v, %v, %v", got, report, err)
	}
	if _, _, err := readText(header+short, ""); err == nil || !strings.Contains(err.Error(), "it has 5 keys") {
		t.Errorf("a file with no usable entry gives %v", err)
	}
}
