package table

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/timeline"
)

func TestPastesReadBack(t *testing.T) {
	keys := of(typing(1, 30, 0), typing(2, 30, 0))
	for _, want := range []Sample{
		{Subject: "a", Timeline: keys, Pastes: []timeline.Paste{
			{After: 0, Time: keys.Segments[0][0].Press - 1, Characters: 5}, {After: 41, Time: keys.Segments[1][10].Press, Characters: 1200},
		}},
		{Subject: "only pasted", Pastes: []timeline.Paste{{Time: 70, Characters: 3000}}},
	} {
		for _, format := range []Format{CSV, TSV, JSONL, Parquet} {
			got, report, err := readText(string(encode(t, format, want)), "")
			if err != nil || report.Dropped() > 0 || !reflect.DeepEqual(got, []Sample{want}) {
				t.Errorf("%s gives %+v, %v, %v", format, got, report, err)
			}
		}
	}
}

func TestPastesAmongEvents(t *testing.T) {
	const rows = "0,down,\n80,up,0\n500,paste,42\n900,down,\n990,up,\n"
	got, _, err := readText("time_ms,type,length\n"+rows, "pasted_chars=length")
	if err != nil || got[0].Timeline.Len() != 2 || !slices.Equal(got[0].Pastes, []timeline.Paste{{After: 1, Time: 500, Characters: 42}}) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, bad := range []string{"500,,-1", "500,,1.5", "500,,1e30", ",,7"} {
		if _, _, err := readText("time_ms,type,pasted_chars\n"+rows+bad, ""); err == nil || !strings.Contains(err.Error(), errPaste.Error()) {
			t.Errorf("the row %q gives %v", bad, err)
		}
	}
}
