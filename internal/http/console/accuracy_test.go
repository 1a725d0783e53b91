package console

import (
	"fmt"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

// fit enrols twelve people's typing and mice, and fits the channels to them.
func (s *site) fit() {
	var samples []tactus.Sample
	for i := range 12 {
		samples = append(samples, tactus.Sample{
			Account: fmt.Sprint(i), Typing: people.Session(i+1, 0, 600), Input: tactus.Input{}.WithPointer(people.Pointer(i, 0, 3000)),
		})
	}
	must.Have(s.Engine.EnrollAll(s.tb.Context(), samples))(s.tb)
	must.Have(s.Engine.Fit(s.tb.Context()))(s.tb)
}

func TestAccuracy(t *testing.T) {
	s := newSite(t)
	s.page("/console/accuracy", "Nothing has been measured yet")
	s.fit()
	s.page("/console/accuracy", "95% interval", "12 accounts, pointer events judged 600 at a time", "Fitted to this site.",
		"13 accounts, keystrokes judged 100 at a time", "Built-in model.", "10 accounts with 3 entries each; 10 to go")
}
