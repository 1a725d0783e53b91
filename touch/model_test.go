package touch_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/touch"
)

var people = simulate.Population{Seed: 1}

func learnt(presses ...[]touch.Press) *touch.Model {
	m := touch.NewModel(nil)
	for _, p := range slices.Concat(presses...) {
		m.Learn(p)
	}
	return m
}

func changed(presses []touch.Press, change func(touch.Press) touch.Press) []touch.Press {
	presses = slices.Clone(presses)
	for i, p := range presses {
		presses[i] = change(p)
	}
	return presses
}

func saved(t testing.TB, v interface{ MarshalBinary() ([]byte, error) }) []byte {
	t.Helper()
	data, err := v.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func meanScore(m *touch.Model, presses []touch.Press) (mean float64) {
	for window := range slices.Chunk(presses, touch.DefaultWindow) {
		mean += m.Judge(window).Score * float64(len(window)) / float64(len(presses))
	}
	return mean
}

func TestVerdictsAfterOneSitting(t *testing.T) {
	for name, c := range map[string]struct {
		change func(touch.Press) touch.Press
		right  float64
	}{
		"with keys":    {func(p touch.Press) touch.Press { return p }, 0.5},
		"without keys": {touch.Press.WithoutKey, 0.14},
		// Larger keys, other units, fingers that hardly drift, and pressure that always falls.
		"on another phone": {func(p touch.Press) touch.Press {
			p.X, p.Y, p.DriftX, p.DriftY = p.X/2, p.Y/2+0.2, p.DriftX/50, p.DriftY/50
			p.Pressure, p.Size, p.PressureChange = 9*p.Pressure, 700*p.Size, p.PressureChange/2-0.5
			return p
		}, 0.42},
	} {
		const subjects, windows = 40, 6
		population := must.Have(touch.LoadPopulation(must.Have(os.ReadFile("population.bin"))(t)))(t) // without the discount for real people
		sitting := func(subject, session, n int) []touch.Press {
			return changed(people.Presses(subject, session, n), c.change)
		}
		owners, strangers := map[touch.Verdict]float64{}, map[touch.Verdict]float64{}
		for i := range subjects {
			m := must.Have(touch.LoadModel(saved(t, learnt(sitting(i, 0, 300))), population))(t)
			for other := range 4 {
				for window := range slices.Chunk(sitting(i+other, 1, 15*windows), 15) {
					if other == 0 {
						owners[m.Judge(window).Verdict] += 1.0 / (subjects * windows)
					} else {
						strangers[m.Judge(window).Verdict] += 1.0 / (3 * subjects * windows)
					}
				}
			}
		}
		// These bounds follow from the scores being likelihood ratios.
		if owners[touch.Mismatch] > math.Exp(decide.Tuning.Mismatch) || strangers[touch.Match] > math.Exp(-decide.Tuning.Match) ||
			min(owners[touch.Match], strangers[touch.Mismatch]) < c.right {
			t.Errorf("%s: owners %v, strangers %v", name, owners, strangers)
		}
	}
}

func TestNoEvidenceIsNoMatch(t *testing.T) {
	own := people.Presses(1, 0, 400)
	if r := learnt(own[:touch.MinProfile-1]).Judge(own[300:]); r.Verdict != touch.Learning {
		t.Errorf("a thin model gives %+v", r)
	}
	w := learnt(own).NewWindow(10)
	for _, p := range own[:touch.MinPresses-1] {
		if r := w.Add(p); r.Verdict != touch.Insufficient {
			t.Errorf("too few presses give %+v", r)
		}
	}
	for range 10 {
		w.Add(touch.Unmeasured())
	}
	if r := w.Result(); r != (touch.Result{Verdict: touch.Insufficient}) {
		t.Errorf("empty presses give %+v", r)
	}
}

func TestWindowForgetsTheOwner(t *testing.T) {
	m := learnt(people.Presses(1, 0, 600))
	w, stranger := m.NewWindow(0), people.Presses(2, 1, touch.DefaultWindow)
	for _, p := range people.Presses(1, 0, 2000) {
		w.Add(p)
	}
	for _, p := range stranger {
		w.Add(p)
	}
	slid, alone := w.Result(), m.Judge(stranger)
	if slid.Verdict != touch.Mismatch || math.Abs(slid.Score-alone.Score) > 1 {
		t.Errorf("after the owner %+v, alone %+v", slid, alone)
	}
	w.Reset()
	for _, p := range stranger {
		w.Add(p)
	}
	if w.Result() != alone {
		t.Errorf("after a reset %+v, alone %+v", w.Result(), alone)
	}
}

func TestAConstantSensorCountsAsMissing(t *testing.T) {
	score := func(reading float64) float64 {
		set := func(p touch.Press) touch.Press {
			p.Pressure, p.Size = reading, reading
			return p
		}
		return learnt(changed(people.Presses(1, 0, 300), set)).Judge(changed(people.Presses(2, 0, 15), set)).Score
	}
	if constant, missing := score(0.5), score(math.NaN()); math.Abs(constant-missing) > 0.05 {
		t.Errorf("constant %v, missing %v", constant, missing)
	}
}

func TestTwoThumbs(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	spaces := func(n int, apart float64) (presses []touch.Press) {
		for range n {
			p := touch.Unmeasured()
			p.Key, p.X, p.Y = "Space", apart*(float64(rng.IntN(2))-0.5)+0.08*rng.NormFloat64(), 0.1*rng.NormFloat64()
			presses = append(presses, p)
		}
		return presses
	}
	m := learnt(spaces(400, 0.8))
	// One finger in the middle has the same mean as the two thumbs.
	if thumbs, finger := meanScore(m, spaces(150, 0.8)), meanScore(m, spaces(150, 0)); thumbs < decide.Tuning.Match || finger > decide.Tuning.Mismatch {
		t.Errorf("two thumbs score %.1f, one finger %.1f", thumbs, finger)
	}
}

func TestANewPostureIsLearntAndTheOldOneKept(t *testing.T) {
	onATable := func(p touch.Press) touch.Press {
		p.Y, p.Hold, p.Size, p.Pressure = p.Y+0.2, 0.6*p.Hold, 0.7*p.Size, 0.6*p.Pressure
		return p
	}
	own := people.Presses(3, 0, 2100)
	held, lying := own[1800:], changed(own[1800:], onATable)
	before, after := learnt(own[:1500]), learnt(own[:1500], changed(own[1500:1800], onATable))
	if meanScore(before, lying) > meanScore(after, lying)-1 || min(meanScore(after, lying), meanScore(after, held)) < decide.Tuning.Match {
		t.Errorf("the new posture scores %.1f and then %.1f; the old one then %.1f", meanScore(before, lying), meanScore(after, lying), meanScore(after, held))
	}
}

func TestASecretLeavesNoTraceOfItsKeys(t *testing.T) {
	own := people.Presses(1, 0, 300)
	other := changed(own, func(p touch.Press) touch.Press {
		p.Key, p.Previous, p.Struck = "1", "2", "3"
		return p
	})
	a, b := saved(t, learnt(changed(own, touch.Press.WithoutKey))), saved(t, learnt(changed(other, touch.Press.WithoutKey)))
	if !bytes.Equal(a, b) || len(a) != len(saved(t, touch.NewModel(nil))) {
		t.Error("the saved model depends on the keys")
	}
}

func TestWildPressesDoNotSpoilAModel(t *testing.T) {
	rng, wild := rand.New(rand.NewPCG(1, 1)), []float64{math.Inf(1), math.Inf(-1), math.NaN(), 0, -1, 1e300, 1e-300, 1}
	x := func() float64 { return wild[rng.IntN(len(wild))] }
	m := learnt(people.Presses(1, 0, 300))
	w := m.NewWindow(5)
	for i := range 20_000 {
		p := touch.Press{Key: string(rune(i % 3000)), Previous: "a", X: x(), Y: x(), Hold: x(), Gap: x(), Pressure: x(), Size: x(), DriftX: x(), SizeChange: x()}
		m.Learn(p)
		if r := w.Add(p); math.IsNaN(r.Score) || math.IsInf(r.Score, 0) {
			t.Fatalf("%+v gives %+v", p, r)
		}
	}
	if _, err := touch.LoadModel(saved(t, m), nil); err != nil {
		t.Error(err)
	}
}

func TestSaveAndLoad(t *testing.T) {
	m, probe := learnt(people.Presses(1, 0, 1000)), people.Presses(1, 1, 15)
	data := saved(t, m)
	loaded, err := touch.LoadModel(data, nil)
	if err != nil || !bytes.Equal(saved(t, loaded), data) || math.Abs(loaded.Judge(probe).Score-m.Judge(probe).Score) > 1e-3 {
		t.Fatalf("the loaded model differs: %v", err)
	}
	flipped, newer := slices.Clone(data), slices.Clone(data)
	flipped[100]++
	newer[3]++
	for name, bad := range map[string][]byte{"empty": nil, "cut": data[:len(data)-4], "flipped": flipped, "newer": newer, "a population": saved(t, touch.DefaultPopulation())} {
		if _, err := touch.LoadModel(bad, nil); err == nil {
			t.Errorf("%s was loaded", name)
		}
	}
}

func TestFit(t *testing.T) {
	// A deployment whose users all hold keys three times as long as the default population.
	sitting := func(subject, session int) []touch.Press {
		return changed(people.Presses(subject, session, 300), func(p touch.Press) touch.Press {
			p.Hold *= 3
			return p.WithoutDrift()
		})
	}
	var typists []touch.Typist
	for i := range 20 {
		typists = append(typists, touch.Typist{sitting(100+i, 0), sitting(100+i, 1)})
	}
	if _, err := touch.Fit(append(typists[:touch.MinTypists-1:touch.MinTypists-1], nil, typists[0][:1])); err == nil {
		t.Error("too few typists were fitted")
	}
	fitted, err := touch.Fit(typists)
	if err == nil {
		fitted, err = touch.LoadPopulation(saved(t, fitted))
	}
	if err != nil {
		t.Fatal(err)
	}
	var before, after float64
	for i := range 10 {
		m := learnt(sitting(i, 0))
		refitted, err := touch.LoadModel(saved(t, m), fitted)
		if err != nil {
			t.Fatal(err)
		}
		before, after = before+meanScore(m, sitting(i+1, 1))/10, after+meanScore(refitted, sitting(i+1, 1))/10
	}
	if after > min(before, decide.Tuning.Mismatch) {
		t.Errorf("strangers score %.1f by default and %.1f refitted", before, after)
	}
}

// typing returns a function that tracks, judges and learns the next press.
func typing() func() {
	m, taps := learnt(people.Presses(1, 0, 2000)), people.Taps(1, 1, 1024)
	w, tracker, next := m.NewWindow(0), new(touch.Tracker), 0
	return func() {
		tap := taps[next%len(taps)]
		next++
		tracker.Down(tap.Events[0], tap.Key)
		tracker.Move(tap.Events[1])
		p, _ := tracker.Up(tap.Events[2])
		w.Add(p)
		if p, ok := tracker.Settled(); ok {
			m.Learn(p)
		}
	}
}

func TestAPressAllocatesNothing(t *testing.T) {
	if n := testing.AllocsPerRun(1000, typing()); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkScoreAndLearn(b *testing.B) {
	m, presses := learnt(people.Presses(1, 0, 2000)), people.Presses(1, 1, 1024)
	w := m.NewWindow(0)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		w.Add(presses[i%len(presses)])
		m.Learn(presses[i%len(presses)])
	}
}
