package typing

import (
	"math"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/simulate"
)

func TestCodesKeepSimilarities(t *testing.T) {
	m, people := must.Have(model.Load(model.DefaultName))(t), simulate.Population{Seed: 3}
	a, b := m.Embed(people.Session(0, 0, 900)), m.Embed(people.Session(0, 1, 300))
	unshared := model.Embedding{Person: a.Device, Device: a.Person, Both: a.Both}
	for _, e := range []model.Embedding{a, unshared} {
		got, want := codesOf(e).embedding().Similarity(b), e.Similarity(b)
		if max(math.Abs(got.Person-want.Person), math.Abs(got.Device-want.Device), math.Abs(got.Both-want.Both)) > 0.002 {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
