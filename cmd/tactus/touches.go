package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/timeline"
	"github.com/tactus-auth/tactus/touch"
)

// loadModel returns the model that judges, with any refitted touch population.
func (a *app) loadModel() (*tactus.Model, error) {
	m, err := tactus.LoadModel(a.Model)
	if err != nil || a.TouchPopulation == "" {
		return m, err
	}
	data, err := os.ReadFile(a.TouchPopulation)
	if err != nil {
		return nil, fmt.Errorf("--touch-population: %w", err)
	}
	population, err := touch.LoadPopulation(data)
	if err != nil {
		return nil, fmt.Errorf("--touch-population: %s: %w; make one with fit-touch", a.TouchPopulation, err)
	}
	return m.WithTouchPopulation(population), nil
}

// fewestForOffsets is how many people it takes to find the keys' centres. One
// person's own medians would make their offsets, and anyone else's, look like zero.
const fewestForOffsets = 3

// keyless returns the samples of the files, with any touches in their timelines.
func (f files) keyless(out *output, needsTyping bool) ([]table.Sample, error) {
	samples, err := f.readFiles(out, f.Files, needsTyping)
	if err != nil {
		return nil, err
	}
	keys, people := table.InferKeys(samples), map[string]bool{}
	for _, s := range samples {
		if slices.ContainsFunc(s.Touches, table.Touch.InPixels) {
			people[s.Subject] = true
		}
	}
	offsets := len(people) >= fewestForOffsets
	if len(people) > 0 && !offsets {
		out.note("it takes the touches of %d subjects to find the keys' centres, so where fingers land on keys is left out", fewestForOffsets)
	}
	for i, s := range samples {
		samples[i].Timeline = keys.Keyless(s, offsets)
	}
	return samples, nil
}

type pressesCmd struct {
	Output tableFile `short:"o" required:"" placeholder:"FILE" help:"Where to write the table, which eval and fit-touch can read."`
}

func (c *pressesCmd) Run(ctx context.Context, a *app) error {
	var all []admin.Uploads
	err := a.withEngine(ctx, false, func(engine *tactus.Engine) (err error) {
		all, err = admin.Of(engine).Uploads(ctx)
		return err
	})
	if err != nil {
		return err
	}
	if len(all) == 0 {
		return errors.New("no presses with keys have been uploaded; serve takes them with --collect-presses")
	}
	keys := map[string]bool{}
	for _, uploads := range all {
		for _, p := range slices.Concat(uploads.Batches...) {
			keys[p.Key] = true
		}
	}
	var samples []table.Sample
	layout, rng := slices.Sorted(maps.Keys(keys)), rand.New(rand.NewPCG(1, 1))
	for _, uploads := range all {
		for i, presses := range sessionsOf(uploads.Batches, rng) {
			s := table.Sample{Subject: uploads.Account, Session: strconv.Itoa(i + 1)}
			s.SetTaps(tapsOf(presses, layout))
			samples = append(samples, s)
		}
	}
	return a.writeTable(c.Output, slices.Values(samples))
}

// sessionsOf shuffles each batch, and joins them into sessions long enough for eval.
func sessionsOf(batches [][]admin.KeyedPress, rng *rand.Rand) (sessions [][]admin.KeyedPress) {
	const enough = 400
	for _, batch := range batches {
		rng.Shuffle(len(batch), func(i, j int) { batch[i], batch[j] = batch[j], batch[i] })
		if last := len(sessions) - 1; last >= 0 && len(sessions[last]) < enough {
			sessions[last] = append(sessions[last], batch...)
		} else {
			sessions = append(sessions, batch)
		}
	}
	return sessions
}

// tapsOf gives presses the places and times that a table needs: the sorted keys
// lie in a row, and presses are so far apart that none follows another. It leaves
// out backspaces, which would seem to correct whatever was shuffled before them.
func tapsOf(presses []admin.KeyedPress, layout []string) (taps []touch.Tap) {
	const side, apart = 100, 2 * timeline.MaxHold
	for i, p := range presses {
		if p.Key == touch.Backspace || *p.Hold > timeline.MaxHold {
			continue
		}
		column, _ := slices.BinarySearch(layout, p.Key)
		key, t := touch.Key{Name: p.Key, X: float64(side * (column + 2)), Y: 2 * side}, p.Touch()
		down := touch.Event{Time: float64(apart * i), X: key.X + side*decimal(t.X), Y: key.Y + side*decimal(t.Y), Pressure: decimal(t.Pressure), Size: decimal(t.Size)}
		up := down
		if up.Time += decimal(*p.Hold); p.DriftX != nil && p.DriftY != nil {
			up.X, up.Y = down.X+side*decimal(t.DriftX), down.Y+side*decimal(t.DriftY)
		}
		taps = append(taps, touch.Tap{Key: key, Events: []touch.Event{down, up}, Gravity: [3]float64{math.NaN(), math.NaN(), math.NaN()}})
	}
	return taps
}

// decimal widens x without the digits that only its binary form has.
func decimal(x float32) float64 { return math.Round(float64(x)*1e5) / 1e5 }
