package study

import (
	"slices"

	"github.com/tactus-auth/tactus/internal/table"
)

// A stream is the sorted times of one input device, in segments.
type stream struct {
	input    string
	segments [][]float64
}

// streams returns a sample's key stream and pointer stream, if it has them. Each
// has its own clocks.
func streams(s table.Sample) []stream {
	keys, pointer := stream{input: "keys"}, stream{input: "pointer"}
	for _, segment := range s.Timeline.Segments {
		times := make([]float64, 0, 2*len(segment))
		for _, k := range segment {
			if times = append(times, k.Press); k.Hold() > 0 {
				times = append(times, k.Release)
			}
		}
		slices.Sort(times)
		keys.segments = append(keys.segments, times)
	}
	for i, e := range s.Pointer {
		if i == 0 || e.Segment != s.Pointer[i-1].Segment {
			pointer.segments = append(pointer.segments, nil)
		}
		last := &pointer.segments[len(pointer.segments)-1]
		*last = append(*last, e.Time)
	}
	return slices.DeleteFunc([]stream{keys, pointer}, func(s stream) bool { return s.events() == 0 })
}

func (s stream) events() (n int) {
	for _, times := range s.segments {
		n += len(times)
	}
	return n
}

func (s stream) longest() []float64 {
	return slices.MaxFunc(s.segments, func(a, b []float64) int { return len(a) - len(b) })
}

// deviceStream returns all of a subject's keys, or their pointer if they never typed.
func deviceStream(sessions []table.Sample) stream {
	segments := map[string][][]float64{}
	for _, session := range sessions {
		for _, s := range streams(session) {
			segments[s.input] = append(segments[s.input], s.segments...)
		}
	}
	if segments["keys"] != nil {
		return stream{"keys", segments["keys"]}
	}
	return stream{"pointer", segments["pointer"]}
}
