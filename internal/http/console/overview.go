package console

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/http/ui"
)

const (
	overviewDays = 30
	oneDay       = 24 * time.Hour
)

// A period is the counts of the sessions that started on one or more UTC days.
type period struct {
	Name        string
	first, last time.Time
	counts      map[history.Mark]int
}

// total adds up some days, of which the latest is first.
func total(name string, days []period) period {
	sum := period{name, days[len(days)-1].first, days[0].last, map[history.Mark]int{}}
	for _, day := range days {
		for m, n := range day.counts {
			sum.counts[m] += n
		}
	}
	return sum
}

// A figure is a count, and the address of the list of its sessions.
type figure struct {
	Count int
	Link  string
}

// Figure returns that of a mark.
func (p period) Figure(m history.Mark) figure {
	query := url.Values{"show": {string(m)}, "from": {p.first.Format(time.DateOnly)}, "to": {p.last.Format(time.DateOnly)}}
	return figure{p.counts[m], Path + "sessions?" + query.Encode()}
}

// share is capped at one, since the first release counted a challenge on its own day.
func (p period) share() float64 {
	return min(float64(p.counts[history.Challenged])/float64(max(p.counts[history.Started], 1)), 1)
}

// Share is for the template.
func (p period) Share() string {
	if p.counts[history.Started] == 0 {
		return "–"
	}
	return fmt.Sprintf("%.1f%%", 100*p.share())
}

func (c *console) overview(r request) error {
	days, now := make([]period, overviewDays), c.Engine.Now().UTC() // latest first
	for i := range days {
		day := now.Add(-oneDay * time.Duration(i))
		counts, err := admin.Of(c.Engine).CountSessions(r.Context(), day)
		if err != nil {
			return err
		}
		days[i] = period{day.Format("2 Jan"), day, day, counts}
	}
	today, week, month := total("Today", days[:1]), total("7 days", days[:7]), total("30 days", days)
	groups := slices.Clone(markGroups)
	for i, g := range groups {
		groups[i].Parts = slices.DeleteFunc(slices.Clone(g.Parts), func(m history.Mark) bool { return month.counts[m] == 0 })
	}
	return r.show(http.StatusOK, "overview", "Overview", map[string]any{
		"Week":    week,
		"Totals":  []period{today, week, month},
		"Periods": []period{today, total("Yesterday", days[1:2]), week, month},
		"Groups":  groups,
		"Unsplit": month.counts[history.Started] - month.counts[history.Trusted] - month.counts[history.Untrusted],
		"Chart":   shareChart(days),
		"Days":    slices.DeleteFunc(slices.Clone(days), func(p period) bool { return len(p.counts) == 0 }),
		"Observe": c.Engine.Policy().Observe,
	})
}

func shareChart(days []period) ui.Chart {
	const ticks = 5
	var highest float64
	for _, day := range days {
		highest = max(highest, 100*day.share())
	}
	tops := []int{5, 10, 25, 50, 100} // percent, in round steps
	top := tops[slices.IndexFunc(tops, func(top int) bool { return float64(top) >= highest })]
	c := ui.Chart{Description: "The share of sessions challenged on each day. The table below has the figures."}
	for i := range ticks + 1 {
		c.YTicks = append(c.YTicks, ui.Label{Y: ui.Share(1 - float64(i)/ticks), Text: fmt.Sprint(top*i/ticks, "%")})
	}
	bars := ui.Shape{Class: "bars"}
	for i, day := range days {
		x := func(within float64) ui.Percent { return ui.Share(1 - (float64(i)+1-within)/float64(len(days))) }
		bars.Box(x(0.15), ui.Share(1-100*day.share()/float64(top)), x(0.85), 100)
		if i%7 == 0 {
			c.XTicks = append(c.XTicks, ui.Label{X: x(0.5), Text: day.Name})
		}
	}
	c.Shapes = []ui.Shape{bars}
	return c
}
