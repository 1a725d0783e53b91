package eval

import (
	"context"
	"math/bits"
	"slices"
	"sync"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/lib/parallel"
)

// A scoreScale sorts scores into bins cut at the owners' scores, the only
// places where the false non-match rate changes. Bin 2k+1 holds scores equal to
// the kth cut, and bin 2k those between it and the one before.
type scoreScale struct {
	cuts []float32

	// A table over equal steps of score finds a bin with almost no search.
	stepsPerUnit float64
	firstCut     []int32
}

func newScoreScale(owners []float32) scoreScale {
	const stepsPerCut = 8
	s := scoreScale{cuts: slices.Compact(slices.Sorted(slices.Values(owners)))}
	steps := stepsPerCut * len(s.cuts)
	if span := s.cuts[len(s.cuts)-1] - s.cuts[0]; span > 0 {
		s.stepsPerUnit = float64(steps) / float64(span)
	}
	s.firstCut = make([]int32, steps+2)
	for _, cut := range s.cuts {
		s.firstCut[s.step(cut)+1]++
	}
	for i := range steps + 1 {
		s.firstCut[i+1] += s.firstCut[i]
	}
	return s
}

func (s *scoreScale) bins() int { return 2*len(s.cuts) + 1 }

func (s *scoreScale) step(score float32) int { return int(float64(score-s.cuts[0]) * s.stepsPerUnit) }

func (s *scoreScale) bin(score float32) int {
	if score < s.cuts[0] {
		return 0
	}
	if score > s.cuts[len(s.cuts)-1] {
		return s.bins() - 1
	}
	step := s.step(score)
	lo, hi := int(s.firstCut[step]), int(s.firstCut[step+1])
	if lo == hi {
		return 2 * lo
	}
	k, tied := slices.BinarySearch(s.cuts[lo:hi], score)
	if tied {
		return 2*(lo+k) + 1
	}
	return 2 * (lo + k)
}

// bandOf groups bins into a few bands, each twice as wide as the one below.
func bandOf(bin int) int { return bits.Len(uint(bin)) }

// scoreCounts is all that the metrics need to know of the matrix of scores.
type scoreCounts struct {
	ownerBins    []int    // by subject
	strangers    []uint64 // by bin
	beaten, tied []uint32 // by subject: other profiles that score above, and the same as, their own

	// involved counts, by subject and band, the strangers' scores in which the
	// subject is the probe or the profile.
	involved []uint32
	bands    int
}

func newScoreCounts(ownerBins []int, bins int) *scoreCounts {
	n, bands := len(ownerBins), bandOf(bins-1)+1
	return &scoreCounts{
		ownerBins: ownerBins, strangers: make([]uint64, bins),
		beaten: make([]uint32, n), tied: make([]uint32, n),
		involved: make([]uint32, n*bands), bands: bands,
	}
}

// add counts one probe's scores against the profiles from first on.
func (c *scoreCounts) add(scale *scoreScale, probe, first int, scores []float32) {
	lowest, own := scale.cuts[0], c.ownerBins[probe]
	for i, score := range scores {
		if score < lowest || first+i == probe {
			continue
		}
		bin := scale.bin(score)
		band := bandOf(bin)
		c.strangers[bin]++
		c.involved[probe*c.bands+band]++
		c.involved[(first+i)*c.bands+band]++
		if bin > own {
			c.beaten[probe]++
		} else if bin == own {
			c.tied[probe]++
		}
	}
}

func (c *scoreCounts) merge(other *scoreCounts) {
	addCounts(c.strangers, other.strangers)
	addCounts(c.beaten, other.beaten)
	addCounts(c.tied, other.tied)
	addCounts(c.involved, other.involved)
}

// fillLowest works out bin 0 and band 0, which add skips as they hold most scores.
func (c *scoreCounts) fillLowest() {
	n := len(c.ownerBins)
	c.strangers[0] = uint64(n)*uint64(n-1) - sumCounts(c.strangers)
	for bands := range slices.Chunk(c.involved, c.bands) {
		bands[0] = uint32(2*(n-1)) - sumCounts(bands)
	}
}

func addCounts[T uint32 | uint64](dst, src []T) {
	for i, count := range src {
		dst[i] += count
	}
}

func sumCounts[T uint32 | uint64](counts []T) (sum T) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

// tileSize is the side of a square of scores, which stays in a core's cache.
const tileSize = 128

// A strip scores one tile of profiles against any tile of probes, and passes each
// probe, with its scores, to use.
type strip func(probeTile int, use func(probe int, scores []float32))

// A scorer compares probes with profiles. Probe i belongs to profile i.
type scorer struct {
	subjects int
	pair     func(probe, profile int) float32
	strip    func(tile int) strip
}

func tileOf[T any](values []T, tile int) []T {
	return values[tile*tileSize : min((tile+1)*tileSize, len(values))]
}

// dotProducts scores vectors that have passed [checkVectors].
func dotProducts(profiles, probes [][]float32) scorer {
	size, flat := len(probes[0]), sync.OnceValue(func() []float32 { return slices.Concat(probes...) })
	pair := func(probe, profile int) float32 { return kernel.Dot(profiles[profile], probes[probe]) }
	return scorer{len(probes), pair, func(tile int) strip {
		// Padding every tile to one shape makes equal vectors round to equal scores.
		profiles, weights, scores := tileOf(profiles, tile), make([]float32, size*tileSize), make([]float32, tileSize*tileSize)
		for j, profile := range profiles {
			for i, x := range profile {
				weights[i*tileSize+j] = x
			}
		}
		layer := kernel.NewDense(weights, make([]float32, tileSize), false, kernel.Float32)
		return func(probeTile int, use func(int, []float32)) {
			first, rows := probeTile*tileSize, len(tileOf(probes, probeTile))
			layer.Apply(scores[:rows*tileSize], flat()[first*size:], rows, size)
			for row := range rows {
				use(first+row, scores[row*tileSize:][:len(profiles)])
			}
		}
	}}
}

func countScores(ctx context.Context, profiles, probes [][]float32, progress func(done, total int)) (*scoreCounts, error) {
	if err := checkVectors(profiles, probes); err != nil {
		return nil, err
	}
	return dotProducts(profiles, probes).count(ctx, progress)
}

// measure returns the metrics of all the scores, and their curves.
func (s scorer) measure(ctx context.Context, progress Progress) (Metrics, Curves, error) {
	counts, err := s.count(ctx, progress)
	if err != nil {
		return Metrics{}, Curves{}, err
	}
	metrics, err := counts.metrics(ctx)
	return metrics, counts.curves(s.pair), err
}

func (c *scoreCounts) metrics(ctx context.Context) (Metrics, error) {
	n := len(c.ownerBins)
	return bootstrap(ctx, n, basis{n, n * (n - 1), n}, c.estimator)
}

func (s scorer) count(ctx context.Context, progress func(done, total int)) (*scoreCounts, error) {
	n := s.subjects
	tiles := (n + tileSize - 1) / tileSize

	// The owners' scores come from the same kernel as the strangers', or
	// rounding would break ties.
	owners := make([]float32, n)
	err := inParallel(ctx, tiles, func() func(int) {
		return func(tile int) {
			s.strip(tile)(tile, func(probe int, scores []float32) {
				owners[probe] = scores[probe%tileSize]
			})
		}
	})
	if err != nil {
		return nil, err
	}
	scale, ownerBins := newScoreScale(owners), make([]int, n)
	for i, score := range owners {
		ownerBins[i] = scale.bin(score)
	}

	var (
		parts     []*scoreCounts
		reporting sync.Mutex
		done      int
	)
	err = inParallel(ctx, tiles, func() func(int) {
		part := newScoreCounts(ownerBins, scale.bins())
		parts = append(parts, part)
		return func(tile int) {
			score := s.strip(tile)
			for probeTile := range tiles {
				score(probeTile, func(probe int, scores []float32) { part.add(&scale, probe, tile*tileSize, scores) })
			}
			if progress != nil {
				reporting.Lock()
				defer reporting.Unlock()
				done += len(tileOf(owners, tile))
				progress(done, n)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for _, part := range parts[1:] {
		parts[0].merge(part)
	}
	parts[0].fillLowest()
	return parts[0], nil
}

// inParallel is [parallel.Workers], but skips the jobs left once ctx has ended.
func inParallel(ctx context.Context, n int, newWorker func() func(job int)) error {
	parallel.Workers(n, func() func(int) {
		work := newWorker()
		return func(job int) {
			if ctx.Err() == nil {
				work(job)
			}
		}
	})
	return ctx.Err()
}
