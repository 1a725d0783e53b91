package console

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/http/ui"
	"github.com/tactus-auth/tactus/internal/store"
)

// checksRead is how many of the latest checks, of all levels, the tuning page rests on.
const checksRead = 10_000

// A tradeOff is what one threshold would have done.
type tradeOff struct {
	Threshold  float64
	Challenged float64 // the share of checks
	Strangers  float64 // the share let in
	InUse      bool
}

type tuning struct {
	Level  tactus.Level
	Levels []tactus.Level
	Fresh  string

	Checks   int
	Since    time.Time
	Channels []string // those on which strangers were measured

	Rows  []tradeOff
	Chart ui.Chart
}

func (c *console) tuning(r request) error {
	p, accounts := c.Engine.Policy(), admin.Of(c.Engine).Accounts
	page := tuning{Level: tactus.Level(cmp.Or(r.FormValue("level"), string(tactus.Normal))), Levels: []tactus.Level{tactus.Low, tactus.Normal, tactus.High}}
	level := slices.Index(page.Levels, page.Level)
	if level < 0 {
		return r.refuse(http.StatusBadRequest, "That address is wrong", "The level must be low, normal or high.")
	}
	inUse := []float64{p.LowThreshold, p.NormalThreshold, p.HighThreshold}[level]
	page.Fresh = inWords([]time.Duration{p.LowFresh, p.Fresh, p.HighFresh}[level])

	report, err := accounts.LastFit(r.Context())
	if err != nil {
		return err
	}
	measured := slices.DeleteFunc(report.Channels, func(c account.ChannelReport) bool { return c.InUse() == nil })
	for _, channel := range measured {
		page.Channels = append(page.Channels, channel.Channel)
	}
	onlyChecks := store.HistoryFilter{Tags: []store.Tags{store.Tags(history.TypeTags(history.Check))}}
	checks, _, err := accounts.Events(r.Context(), store.EventQuery{HistoryFilter: onlyChecks, Backwards: true, Limit: checksRead})
	if err != nil {
		return err
	}
	var supports []float64
	for _, check := range checks {
		if check.Level == string(page.Level) {
			supports, page.Since = append(supports, check.Support), check.Time
		}
	}
	slices.Sort(supports)

	page.Checks = len(supports)
	thresholds := slices.Sorted(slices.Values([]float64{0.5, 1, 1.5, decide.Tuning.Match, 3, 4, 5, 6, 8, decide.MaxThreshold, inUse}))
	for _, threshold := range slices.Compact(thresholds) {
		below, _ := slices.BinarySearch(supports, threshold)
		row := tradeOff{Threshold: threshold, Challenged: float64(below) / float64(max(len(supports), 1)), InUse: threshold == inUse}
		for _, channel := range measured { // A thief chooses what input to give.
			row.Strangers = max(row.Strangers, channel.InUse().StrangersReaching(threshold))
		}
		page.Rows = append(page.Rows, row)
	}
	page.Chart = tradeOffChart(page.Rows)
	return r.show(http.StatusOK, "tuning", "Tuning", page)
}

// tradeOffChart takes rising thresholds.
func tradeOffChart(rows []tradeOff) ui.Chart {
	c := ui.Chart{XTitle: "strangers let in", Description: "The share of checks challenged against the share of strangers let in. The table below has the figures."}
	// Small shares of strangers matter most, so a square root gives them room.
	x := func(share float64) ui.Percent {
		return ui.Share(0.02 + 0.86*math.Sqrt(share/max(rows[0].Strangers, 0.02)))
	}
	for _, share := range []float64{0, 0.005, 0.02, 0.05, 0.1, 0.25, 0.5} {
		if at := x(share); at < 100 && (share == 0 || at-c.XTicks[len(c.XTicks)-1].X > 12) {
			c.XTicks = append(c.XTicks, ui.Label{X: at, Text: fmt.Sprint(100*share, "%")})
		}
	}
	y := func(share float64) ui.Percent { return ui.Share(1 - 0.92*share) }
	for percent := 0; percent <= 100; percent += 25 {
		c.YTicks = append(c.YTicks, ui.Label{Y: y(float64(percent) / 100), Text: fmt.Sprint(percent, "%")})
	}
	line := ui.Shape{Class: "line"}
	for _, row := range rows {
		label := ui.Label{X: x(row.Strangers) + 1.5, Y: y(row.Challenged) - 3, Text: fmt.Sprint(row.Threshold)}
		overlaps := func(other ui.Label) bool {
			return math.Abs(float64(other.X-label.X)) < 7 && math.Abs(float64(other.Y-label.Y)) < 7
		}
		if !slices.ContainsFunc(c.Notes, overlaps) {
			c.Notes = append(c.Notes, label)
		}
		if line.Line(x(row.Strangers), y(row.Challenged)); row.InUse {
			c.Rules = []ui.Label{{X: x(row.Strangers), Text: "in use"}}
		}
	}
	c.Shapes = []ui.Shape{line}
	return c
}

// inWords writes a duration in the largest unit that divides it, as in "15 minutes".
func inWords(d time.Duration) string {
	n, unit := d.Seconds(), "second"
	switch {
	case d%time.Hour == 0:
		n, unit = d.Hours(), "hour"
	case d%time.Minute == 0:
		n, unit = d.Minutes(), "minute"
	}
	if n != 1 {
		unit += "s"
	}
	return fmt.Sprintf("%g %s", n, unit)
}
