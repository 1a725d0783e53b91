package eval

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/timeline"
)

func quietly(int, int) {}

// counting returns a sample whose presses count up from first.
func counting(subject, session string, first, keystrokes int) table.Sample {
	keys := make(timeline.Segment, keystrokes)
	for i := range keys {
		keys[i].Press = float64(first + i)
	}
	return table.Sample{Subject: subject, Session: session, Timeline: timeline.Timeline{Segments: []timeline.Segment{keys}}}
}

func TestSplits(t *testing.T) {
	samples := []table.Sample{
		counting("a", "10", 5000, 100), counting("b", "1", 0, 100), counting("a", "9", 1000, 100),
		counting("b", "2", 0, 100), counting("short", "1", 0, 49),
	}
	for from, want := range map[ProbeFrom]float64{Next: 1030, End: 1080, Session: 5000} {
		c, err := NewCohort(samples, Split{30, 20, from})
		if err != nil {
			t.Fatal(err)
		}
		enrolled, probe := c.trials[0].Enrolled.Segments[0], c.trials[0].Probe.Segments[0]
		if c.Subjects != 2 || c.Skipped != 1 || enrolled[0].Press != 1000 || len(enrolled) != 30 || probe[0].Press != want || len(probe) != 20 {
			t.Errorf("from %s: %d subjects, enrolled %v, probe %v", from, c.Subjects, enrolled, probe)
		}
	}
	if _, err := NewCohort(samples, Split{90, 20, End}); err == nil || !strings.Contains(err.Error(), "0 of the 3") {
		t.Errorf("a probe that would overlap the enrolment: %v", err)
	}
}

func TestStrangersAreDistinctOthers(t *testing.T) {
	for _, subjects := range []int{2, 3, maxStrangers + 1, maxStrangers + 2, 1000} {
		for subject := range subjects {
			picks := strangers(subject, subjects)
			slices.Sort(picks)
			if len(slices.Compact(picks)) != min(subjects-1, maxStrangers) || slices.Contains(picks, subject) {
				t.Fatalf("of %d subjects, the strangers to %d are %v", subjects, subject, picks)
			}
		}
	}
}

func TestProtocolsTellRealSubjectsFromShuffledOnes(t *testing.T) {
	m, population := must.Get(model.Load(model.DefaultName)), simulate.Population{Seed: 5}
	cohort := func(shift int) Cohort {
		var samples []table.Sample
		for i := range 40 {
			samples = append(samples,
				table.Sample{Subject: strconv.Itoa(i), Session: "1", Timeline: population.Session(i, 1, 900)},
				table.Sample{Subject: strconv.Itoa(i), Session: "2", Timeline: population.Session(i+shift, 2, 300)})
		}
		return must.Get(NewCohort(samples, Split{900, 300, Session}))
	}
	honest, shuffled := cohort(0), cohort(1000)

	if a, b := must.Get(honest.Typing(t.Context(), m, quietly)), must.Get(shuffled.Typing(t.Context(), m, quietly)); a.Both.EER > 0.03 || b.Both.EER < 0.3 {
		t.Errorf("EER is %.3f, and %.3f when shuffled", a.Both.EER, b.Both.EER)
	}
	if a, b := must.Get(honest.Verdicts(t.Context(), m, quietly)), must.Get(shuffled.Verdicts(t.Context(), m, quietly)); a.Owners.Match < 0.8 || a.Strangers.Match > 0.02 || b.Owners.Mismatch < 0.7 {
		t.Errorf("verdicts are %+v and %+v, and %+v when shuffled", a.Owners, a.Strangers, b.Owners)
	}
	if a, b := must.Get(honest.Takeover(t.Context(), m, quietly)), must.Get(shuffled.Takeover(t.Context(), m, quietly)); a.OwnersAlarmed > 0.05 || a.CaughtBy[100] < 0.7 || a.CaughtBy[50] >= a.CaughtBy[300] || b.OwnersAlarmed < 0.8 {
		t.Errorf("alarms are %.2f and %v, and %.2f when shuffled", a.OwnersAlarmed, a.CaughtBy, b.OwnersAlarmed)
	}
}
