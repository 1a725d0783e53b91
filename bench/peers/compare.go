//go:build unix

package main

import (
	"bufio"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/internal/model"
)

//go:embed *.py
var scripts embed.FS

const rounds = 7

// A comparison is one row of the table.
type comparison struct {
	name, input string
	bytes       float64                             // that ours holds, if it matters
	ours        func() (seconds float64, err error) // for one item
	peers       []string                            // the jobs of peers.py that together do the same
	note        string
}

// A peerTime is one run of a job by its fastest peer.
type peerTime struct {
	Peer    string  `json:"peer"`
	Seconds float64 `json:"seconds"` // for one item
	Note    string  `json:"note"`
}

// compare alternates between the two sides, so that a busy machine slows both,
// and prints each one's best time.
func (b *bench) compare(comparisons ...comparison) (err error) {
	python := exec.Command(b.Python, "peers.py")
	python.Dir, python.Stderr = string(b.program), os.Stderr
	// Inherited settings could hold OpenBLAS to the kernels of an older CPU.
	python.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") })
	python.Env = append(python.Env, "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1")
	requests, err := python.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := python.StdoutPipe()
	if err != nil {
		return err
	}
	if err := python.Start(); err != nil {
		return fmt.Errorf("--python: %w", err)
	}
	defer func() { err = errors.Join(err, requests.Close(), python.Wait()) }()
	replies := json.NewDecoder(bufio.NewReader(stdout))

	ours, theirs := slices.Repeat([]float64{math.Inf(1)}, len(comparisons)), map[string]peerTime{}
	for range rounds {
		for i, c := range comparisons {
			seconds, err := c.ours()
			if err != nil {
				return err
			}
			ours[i] = min(ours[i], seconds)
			for _, job := range c.peers {
				var l peerTime
				fmt.Fprintln(requests, job)
				if err := replies.Decode(&l); err != nil {
					return fmt.Errorf("the peers gave no time for %s: %w", job, err)
				}
				if best, ok := theirs[job]; !ok || l.Seconds < best.Seconds {
					theirs[job] = l
				}
			}
		}
	}
	for i, c := range comparisons {
		b.report(c, ours[i], theirs)
	}
	return nil
}

func (b *bench) report(c comparison, ours float64, times map[string]peerTime) {
	theirs, peers, notes := 0.0, []string{}, []string{c.note}
	for _, job := range c.peers {
		l := times[job]
		theirs, peers, notes = theirs+l.Seconds, append(peers, l.Peer), append(notes, l.Note)
	}
	fmt.Println(meter.Row{Work: c.name, Input: c.input, Usual: ours, Bytes: c.bytes, Peer: strings.Join(peers, " + "), PeerSeconds: theirs})
	if notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" }); len(notes) > 0 {
		b.notes = append(b.notes, fmt.Sprintf("- %s: %s\n", c.name, strings.Join(notes, "; ")))
	}
}

// perItem returns a function that times work on each of n items.
func perItem(n int, work func(i int)) func() (float64, error) {
	return func() (float64, error) { return meter.Each(n, work).Seconds, nil }
}

// share writes matrices, and notes in JSON, to a file for the peers.
func (b *bench) share(name string, tensors model.Weights, notes any) error {
	text, err := json.Marshal(notes)
	if err != nil {
		return err
	}
	data, err := tensors.Encode(safetensors.F32, map[string]string{"notes": string(text)})
	if err != nil {
		return err
	}
	return os.WriteFile(b.program.Path(name+".safetensors"), data, 0o600)
}

func matrix(rows [][]float32) model.Tensor {
	return model.Tensor{Shape: []int{len(rows), len(rows[0])}, Values: slices.Concat(rows...)}
}
