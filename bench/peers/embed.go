//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/internal/table"
)

const (
	sampleLength = 300 // keystrokes
	mostSamples  = 2000
)

// samples returns the starts of the table's samples, all of one length.
func (b *bench) samples() ([]table.Sample, error) {
	all, _, err := table.ReadFile(b.Table, table.Options{})
	if err != nil {
		return nil, err
	}
	var samples []table.Sample
	for _, s := range all {
		if s.Timeline.Len() >= sampleLength && len(samples) < mostSamples {
			samples = append(samples, table.Sample{Subject: s.Subject, Session: s.Session, Timeline: s.Timeline.Head(sampleLength)})
		}
	}
	if len(samples) == 0 {
		return nil, fmt.Errorf("%s has no sample of %d keystrokes", b.Table, sampleLength)
	}
	return samples, nil
}

// embed compares the whole command, from its start to its last line, against the
// arithmetic alone of the paper's pipeline.
func (b *bench) embed() error {
	samples, err := b.samples()
	if err != nil {
		return err
	}
	var comparisons []comparison
	for _, format := range []string{"CSV", "Parquet"} {
		path := b.program.Path("samples." + strings.ToLower(format))
		if err := table.WriteFile(path, slices.Values(samples)); err != nil {
			return err
		}
		comparisons = append(comparisons, comparison{
			name: "`embed --json`, for each sample", input: meter.Count(len(samples), "samples in "+format),
			ours: func() (float64, error) {
				u, err := b.program.Run("embed", "--json", path)
				return u.Seconds / float64(len(samples)), err
			},
			peers: []string{"phase_image", "fpnet", "taunet"},
		})
	}
	return b.compare(comparisons...)
}
