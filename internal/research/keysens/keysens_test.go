package keysens

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/touch"
)

var people = simulate.Population{Seed: 1}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

func trainingData() (owner []touch.Press, others [][]touch.Press) {
	sessions := func(subject, count int) (presses []touch.Press) {
		for session := range count {
			presses = append(presses, people.Presses(subject, session, 500)...)
		}
		return presses
	}
	for i := range Negatives {
		others = append(others, sessions(1+i, 4))
	}
	return sessions(0, 6), others
}

func TestModelsTellTheOwnerFromNewStrangers(t *testing.T) {
	owner, others := trainingData()
	for name, train := range map[string]func(*rand.Rand, []touch.Press, [][]touch.Press) (*Model, error){
		"discriminant": TrainDiscriminant, "generative": TrainGenerative,
	} {
		m, err := train(seeded(), owner, others)
		if err != nil {
			t.Fatal(err)
		}
		var own, strange []float64
		for i := range 10 {
			own = append(own, slide(m, people.Presses(0, 10+i, 100), 15)...)
			strange = append(strange, slide(m, people.Presses(10+i, 0, 100), 15)...)
		}
		slices.Sort(own)
		slices.Sort(strange)
		if low, high := own[len(own)/4], strange[len(strange)*3/4]; low <= high || own[len(own)/2] < 0 || strange[len(strange)/2] > 0 {
			t.Errorf("%s: the owner's lower quartile is %.1f, strangers' upper one %.1f", name, low, high)
		}
		if score := m.Score([]touch.Press{{Key: "unseen"}}); score != 0 {
			t.Errorf("%s: a key with no model scores %v", name, score)
		}
		if _, err := train(seeded(), owner[:20], others); !errors.Is(err, errTooFew) {
			t.Errorf("%s: 20 presses give %v", name, err)
		}
	}
}

func TestSplit(t *testing.T) {
	presses := make([]touch.Press, 850)
	for i := range presses {
		presses[i].Hold = float64(i)
	}
	seen := map[float64]bool{}
	for i, share := range partition(seeded(), presses, ownerPresses) {
		if len(share) != 10*partShares[i] {
			t.Errorf("part %d has %d presses", i, len(share))
		}
		for _, p := range share {
			seen[p.Hold] = true
		}
	}
	if len(seen) != len(presses) {
		t.Errorf("the parts hold %d different presses", len(seen))
	}
}

func TestDriftProbabilitiesSumToOne(t *testing.T) {
	d := fitDistributions(people.Presses(0, 0, 200))
	sum := d.driftProbability(touch.Press{})
	for bucket := range touch.DriftBuckets {
		y, x := math.Sincos(2 * math.Pi * float64(bucket) / touch.DriftBuckets)
		sum += d.driftProbability(touch.Press{DriftX: x, DriftY: y})
	}
	if math.Abs(sum-1) > 1e-9 {
		t.Errorf("they sum to %v", sum)
	}
}

func TestNetLearnsExclusiveOr(t *testing.T) {
	b, n := newBatch([]float32{1, 1, -1, -1, 1, -1, -1, 1}, 2, 2), randomNet(seeded(), 2)
	gradient := make(net, len(n))
	n.loss(b, gradient)
	for i := range n {
		const step = 1e-2
		up, down := slices.Clone(n), slices.Clone(n)
		up[i], down[i] = n[i]+step, n[i]-step
		if measured := (up.loss(b, nil) - down.loss(b, nil)) / (2 * step); math.Abs(float64(measured-gradient[i])) > 1e-3 {
			t.Errorf("weight %d: the gradient is %v, and the slope %v", i, gradient[i], measured)
		}
	}
	if n.train(b, b); n.loss(b, nil) > 1e-3 {
		t.Errorf("the loss ends at %v", n.loss(b, nil))
	}
}

func BenchmarkTrainDiscriminant(b *testing.B) {
	owner, others := trainingData()
	for b.Loop() {
		if _, err := TrainDiscriminant(seeded(), owner, others); err != nil {
			b.Fatal(err)
		}
	}
}

// slide returns the score of each window of a size.
func slide(m *Model, presses []touch.Press, size int) (scores []float64) {
	for end := size; end <= len(presses); end++ {
		scores = append(scores, m.Score(presses[end-size:end]))
	}
	return scores
}
