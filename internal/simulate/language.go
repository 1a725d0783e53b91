package simulate

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
)

// A key is an index into layout. Keys shape the timing and are then forgotten.
type key uint8

// layout lists three rows of ten keys, and then two keys outside them.
const layout = "qwertyuiop" + "asdfghjkl;" + "zxcvbnm,./" + " \b"

const (
	comma     key = 27
	fullStop  key = 28
	space     key = 30
	backspace key = 31
	keyCount      = len(layout)
)

// finger numbers the fingers from the left little one, 0, to the right, 7.
func (k key) finger() int {
	if k == backspace {
		return 7
	}
	return [...]int{0, 1, 2, 3, 3, 4, 4, 5, 6, 7}[k%10]
}

// A move is a kind of step from one key to the next.
type move uint8

const (
	otherHand move = iota
	sameHand
	sameFinger
	sameKey
	endWord
	startWord
	punctuate
	startErasing
	keepErasing
	stopErasing
	moveCount
)

func moveBetween(from, to key) move {
	switch {
	case from == backspace && to == backspace:
		return keepErasing
	case to == backspace:
		return startErasing
	case from == backspace:
		return stopErasing
	case from == to:
		return sameKey
	case to == comma || to == fullStop:
		return punctuate
	case to == space:
		return endWord
	case from == space:
		return startWord
	case from.finger() == to.finger():
		return sameFinger
	case from.finger()/4 == to.finger()/4:
		return sameHand
	default:
		return otherHand
	}
}

// A word is a run of keys, with how much its rarity slows a typist, as a log.
type word struct {
	keys   []key
	effort float64
}

// language returns running text in an invented language that everyone shares.
// Its words repeat by Zipf's law, the common ones are short, and its letters
// are about as frequent as in English, so a few digraphs dominate as they do
// in real typing.
var language = sync.OnceValue(func() []*word {
	const vocabularySize, textLength = 3000, 1 << 14
	rng := rand.New(rand.NewPCG(1, 1))
	vocabulary := make([]word, vocabularySize)
	for rank := range vocabulary {
		rarity := math.Log(float64(rank + 1))
		length := max(1, int(2+0.65*rarity*(0.5+rng.Float64())))
		vocabulary[rank] = word{spell(rng, length), 0.025 * (rarity - 5)}
	}
	zipf := rand.NewZipf(rng, 1.05, 2, vocabularySize-1)
	text := make([]*word, textLength)
	for i := range text {
		text[i] = &vocabulary[zipf.Uint64()]
	}
	return text
})

func spell(rng *rand.Rand, length int) []key {
	const (
		vowels     = "eeeeeeaaaaooooiiiu"
		consonants = "tttttttttnnnnnnnsssssshhhhhhrrrrrrddddllllcccmmwwffggyyppbvk"
	)
	keys := make([]key, length)
	vowel := rng.Float64() < 0.3
	for i := range keys {
		letters, change := consonants, 0.6
		if vowel {
			letters, change = vowels, 0.85
		}
		keys[i] = key(strings.IndexByte(layout, letters[rng.IntN(len(letters))]))
		vowel = vowel != (rng.Float64() < change)
	}
	return keys
}

// compose appends to dst the keys that type w and what follows it, with typos
// at the given rate a letter, each noticed a little late and erased.
func compose(dst []key, rng *rand.Rand, w *word, typoRate float64) []key {
	for i, k := range w.keys {
		if rng.Float64() < typoRate {
			late := w.keys[i+1:][:min(int(2*rng.ExpFloat64()), len(w.keys)-i-1)]
			dst = append(append(dst, key(rng.IntN(int(comma)))), late...)
			dst = append(dst, slices.Repeat([]key{backspace}, 1+len(late))...)
		}
		dst = append(dst, k)
	}
	switch chance := rng.Float64(); {
	case chance < 0.055:
		dst = append(dst, fullStop)
	case chance < 0.1:
		dst = append(dst, comma)
	case chance < 0.1+2*typoRate: // the whole word is erased
		return append(dst, slices.Repeat([]key{backspace}, len(w.keys))...)
	}
	return append(dst, space)
}
