package varint

import (
	"encoding/binary"
	"math"
	"math/bits"
	"time"
)

// A Coder writes the values that it is shown, or if it has a reader, overwrites them. So
// one function, which lists the fields of a type, is both halves of its binary form.
type Coder struct {
	Out   []byte
	In    *Reader
	Words Words
}

// Words are texts that are coded as their positions in a list. Any other is spelt out.
type Words struct {
	list      []string
	positions map[string]uint64
}

// NewWords returns those of a list.
func NewWords(list ...string) Words {
	w := Words{list, map[string]uint64{}}
	for i, word := range list {
		w.positions[word] = uint64(i)
	}
	return w
}

// unsigned returns the number that was read, or else the one that it wrote.
func (c *Coder) unsigned(n uint64) uint64 {
	if c.In != nil {
		return c.In.UpTo(math.MaxUint64)
	}
	c.Out = binary.AppendUvarint(c.Out, n)
	return n
}

// Signed returns the number that was read, or else the one that it wrote.
func (c *Coder) Signed(n int64) int64 {
	zigzag := c.unsigned(uint64(n<<1 ^ n>>63))
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// Integers codes whole numbers, of which negative ones take the most room.
func Integers[T ~int | ~int64 | ~uint32 | ~uint64](c *Coder, values ...*T) {
	for _, v := range values {
		if got := c.unsigned(uint64(*v)); c.In != nil {
			*v = T(got)
		}
	}
}

// Floats codes numbers exactly. Reversing their bytes keeps round ones short.
func (c *Coder) Floats(values ...*float64) {
	for _, v := range values {
		if got := c.unsigned(bits.ReverseBytes64(math.Float64bits(*v))); c.In != nil {
			*v = math.Float64frombits(bits.ReverseBytes64(got))
		}
	}
}

// Flags codes up to 64, as the bits of one number.
func (c *Coder) Flags(flags ...*bool) {
	var set uint64
	for i, flag := range flags {
		if *flag {
			set |= 1 << i
		}
	}
	if set = c.unsigned(set); c.In != nil {
		for i, flag := range flags {
			*flag = set&(1<<i) != 0
		}
	}
}

// Times codes, to the millisecond, some that are zero or near another. It reads them in UTC.
func (c *Coder) Times(near time.Time, times ...*time.Time) {
	for _, t := range times {
		var code int64
		if !t.IsZero() {
			code = (t.UnixMilli()-near.UnixMilli())<<1 | 1
		}
		if code = c.Signed(code); c.In != nil && code != 0 {
			*t = time.UnixMilli(near.UnixMilli() + code>>1).UTC()
		}
	}
}

// Text codes strings or bytes. Each begins with an even number for a word, or an odd one for a length.
func Text[T ~string | ~[]byte](c *Coder, texts ...*T) {
	for _, t := range texts {
		code, known := c.Words.positions[string(*t)]
		if code <<= 1; !known {
			code = uint64(len(*t))<<1 | 1
		}
		switch code = c.unsigned(code); {
		case c.In == nil && !known:
			c.Out = append(c.Out, *t...)
		case c.In == nil:
		case code&1 == 0 && code>>1 < uint64(len(c.Words.list)):
			*t = T(c.Words.list[code>>1])
		case code&1 == 1 && code>>1 <= uint64(len(c.In.Rest)):
			*t = T(string(c.In.Take(int(code >> 1))))
		default:
			c.In.Fail()
		}
	}
}

// Array codes bytes whose number is fixed.
func (c *Coder) Array(value []byte) {
	if c.In != nil {
		copy(value, c.In.Take(len(value)))
	} else {
		c.Out = append(c.Out, value...)
	}
}

// List codes the length of a list, and then calls code with each item.
func List[S ~[]T, T any](c *Coder, items *S, code func(*T)) {
	if c.In == nil {
		c.unsigned(uint64(len(*items)))
		for i := range *items {
			code(&(*items)[i])
		}
		return
	}
	for n := c.In.Count(); n > 0 && !c.In.Failed; n-- {
		*items = append(*items, *new(T))
		code(&(*items)[len(*items)-1])
	}
}

// Pointers is [List] for items that are pointed to.
func Pointers[T any](c *Coder, items *[]*T, code func(*T)) {
	List(c, items, func(item **T) {
		if c.In != nil {
			*item = new(T)
		}
		code(*item)
	})
}
