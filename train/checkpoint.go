package train

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/nlpodyssey/safetensors"

	"github.com/tactus-auth/tactus/internal/lib/atomicfile"
	"github.com/tactus-auth/tactus/internal/model"
)

// A checkpoint is the file in which one net's training is saved.
type checkpoint struct {
	path string
	run  string // identifies the data and the settings
}

func (s *state) parts() map[string]model.Weights {
	return map[string]model.Weights{"weights/": s.weights, "momentum/": s.momentum, "squares/": s.squares}
}

func (c checkpoint) save(s *state) error {
	all := model.Weights{}
	for prefix, part := range s.parts() {
		for name, t := range part {
			all[prefix+name] = t
		}
	}
	data, err := all.Encode(safetensors.F32, map[string]string{"run": c.run, "step": strconv.Itoa(s.step)})
	if err != nil {
		return err
	}
	return WriteFile(c.path, data)
}

// restore brings a new state up to the checkpoint, if there is one.
func (c checkpoint) restore(s *state) error {
	data, err := os.ReadFile(c.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	all, notes, err := model.DecodeWeights(data)
	if err != nil {
		return fmt.Errorf("checkpoint %s: %w", c.path, err)
	}
	if s.step, err = strconv.Atoi(notes["step"]); err != nil || notes["run"] != c.run {
		return fmt.Errorf("checkpoint %s is of a run with other data or settings; repeat that run, or delete the checkpoint to start anew", c.path)
	}
	for prefix, part := range s.parts() {
		for name, t := range part {
			copy(t.Values, all[prefix+name].Values)
		}
	}
	return nil
}

// WriteFile replaces the file at path, so that a crash leaves the old or the new.
func WriteFile(path string, data []byte) error {
	return atomicfile.Write(path, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

// RemoveCheckpoints deletes a finished run's checkpoints, and their directory
// if that leaves it empty.
func RemoveCheckpoints(dir string) error {
	for _, job := range tasks {
		if err := os.Remove(job.checkpointPath(dir)); err != nil {
			return err
		}
	}
	_ = os.Remove(dir) // fails if the user keeps other files there
	return nil
}

func (job task) checkpointPath(dir string) string { return filepath.Join(dir, job.name+".safetensors") }
