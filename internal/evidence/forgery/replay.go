package forgery

import (
	"crypto/hmac"
	"crypto/sha512"
	"encoding/binary"
	"math"

	"github.com/tactus-auth/tactus/timeline"
)

// A mark is a locality-sensitive hash. Each bit stands for the span between two
// presses up to maxLag keys apart: spans are sorted into bins, which start at a
// secret offset for each bit, and the bit says whether the bin's number is odd.
// Jitter seldom moves a span to the next bin, while a person who types the same
// words again misses by a bin or more, which makes the bit random. Holds play no
// part, so changing or removing them hides nothing.
const (
	markLength = 25
	markBits   = 128
	maxLag     = 6

	// A bin is binShare of the span plus binBase milliseconds wide.
	// Growing with the span lets it absorb a slight change of tempo.
	binShare = 0.03
	binBase  = 28.0

	replayDistance = 22 // the most bits in which a replay's mark may differ
)

// A Key makes the sketches of one account. Without it, each bit of a sketch is
// equally likely to be 0 or 1 whatever was typed. It is safe for concurrent use.
type Key struct {
	offsets [markBits]uint8 // in 256ths of a pair of bins
}

// NewKey derives an account's key from a secret of the deployment. Sketches
// made under different keys have nothing in common.
func NewKey(secret []byte, account string) *Key {
	var key Key
	mac := hmac.New(sha512.New, secret)
	for part := range markBits / sha512.Size {
		mac.Reset()
		mac.Write(append([]byte{byte(part)}, "tactus replay sketch:"+account...))
		copy(key.offsets[part*sha512.Size:], mac.Sum(nil))
	}
	return &key
}

// Observe adds the last added keystrokes of typing to own, and reports whether
// they repeat anything in own or in others. Each keystroke must be added only
// once; a stretch is compared before it is remembered, so it never matches
// itself, even if own was merged into one of the others on the way.
//
// A replay is known once it covers 25 keystrokes that were remembered together,
// which takes 25 to 49. Only own is changed. For a whole sample, pass an empty one.
func (key *Key) Observe(typing timeline.Timeline, added int, own *Sketch, others ...*Sketch) (replayed bool) {
	added = min(added, typing.Len())
	keys := flatten(typing.Tail(added + markLength - 1))
	spans := binnedSpans(keys)
	for end := len(keys) - added + 1; end <= len(keys); end++ {
		own.unmarked = min(own.unmarked+1, markLength)
		start := end - markLength
		if start < 0 || monotonous(keys[start:end]) {
			continue
		}
		k := key.mark(&spans, start)
		replayed = replayed || own.knows(k, replayDistance)
		for _, other := range others {
			replayed = replayed || other.knows(k, replayDistance)
		}
		if own.unmarked == markLength {
			own.add(k)
			own.unmarked = 0
		}
	}
	return replayed
}

// binnedSpans returns, by lag and then by first press, where each span lands
// within its pair of bins, in 256ths.
func binnedSpans(keys []timeline.Keystroke) (spans [maxLag][]uint8) {
	all := make([]uint8, maxLag*len(keys))
	for lag := range spans {
		spans[lag] = all[lag*len(keys):]
		for i := range len(keys) - lag - 1 {
			span := keys[i+lag+1].Press - keys[i].Press
			bins := math.Log(1+span*(binShare/binBase)) * (1 / binShare)
			spans[lag][i] = uint8(int64(128 * bins))
		}
	}
	return spans
}

func (key *Key) mark(spans *[maxLag][]uint8, start int) mark {
	var landed [markBits]uint8
	for lag, filled := 0, 0; lag < maxLag; lag++ {
		filled += copy(landed[filled:], spans[lag][start:start+markLength-lag-1])
	}
	return key.parities(&landed)
}

// parities makes a mark of where some values land within their pairs of bins.
func (key *Key) parities(landed *[markBits]uint8) mark {
	// Eight bytes at a time: add the offsets, and keep the top bit of each sum.
	const tops = 0x8080808080808080
	var halves [2]uint64
	for i := range markBits / 8 {
		a, b := binary.LittleEndian.Uint64(landed[8*i:]), binary.LittleEndian.Uint64(key.offsets[8*i:])
		parities := ((a&^tops + b&^tops) ^ a ^ b) & tops
		halves[i/8] |= parities >> (i % 8)
	}
	return mark{halves[0], halves[1]}
}

// monotonous reports whether keys have too little rhythm to be told from other
// typing, as when one key is tapped over and over or events come in a backlog.
func monotonous(keys []timeline.Keystroke) bool {
	const leastChange, leastChanges = 25, 10
	changes := 0
	for i := 2; i < len(keys); i++ {
		gap, previous := keys[i].Press-keys[i-1].Press, keys[i-1].Press-keys[i-2].Press
		if gap > repeatGap && previous > repeatGap && math.Abs(gap-previous) >= leastChange {
			if changes++; changes == leastChanges {
				return false
			}
		}
	}
	return true
}
