package touch

import (
	"errors"
	"hash/crc32"
	"maps"
	"math"
	"slices"
)

// A saved form is four bytes that name its kind and version, little-endian
// 32-bit words, and a CRC-32 of all that.
const (
	modelMagic      = "TTM\x01"
	populationMagic = "TTP\x01"
)

var errDamaged = errors.New("touch: the saved data is damaged")

// MarshalBinary returns the model's saved form, which leaves out its population.
func (m *Model) MarshalBinary() ([]byte, error) {
	c := codec{data: []byte(modelMagic)}
	m.code(&c)
	for i := 0; m.habits != nil && i < len(m.habits); i++ {
		if h := &m.habits[i]; h.context != 0 {
			c.word(uint32(i))
			h.code(&c)
		}
	}
	return c.seal(), nil
}

// LoadModel reads a saved model. The population is as for [NewModel], and need
// not be the one that the model learnt with.
func LoadModel(data []byte, population *Population) (*Model, error) {
	c, err := unseal(data, modelMagic, "model")
	if err != nil {
		return nil, err
	}
	m := NewModel(population)
	m.code(c)
	for c.more() {
		if m.habits == nil {
			m.habits = new(habits)
		}
		m.habits[c.word(0)%uint32(len(m.habits))].code(c)
	}
	if c.failed {
		return nil, errDamaged
	}
	return m, nil
}

func (m *Model) code(c *codec) {
	m.presses = int(c.word(uint32(m.presses)) & math.MaxInt32)
	var varies uint32
	for d, yes := range m.varies {
		if yes {
			varies |= 1 << d
		}
	}
	varies = c.word(varies)
	for d := range m.varies {
		m.varies[d] = varies>>d&1 != 0
	}
	c.vector(&m.first, -largest)
	for _, a := range []*average{&m.overall, &m.noise[pooled], &m.noise[keyed], &m.recent[pooled], &m.recent[keyed], &m.postures.stretch} {
		a.code(c)
	}
	c.number(&m.postures.presses, 0)
	for i := range m.postures.list {
		c.number(&m.postures.list[i].stretches, 0)
		c.vector(&m.postures.list[i].mean, -largest)
	}
}

func (a *average) code(c *codec) {
	c.vector(&a.count, 0)
	c.vector(&a.mean, -largest)
}

func (h *habit) code(c *codec) {
	h.context = context(c.word(uint32(h.context)))
	h.average.code(c)
	for i := range h.thumbs {
		c.number(&h.thumbs[i].count, 0)
		c.number(&h.thumbs[i].x, -largest)
		c.number(&h.thumbs[i].y, -largest)
	}
}

// MarshalBinary returns the population's saved form.
func (p *Population) MarshalBinary() ([]byte, error) {
	c := codec{data: []byte(populationMagic)}
	p.code(&c)
	for _, id := range slices.Sorted(maps.Keys(p.effects)) {
		c.word(uint32(id))
		c.vector(p.effects[id], -largest)
	}
	return c.seal(), nil
}

// LoadPopulation reads a saved population.
func LoadPopulation(data []byte) (*Population, error) {
	c, err := unseal(data, populationMagic, "population")
	if err != nil {
		return nil, err
	}
	p := &Population{effects: map[context]*vector{}}
	p.code(c)
	for c.more() {
		id, effect := context(c.word(0)), new(vector)
		c.vector(effect, -largest)
		p.effects[id] = effect
	}
	if c.failed {
		return nil, errDamaged
	}
	return p, nil
}

func (p *Population) code(c *codec) {
	c.vector(&p.mean, -largest)
	const portable, simulated = 1, 2
	var flags uint32
	if p.portable {
		flags |= portable
	}
	if p.simulated {
		flags |= simulated
	}
	flags = c.word(flags)
	if c.reading {
		p.portable, p.simulated = flags&portable != 0, flags&simulated != 0
	}
	c.number(&p.pressureSlope, -largest)
	for _, v := range []*vector{&p.noise[pooled], &p.noise[keyed], &p.habit[levelKey], &p.habit[levelPair]} {
		c.vector(v, leastVariance/2)
	}
	c.vector(&p.common[levelKey], 0)
	c.vector(&p.common[levelPair], 0)
	for _, covariance := range []*matrix{&p.sitting, &p.anyone} {
		for d := range features {
			c.number(&covariance[d][d], leastVariance/2)
			for j := range d {
				c.number(&covariance[d][j], -largest)
			}
		}
	}
	for kind := range p.calibration {
		for i := range p.calibration[kind] {
			c.number(&p.calibration[kind][i], -largest)
		}
	}
}

// Bounds on the numbers of a saved form.
const (
	largest       = 1e6
	leastVariance = 1e-6
)

// A codec writes values or reads them, so that a layout is described once.
type codec struct {
	data            []byte
	reading, failed bool
}

// word writes x and returns it, or returns the word read.
func (c *codec) word(x uint32) uint32 {
	if !c.reading {
		c.data = append(c.data, byte(x), byte(x>>8), byte(x>>16), byte(x>>24))
		return x
	}
	if len(c.data) < 4 {
		c.failed = true
		return 0
	}
	b := c.data
	c.data = b[4:]
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24
}

// number never writes one too large to read, which learning could reach from
// a model or a population that was near the bound.
func (c *codec) number(x *float64, least float64) {
	coded := float64(math.Float32frombits(c.word(math.Float32bits(float32(clamp(*x, largest))))))
	if c.reading {
		*x = coded
		c.failed = c.failed || !known(coded) || coded < least || coded > largest
	}
}

func (c *codec) vector(v *vector, least float64) {
	for d := range v {
		c.number(&v[d], least)
	}
}

func (c *codec) more() bool { return len(c.data) > 0 && !c.failed }

func (c *codec) seal() []byte {
	c.word(crc32.ChecksumIEEE(c.data))
	return c.data
}

func unseal(data []byte, magic, what string) (*codec, error) {
	const name = 3 // bytes, before the version
	if len(data) < 8 || string(data[:name]) != magic[:name] {
		return nil, errors.New("touch: this is not a saved " + what)
	}
	if data[name] != magic[name] {
		return nil, errors.New("touch: this " + what + " was saved by another version of Tactus")
	}
	end := len(data) - 4
	if sum := (codec{data: data[end:], reading: true}); sum.word(0) != crc32.ChecksumIEEE(data[:end]) {
		return nil, errDamaged
	}
	return &codec{data: data[len(magic):end], reading: true}, nil
}
