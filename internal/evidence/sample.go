package evidence

import (
	"encoding/json"
	"fmt"
	"iter"
	"slices"
)

// A Sample holds the input of one batch or recording, by the names of its channels.
type Sample map[string]Input

// Channels are those that an engine uses, in a fixed order.
type Channels []Channel

// In yields each channel that has events in a sample.
func (cs Channels) In(sample Sample) iter.Seq2[Channel, Input] {
	return func(yield func(Channel, Input) bool) {
		for _, c := range cs {
			if in := sample[c.Spec().Name]; in != nil && in.Len() > 0 && !yield(c, in) {
				return
			}
		}
	}
}

// Count returns the number of events of a unit in a sample.
func (cs Channels) Count(sample Sample, unit string) (n int) {
	for c, in := range cs.In(sample) {
		if c.Spec().Unit == unit {
			n += in.Len()
		}
	}
	return n
}

// Decode adds to a sample the fields that belong to channels, and ignores the rest.
func (cs Channels) Decode(sample Sample, fields map[string]json.RawMessage) (err error) {
	for _, c := range cs {
		if spec := c.Spec(); spec.Decode != nil && fields[spec.Field] != nil {
			if sample[spec.Name], err = spec.Decode(fields[spec.Field]); err != nil {
				return fmt.Errorf("%s: %w", spec.Field, err)
			}
		}
	}
	return nil
}

// Named returns the channel with a name, or nil.
func (cs Channels) Named(name string) Channel {
	return cs.find(func(s *Spec) bool { return s.Name == name })
}

// WithMode returns the channel that has a mode, or nil.
func (cs Channels) WithMode(mode string) Channel {
	return cs.find(func(s *Spec) bool { return slices.Contains(s.Modes, mode) })
}

func (cs Channels) find(wanted func(*Spec) bool) Channel {
	for _, c := range cs {
		if wanted(c.Spec()) {
			return c
		}
	}
	return nil
}

// Usable reports whether any channel can use its part of a sample.
func (cs Channels) Usable(sample Sample) bool {
	for c, in := range cs.In(sample) {
		if _, unusable := c.Mode(in); unusable == "" {
			return true
		}
	}
	return false
}
