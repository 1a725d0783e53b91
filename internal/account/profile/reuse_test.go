package profile

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

func TestReusingATemplateChangesNoResult(t *testing.T) {
	rng, plain, now := rand.New(rand.NewPCG(1, 2)), everything(t), time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)
	for session := 10; session < 50; session++ {
		reusing := must.Have(Parse(all, must.Have(plain.MarshalBinary())(t)))(t)
		if reusing.Reuse(plain.Template()); len(reusing.known) == 0 {
			t.Fatal("nothing is reused")
		}
		step, in := rng.IntN(5), typed(rng.IntN(3), session, 300)
		for _, p := range []*Profile{plain, reusing} {
			switch step {
			case 0:
				p.Learn(typing, in, now)
			case 1:
				p.LearnMatch(typing, in, now)
			case 2:
				p.Commit(7)
			default: // which replaces provisional input by as much
				p.Update(7, typing, typing.Spec().Empty, in, true, now)
			}
		}
		if !bytes.Equal(plain.Cache(all, plain.Template()), reusing.Cache(all, reusing.Template())) {
			t.Fatalf("step %d of session %d gave another template", step, session)
		}
	}
}
