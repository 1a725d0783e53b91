package eval

import (
	"context"
	"slices"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/profile"
	"github.com/tactus-auth/tactus/timeline"
)

// Deadlines are the numbers of keystrokes by which strangers are counted as caught.
var Deadlines = []int{50, 100, 200, 300}

// Takeover holds how live sessions fare, at the shipped thresholds.
type Takeover struct {
	Cohort
	OwnersAlarmed float64         `json:"owners_alarmed"` // who ever reach a mismatch
	CaughtBy      map[int]float64 `json:"caught_by"`      // strangers who have, by each deadline within the probe

	// Owners and Strangers are the shares alarmed, by keystrokes typed.
	Owners    Line `json:"-"`
	Strangers Line `json:"-"`
}

// Takeover plays each probe as a live session, against its own profile and
// against others'.
func (c Cohort) Takeover(ctx context.Context, m *model.Model, progress Progress) (Takeover, error) {
	templates, err := c.templates(m)
	if err != nil {
		return Takeover{}, err
	}
	type alarms struct {
		owner     int
		strangers []int
	}
	results, err := ForEach(ctx, c.Subjects, progress, func(i int) (a alarms) {
		typing, probes := c.trials[i].Probe, probeCache{model: m, probes: map[window]profile.Probe{}}
		a.owner = probes.firstAlarm(templates[i], typing)
		for _, j := range strangers(i, c.Subjects) {
			a.strangers = append(a.strangers, probes.firstAlarm(templates[j], typing.Head(slices.Max(Deadlines))))
		}
		return a
	})
	if err != nil {
		return Takeover{}, err
	}

	var owners, impostors []int
	for _, a := range results {
		owners, impostors = append(owners, a.owner), append(impostors, a.strangers...)
	}
	report := Takeover{Cohort: c, OwnersAlarmed: shareAlarmed(owners, c.Probe), CaughtBy: map[int]float64{}}
	for _, deadline := range Deadlines {
		if deadline <= c.Probe {
			report.CaughtBy[deadline] = shareAlarmed(impostors, deadline)
		}
	}
	report.Owners, report.Strangers = traceAlarms(owners, c.Probe), traceAlarms(impostors, min(c.Probe, slices.Max(Deadlines)))
	return report, nil
}

// shareAlarmed returns the share of sessions whose first alarm, where zero is
// none, came by a deadline.
func shareAlarmed(firstAlarms []int, deadline int) float64 {
	alarmed := 0
	for _, at := range firstAlarms {
		if at > 0 && at <= deadline {
			alarmed++
		}
	}
	return float64(alarmed) / float64(len(firstAlarms))
}

func traceAlarms(firstAlarms []int, keystrokes int) (line Line) {
	moments := slices.Compact(slices.Sorted(slices.Values(slices.Concat(firstAlarms, []int{0, keystrokes}))))
	for _, at := range moments {
		line.add(float64(at), shareAlarmed(firstAlarms, at-1))
		line.add(float64(at), shareAlarmed(firstAlarms, at))
	}
	return line
}

// A probeCache embeds each window of one subject's typing once, however many
// profiles it meets.
type probeCache struct {
	model  *model.Model
	probes map[window]profile.Probe
}

type window struct {
	first  *timeline.Keystroke
	length int
}

// firstAlarm returns the number of keystrokes at the first mismatch, or zero.
func (c probeCache) firstAlarm(template profile.Template, typing timeline.Timeline) int {
	judge := func(part timeline.Timeline) decide.Result {
		key := window{&part.Segments[0][0], part.Len()}
		if _, ok := c.probes[key]; !ok {
			c.probes[key] = profile.NewProbe(c.model, part)
		}
		return template.JudgeProbe(c.probes[key])
	}
	var session decide.Sequence
	for _, look := range session.Advance(typing, typing.Len(), judge) {
		if look.Verdict == decide.Mismatch {
			return look.Keystrokes
		}
	}
	return 0
}
