package console

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

// checkVisits checks a visit by each of the people whom fit enrols, and returns the share challenged.
func (s *site) checkVisits() (challenged float64) {
	const visits = 12
	for i := range visits {
		session := must.Have(s.Engine.StartSession(s.tb.Context(), fmt.Sprint(i), false))(s.tb)
		must.Succeed(s.tb, s.Engine.AddBatch(s.tb.Context(), session.Token, tactus.Batch{Keys: people.Session(i+1, 1, 25+15*i).Segments[0]}))
		if must.Have(s.Engine.CheckSession(s.tb.Context(), session.ID, 0))(s.tb).Action != tactus.Allow {
			challenged++
		}
	}
	return challenged / visits
}

func TestTuning(t *testing.T) {
	s := newSite(t)
	s.page("/console/tuning", "None of the latest checks")
	must.Have(s.Engine.CheckSession(t.Context(), s.session.ID, 0))(t)
	s.page("/console/tuning", "Strangers cannot be estimated yet", "100.0%", "fresh for 15 minutes", `<table class="figures">`)
	s.page("/console/tuning?level=high", "None of the latest checks")

	s = newSite(t)
	s.fit()
	want := s.checkVisits()
	page := s.page("/console/tuning", "12 checks", "typing or pointer")
	column := func(before string) (shares []float64) {
		for _, match := range regexp.MustCompile(before+`\s*<td>([\d.]+)%`).FindAllStringSubmatch(page, -1) {
			shares = append(shares, must.Get(strconv.ParseFloat(match[1], 64)))
		}
		return shares
	}
	challenged, strangers := column(`[^%]</td>`), column(`%</td>`)
	if slices.Reverse(strangers); !slices.IsSorted(challenged) || challenged[0] == challenged[len(challenged)-1] || !slices.IsSorted(strangers) || len(strangers) == 0 {
		t.Errorf("as the threshold rises, %v are challenged; as it falls, %v of strangers are let in", challenged, strangers)
	}
	if got := column(`in use</span></td>`); fmt.Sprintf("%.1f", got) != fmt.Sprintf("[%.1f]", 100*want) {
		t.Errorf("the threshold in use shows %v challenged, but %v were", got, want)
	}
}

func TestDurationsInWords(t *testing.T) {
	for d, want := range map[time.Duration]string{
		time.Hour: "1 hour", 90 * time.Minute: "90 minutes", 90 * time.Second: "90 seconds", 1500 * time.Millisecond: "1.5 seconds",
	} {
		if got := inWords(d); got != want {
			t.Errorf("%v is written %q, want %q", d, got, want)
		}
	}
}
