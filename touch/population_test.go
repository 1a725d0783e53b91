package touch_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/touch"
)

// The first release's fit-touch made the file, from simulated typists.
func TestAnEarlierPopulationFileStillLoads(t *testing.T) {
	data := must.Have(os.ReadFile("testdata/population-v1.bin"))(t)
	population := must.Have(touch.LoadPopulation(data))(t)
	if len(saved(t, population)) != len(data) || bytes.Equal(saved(t, population), saved(t, touch.DefaultPopulation())) {
		t.Error("some of it was lost")
	}
	m := must.Have(touch.LoadModel(saved(t, learnt(people.Presses(0, 0, 600))), population))(t)
	if owner, stranger := m.Judge(people.Presses(0, 1, 50)), m.Judge(people.Presses(1, 1, 50)); owner.Verdict != touch.Match || stranger.Verdict != touch.Mismatch {
		t.Errorf("the owner gets %+v, and a stranger %+v", owner, stranger)
	}
}
