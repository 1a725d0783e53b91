package mobile_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/fuzztest"
	"github.com/tactus-auth/tactus/mobile"
	"github.com/tactus-auth/tactus/touch"
)

// withChecksum appends a valid checksum, without which every mutated input would be refused.
func withChecksum(body []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clip(body), crc32.ChecksumIEEE(body))
}

func withoutChecksum(t testing.TB, v interface{ MarshalBinary() ([]byte, error) }) []byte {
	data, err := v.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return data[:len(data)-crc32.Size]
}

// onTwoKeys renames keys, so that what is learnt of them is small and soon used.
func onTwoKeys(taps []touch.Tap) []touch.Tap {
	for i := range taps {
		taps[i].Key.Name = "aab"[i%3:][:1]
	}
	return taps
}

func pressesOf(subject, session, n int) []touch.Press {
	return new(touch.Tracker).Replay(nil, onTwoKeys(people.Taps(subject, session, n)))
}

// atTheLimit gives every number of a saved form the largest value allowed.
func atTheLimit(body []byte) []byte {
	for word := range slices.Chunk(body[4:], 4) {
		binary.LittleEndian.PutUint32(word, math.Float32bits(1e6))
	}
	return body
}

func addTouchSeeds(f *testing.F) {
	var typists []touch.Typist
	for i := range touch.MinTypists {
		typists = append(typists, touch.Typist{pressesOf(i, 0, 300), pressesOf(i, 1, 300)})
	}
	fitted, err := touch.Fit(typists)
	if err != nil {
		f.Fatal(err)
	}
	keyed, keyless := touch.NewModel(nil), touch.NewModel(nil)
	for session := range 6 {
		for _, p := range pressesOf(1, session, 100) {
			keyed.Learn(p)
			keyless.Learn(p.WithoutKey())
		}
	}
	f.Add(atTheLimit(withoutChecksum(f, keyless)), withoutChecksum(f, fitted), byte(0))
	f.Add(atTheLimit(withoutChecksum(f, keyless)), atTheLimit(withoutChecksum(f, touch.DefaultPopulation())), byte(0))
	f.Add(withoutChecksum(f, keyed), atTheLimit(withoutChecksum(f, fitted)), byte(0))
	for i, m := range []*touch.Model{keyed, keyless, touch.NewModel(nil)} {
		f.Add(withoutChecksum(f, m), withoutChecksum(f, fitted), byte(i))
		f.Add(withoutChecksum(f, m), withoutChecksum(f, touch.DefaultPopulation()), byte(0))
	}
}

// FuzzTouchModel checks that any model and population that load give finite
// scores, and that what a guard then saves can be opened.
func FuzzTouchModel(f *testing.F) {
	addTouchSeeds(f)
	taps, presses := onTwoKeys(people.Taps(1, 9, 70)), pressesOf(2, 0, 15)
	f.Fuzz(func(t *testing.T, modelBody, populationBody []byte, flagged byte) {
		saved, strangers := append([]byte{flagged}, withChecksum(modelBody)...), withChecksum(populationBody)
		fuzztest.Allowance{Fixed: 2 << 20, PerByte: 32}.Run(t, len(saved)+len(strangers), func() {
			population, populationErr := touch.LoadPopulation(strangers)
			model, modelErr := touch.LoadModel(saved[1:], population)
			guard, err := mobile.OpenGuard(saved, strangers)
			if (err == nil) != (populationErr == nil && modelErr == nil) {
				t.Fatalf("the guard gives %v, but its parts %v and %v", err, populationErr, modelErr)
			}
			if err != nil {
				return
			}
			wantFinite(t, model.Judge(presses).Score)
			p := &phone{Guard: guard}
			p.Vouch()
			for i := range taps {
				p.SetSecret(i >= 60)
				p.play(100, taps[i:i+1])
				wantFinite(t, p.Score())
			}
			p.Confirm()
			first, _ := p.Save()
			if again, _ := open(t, first, withChecksum(withoutChecksum(t, population))).Save(); !bytes.Equal(first, again) {
				t.Error("the saved guard changes on opening")
			}
		})
	})
}

func wantFinite(t *testing.T, score float64) {
	t.Helper()
	if math.IsNaN(score) || math.IsInf(score, 0) {
		t.Fatalf("the score is %v", score)
	}
}
