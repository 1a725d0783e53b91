package console

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/http/ui"
)

const overviewDays = 30

// A period is the counts of one or more days.
type period struct {
	Name                string
	Started, Challenged int
}

// share is capped at one, since a challenge may be counted a day later than its session.
func (p period) share() float64 { return min(float64(p.Challenged)/float64(max(p.Started, 1)), 1) }

// Share is for the template.
func (p period) Share() string {
	if p.Started == 0 {
		return "–"
	}
	return fmt.Sprintf("%.1f%%", 100*p.share())
}

func total(name string, days []period) period {
	sum := period{Name: name}
	for _, day := range days {
		sum.Started += day.Started
		sum.Challenged += day.Challenged
	}
	return sum
}

func (c *console) overview(r request) error {
	days, now := make([]period, overviewDays), c.Engine.Now().UTC() // latest first
	for i := range days {
		day := now.Add(-24 * time.Hour * time.Duration(i))
		counts, err := admin.Of(c.Engine).CountSessions(r.Context(), day)
		if err != nil {
			return err
		}
		days[i] = period{day.Format("2 Jan"), counts[history.Started], counts[history.Challenged]}
	}
	return r.show(http.StatusOK, "overview", "Overview", map[string]any{
		"Totals":  []period{total("Today", days[:1]), total("7 days", days[:7]), total("30 days", days)},
		"Chart":   shareChart(days),
		"Days":    slices.DeleteFunc(slices.Clone(days), func(p period) bool { return p.Started+p.Challenged == 0 }),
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
