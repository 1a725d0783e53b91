package train

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/timeline"
)

// The least that training needs.
const (
	MinKeystrokes = 2 * model.MinProfile // of one subject
	MinSubjects   = 2 * minHeldOut
)

// One subject in heldOutShare calibrates instead of training, and at least minHeldOut.
const (
	heldOutShare = 8
	minHeldOut   = 20
)

// A Corpus is the typing to learn from. The zero value is empty.
type Corpus struct {
	sources []model.Source
	typing  map[string]timeline.Timeline
}

// Add takes in the samples of one file. All of a subject's sessions count as
// one person on one device.
func (c *Corpus) Add(file string, samples []table.Sample) {
	if c.typing == nil {
		c.typing = map[string]timeline.Timeline{}
	}
	hash := sha256.New()
	var encoded []byte
	for _, s := range samples {
		c.typing[s.Subject] = timeline.Join(c.typing[s.Subject], s.Timeline)
		encoded, _ = s.Timeline.AppendBinary(append(encoded[:0], s.Subject...)) // a cleaned timeline always encodes
		hash.Write(encoded)
	}
	c.sources = append(c.sources, model.Source{File: file, Samples: len(samples), SHA256: fmt.Sprintf("%x", hash.Sum(nil))})
}

// split divides the subjects who have typed enough into training and held-out
// sets. A subject's set depends on a hash of their name, so that it stays the
// same when other data is added.
func (c *Corpus) split() (training, heldOut []Subject, err error) {
	var subjects []Subject
	for name, typing := range c.typing {
		if !model.TooCoarse(typing) && typing.Len() >= MinKeystrokes {
			subjects = append(subjects, NewSubject(name, typing))
		}
	}
	if len(subjects) < MinSubjects {
		return nil, nil, fmt.Errorf("training needs %d subjects with %d usable keystrokes each, and only %d of the %d have that many",
			MinSubjects, MinKeystrokes, len(subjects), len(c.typing))
	}
	slices.SortFunc(subjects, func(a, b Subject) int { return cmp.Compare(nameHash(a), nameHash(b)) })
	cut := slices.IndexFunc(subjects, func(s Subject) bool { return nameHash(s) > math.MaxUint64/heldOutShare })
	cut = max(cut, minHeldOut)
	return subjects[cut:], subjects[:cut], nil
}

func nameHash(s Subject) uint64 {
	sum := sha256.Sum256([]byte("held out:" + s.Name))
	return binary.BigEndian.Uint64(sum[:])
}
