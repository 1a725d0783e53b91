package history

import (
	"reflect"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/decide/authorship"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

var (
	noon   = time.Date(2030, 1, 15, 12, 0, 0, 0, time.UTC)
	result = decide.Result{
		Verdict: decide.Mismatch, Score: -7.25, Keystrokes: 500, Reasons: []decide.Reason{decide.DifferentPerson, "a later reason"},
		Person: decide.Finding{Verdict: decide.Mismatch, Score: -8}, Device: decide.Finding{Verdict: decide.Match, Score: 3.01},
		Parts: []decide.Part{{Channel: "typing", Score: -6.5, Count: 500}, {Channel: "gait", Score: 0.01, Count: 1}},
	}
	check = Event{
		Type: Check, Time: noon, Result: result, Action: "deny", Observed: true, Visitor: 1, Browser: "new", Evidence: noon.Add(-time.Millisecond),
		Flagged: true, Level: "high", Proof: "good", Support: 4.5, Label: "transfer", Context: map[string]string{"ip": "192.0.2.1", "": "\x00<é>"},
	}
	windows = []Window{{noon.Add(-time.Hour), 0, result, typing}, {Time: noon, Visitor: 2, Result: decide.Abstain(decide.Learning)}}
	typing  = authorship.Window{From: 400, To: 500, Score: -7.5, Person: -3, Slow: 0.25, Compared: true, Barred: decide.Replay}
	summary = Summary{
		Notes: Notes{AllMarks, noon, "transfer", []Span{{3, 0, 600}, {1, 0, 0}}},
		ID:    "tEspF6UCtEspF6UCtEspF6UCtEspF6UCtEspF6-_", Started: noon, Ended: noon.Add(time.Hour), Verdict: decide.Match, Keystrokes: 9, Browser: "none",
	}
)

func TestStoredFormsReadBack(t *testing.T) {
	for _, pair := range [][2]any{
		{must.Have(ParseEvent(check.Bytes(), noon))(t), check},
		{must.Have(ParseWindows(WindowBytes(windows, noon), noon))(t), windows},
		{must.Have(ParseSummary(summary.Bytes()))(t), summary},
	} {
		if !reflect.DeepEqual(pair[0], pair[1]) {
			t.Errorf("got  %+v\nwant %+v", pair[0], pair[1])
		}
	}
	for cut := range check.Bytes() {
		if _, err := ParseEvent(check.Bytes()[:cut], noon); err == nil {
			t.Errorf("read an event that was cut off after %d bytes", cut)
		}
	}
}

func TestEveryMarkHasABit(t *testing.T) {
	for _, m := range marks {
		if got := SetOf(m).List(); m != "" && (len(got) != 1 || got[0] != m || SetOf(m) <= 0) {
			t.Errorf("%s became %v", m, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range [][]byte{check.Bytes(), WindowBytes(windows, noon), summary.Bytes()} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = ParseWindows(data, noon)
		_, _ = ParseSummary(data)
		if e, err := ParseEvent(data, noon); err == nil {
			must.Have(ParseEvent(e.Bytes(), noon))(t)
		}
	})
}
