package train

import (
	"math/rand/v2"
	"runtime"
	"sync"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/timeline"
)

// A batch holds the inputs of one training step, and is refilled for the next.
// Its rows are all the profiles, then all the probes.
type batch struct {
	steps    []model.Step
	pairs    []pair
	features []string
	inputs   model.Weights

	// sampled is how many windows of each crop carry the gradient of a Pool
	// layer. The layer's value comes from the inference kernels, which see every
	// window; as it is a mean, a sample gives its gradient without bias at a
	// fraction of the cost.
	sampled int
}

// Names of the inputs other than features, as suffixes of a layer's name.
const (
	pooledInput  = "/pooled"
	windowsInput = "/windows"
	keptInput    = "/kept"
	nearInput    = "/near"
	farInput     = "/far"
	lengthsInput = "lengths"
)

func newBatch(steps []model.Step, pairs, sampled int) *batch {
	b := &batch{steps: steps, pairs: make([]pair, pairs), inputs: model.Weights{}, sampled: sampled}
	rows := 2 * pairs
	add := func(name string, shape ...int) { b.inputs[name] = model.NewTensor(shape...) }
	add(lengthsInput, len(cropLengths))
	for _, s := range steps {
		for _, name := range s.Inputs {
			if shape := model.FeatureShapes()[name]; shape.Size() > 0 && b.inputs[name].Values == nil {
				add(name, rows, shape.Size())
				b.features = append(b.features, name)
			}
		}
		if s.Dropout > 0 {
			add(s.Name+keptInput, rows, s.Out.Size())
		}
		switch s.Op {
		case model.Pool:
			add(s.Name+pooledInput, rows, s.Out.Width)
			add(s.Name+windowsInput, rows, sampled*s.Window*s.In.Width)
		case model.Head:
			add(s.Name+nearInput, pairs, pairs)
			add(s.Name+farInput, pairs, pairs)
		}
	}
	return b
}

// fill draws the batch for a step. The same seed and step give the same batch,
// on any number of cores.
func (b *batch) fill(job task, subjects []Subject, weights model.Weights, seed uint64, step int) {
	kind := step % len(cropLengths)
	clear(b.inputs[lengthsInput].Values)
	b.inputs[lengthsInput].Values[kind] = 1

	poolers := map[string]*model.Pooler{}
	for _, s := range b.steps {
		if s.Op == model.Pool {
			poolers[s.Name] = model.NewPooler(s, weights, kernel.Int8)
		}
	}
	chosen := stream(seed, step, -1).Perm(len(subjects))

	var wg sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		wg.Go(func() {
			w := &rowWriter{batch: b, poolers: poolers}
			for i := 2 * worker; i < len(b.pairs); i += 2 * workers {
				rng, group := stream(seed, step, i), job.groupOf(i, len(b.pairs), seed, step)
				two := [2]Subject{subjects[chosen[i]], subjects[chosen[i+1]]}
				for j, p := range job.draw(rng, two, cropLengths[kind], group) {
					b.pairs[i+j] = p
					w.write(rng, i+j, p.profile)
					w.write(rng, len(b.pairs)+i+j, p.probe)
					b.writeTargets(i+j, group)
				}
			}
		})
	}
	wg.Wait()
}

// stream returns the random numbers for one part of one step.
func stream(seed uint64, step, part int) *rand.Rand {
	const odd = 0x9e3779b97f4a7c15 // spreads neighbouring numbers over all bits
	return rand.New(rand.NewPCG((seed+1)*odd^uint64(step), uint64(part)*odd))
}

func (b *batch) row(name string, i int) []float32 {
	t := b.inputs[name]
	return t.Values[i*t.Shape[1]:][:t.Shape[1]]
}

func (b *batch) writeTargets(i int, group *sameDeviceGroup) {
	for _, s := range b.steps {
		if s.Op != model.Head {
			continue
		}
		near, far := b.row(s.Name+nearInput, i), b.row(s.Name+farInput, i)
		for j := range far {
			near[j], far[j] = 0, 1
		}
		j, ignored := partner(s.Name, i, b.pairs[i])
		near[j], far[j], far[ignored] = 1, 0, 0
		if group != nil {
			group.weigh(far)
		}
	}
}

// A rowWriter turns crops into rows of a batch, on one core.
type rowWriter struct {
	*batch
	poolers   map[string]*model.Pooler
	extractor model.Extractor
	spare     []float32
}

func (w *rowWriter) write(rng *rand.Rand, i int, crop timeline.Timeline) {
	w.extractor.Load(crop)
	for _, name := range w.features {
		copy(w.row(name, i), w.extractor.Feature(name))
	}
	for _, s := range w.steps {
		if s.Dropout > 0 {
			drawDropout(rng, w.row(s.Name+keptInput, i), s.Dropout)
		}
		if s.Op == model.Pool {
			keystrokes := w.extractor.Feature(s.Inputs[0])
			w.poolers[s.Name].Mean(w.row(s.Name+pooledInput, i), keystrokes, &w.spare)
			w.sampleWindows(rng, w.row(s.Name+windowsInput, i), keystrokes, s)
		}
	}
}

// sampleWindows copies evenly spaced windows, from a random start.
func (w *rowWriter) sampleWindows(rng *rand.Rand, dst, keystrokes []float32, s model.Step) {
	size := s.Window * s.In.Width
	spacing := float64(len(keystrokes)/s.In.Width-s.Window+1) / float64(w.sampled)
	offset := rng.Float64()
	for n := range w.sampled {
		first := int((float64(n) + offset) * spacing)
		copy(dst[n*size:][:size], keystrokes[first*s.In.Width:])
	}
}

// drawDropout fills kept with zeros at the given rate, and otherwise with the
// factor that keeps its mean at one.
func drawDropout(rng *rand.Rand, kept []float32, rate float64) {
	limit := uint8(rate * 256)
	factor := 256 / float32(256-int(limit))
	var bits uint64
	for i := range kept {
		if bits >>= 8; i%8 == 0 {
			bits = rng.Uint64()
		}
		if kept[i] = factor; uint8(bits) < limit {
			kept[i] = 0
		}
	}
}
