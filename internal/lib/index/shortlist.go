package index

import (
	"slices"
	"strings"
)

type candidate struct {
	slot  int32
	score float32
}

// A shortlist gathers the slots whose coarse scores could put them in the top.
type shortlist struct {
	index  *Index
	query  []float32
	top    int
	margin float32  // the most by which a coarse score can be wrong
	floor  *float32 // the scan skips slots that score no more than this

	candidates []candidate
	kept       int // how many the last pruning left
}

func (s *shortlist) add(c candidate) {
	s.candidates = append(s.candidates, c)
	if len(s.candidates) > 2*s.kept+16 {
		s.prune()
	}
}

// prune moves the floor and drops the candidates below it. For the best hit it
// allows for the worst that rounding can do. For the last hit it allows half of
// that, which at 256 dimensions is still about seven standard deviations.
func (s *shortlist) prune() {
	if leaders := s.leaders(); len(leaders) == s.top {
		*s.floor = min(s.fineScore(leaders[0])-s.margin, leaders[s.top-1].score-s.margin/2)
		s.candidates = slices.DeleteFunc(s.candidates, func(c candidate) bool { return c.score < *s.floor })
	}
	s.kept = len(s.candidates)
}

// rank orders what is left by fine scores.
func (s *shortlist) rank() []Hit {
	s.prune()
	for i, c := range s.candidates {
		s.candidates[i].score = s.fineScore(c)
	}
	leaders := s.leaders()
	hits := make([]Hit, len(leaders))
	for i, c := range leaders {
		hits[i] = Hit{s.index.keys[c.slot], c.score}
	}
	return hits
}

func (s *shortlist) fineScore(c candidate) float32 {
	bank, within := s.index.locate(c.slot)
	return bank.Score(within, s.query)
}

// leaders returns the best candidate of each of the top keys.
func (s *shortlist) leaders() []candidate {
	keys := s.index.keys
	slices.SortFunc(s.candidates, func(a, b candidate) int {
		switch {
		case a.score > b.score:
			return -1
		case a.score < b.score:
			return 1
		}
		return strings.Compare(keys[a.slot], keys[b.slot])
	})
	most := min(s.top, len(s.candidates))
	leaders, seen := make([]candidate, 0, most), make(map[string]bool, most)
	for _, c := range s.candidates {
		if len(leaders) == s.top {
			break
		}
		if key := keys[c.slot]; !seen[key] {
			seen[key] = true
			leaders = append(leaders, c)
		}
	}
	return leaders
}
