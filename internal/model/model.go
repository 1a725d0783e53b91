// Package model turns timelines into embeddings. It holds the features, the
// description of the nets, their inference, and the files that carry them.
package model

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/nlpodyssey/safetensors"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
)

// A Card is everything in a model file but the weights.
type Card struct {
	Architecture Architecture `json:"architecture"`
	Calibration  Calibration  `json:"calibration,omitempty"`
	Provenance   Provenance   `json:"provenance"`
}

// Provenance says where a model came from.
type Provenance struct {
	Name    string   `json:"name"`
	Terms   string   `json:"terms,omitempty"` // on which it may be used, with credits for its data
	Sources []Source `json:"sources"`

	// CalibrationSubjects were held out of training.
	TrainingSubjects    int `json:"training_subjects"`
	CalibrationSubjects int `json:"calibration_subjects"`

	Steps int     `json:"steps"`
	Pairs int     `json:"pairs"` // in each step
	Rate  float64 `json:"rate"`
	Seed  uint64  `json:"seed"`

	// Benchmark means that the nets were not trained to tell person from device.
	Benchmark bool `json:"benchmark,omitempty"`

	// Base is the model that this one was fine-tuned from.
	Base *Provenance `json:"base,omitempty"`
}

// A Source is one file of training data.
type Source struct {
	File    string `json:"file"`
	Samples int    `json:"samples"`
	SHA256  string `json:"sha256"` // of the cleaned samples
}

// A File is the content of a model file: safetensors, with the card as JSON in
// its metadata.
type File struct {
	Card
	Weights Weights
}

const (
	cardNote    = "tactus.card"
	versionNote = "tactus.version"

	// fileVersion also covers the features and what each operation computes.
	fileVersion = "1"
)

// Encode returns the file's bytes, with the weights in half precision.
func (f File) Encode() ([]byte, error) {
	card, err := json.Marshal(f.Card)
	if err != nil {
		return nil, err
	}
	return f.Weights.Encode(safetensors.F16, map[string]string{versionNote: fileVersion, cardNote: string(card)})
}

// Decode parses the bytes of a model file, or of the paper's nets as PyTorch lays them out.
func Decode(data []byte) (File, error) {
	weights, notes, err := DecodeWeights(data)
	if err != nil {
		return File{}, err
	}
	switch version, ok := notes[versionNote]; {
	case !ok && isPublished(weights):
		return fromPublished(weights)
	case !ok:
		return File{}, errors.New("it holds tensors but no Tactus architecture")
	case version != fileVersion:
		return File{}, fmt.Errorf("its format is version %q, and this Tactus reads version %s", version, fileVersion)
	}
	f := File{Weights: weights}
	if err := json.Unmarshal([]byte(notes[cardNote]), &f.Card); err != nil {
		return File{}, fmt.Errorf("reading its card: %w", err)
	}
	return f, nil
}

// checkCurves refuses numbers so large that a score could overflow.
func checkCurves(calibration Calibration) error {
	const largest = 1e6
	for mode, curves := range calibration {
		for _, c := range []Curve{curves.NewDevice, curves.Insider, curves.Outsider} {
			if all := slices.Concat(c.Offset[:], c.Person[:], c.Device[:], c.Both[:]); max(slices.Max(all), -slices.Min(all)) > largest {
				return fmt.Errorf("its calibration for %q typing has a number beyond %g", mode, largest)
			}
		}
	}
	return nil
}

// A Model embeds timelines and, if calibrated, judges their similarity. It is
// safe for concurrent use.
type Model struct {
	Card
	*Network

	// Hash identifies the model's file. Embeddings with different hashes cannot
	// be compared.
	Hash string
}

// New prepares the model in the bytes of a model file.
func New(data []byte) (*Model, error) {
	f, err := Decode(data)
	if err != nil {
		return nil, err
	}
	if err := checkCurves(f.Calibration); err != nil {
		return nil, err
	}
	network, err := NewNetwork(f.Architecture, f.Weights, kernel.Int8)
	if err != nil {
		return nil, err
	}
	hash := sha256.Sum256(data)
	return &Model{Card: f.Card, Network: network, Hash: hex.EncodeToString(hash[:])}, nil
}
