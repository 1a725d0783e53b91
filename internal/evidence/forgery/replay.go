package forgery

import (
	"crypto/hmac"
	"crypto/sha512"
	"encoding/binary"
	"math"

	"github.com/tactus-auth/tactus/internal/lib/kernel"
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
	markWords  = markBits / 8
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
	var r stretch
	for end := len(keys) - added + 1; end <= len(keys); end++ {
		own.unmarked = min(own.unmarked+1, markLength)
		start := end - markLength
		if start < 0 {
			continue
		}
		if end > r.to {
			r.load(keys, start)
		}
		if start -= r.from; r.monotonous(start) {
			continue
		}
		k := key.mark(&r, start)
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

// A stretch is some keystrokes, prepared for the marks that lie within it.
type stretch struct {
	from, to int

	// spans says, by lag and then by first press, where each span lands within its pair of
	// bins, in 256ths. changes counts the changes of pace up to each keystroke.
	spans   [maxLag * stretchLength]uint8
	changes [stretchLength]uint8
}

const stretchLength = 256

func (s *stretch) load(keys []timeline.Keystroke, from int) {
	s.from, s.to = from, min(from+stretchLength, len(keys))
	keys = keys[s.from:s.to]
	var room [stretchLength]float32
	for lag := range maxLag {
		logs := room[:len(keys)-lag-1]
		for i := range logs {
			logs[i] = float32(1 + (keys[i+lag+1].Press-keys[i].Press)*(binShare/binBase))
		}
		kernel.Log(logs)
		for i, log := range logs {
			s.spans[lag*stretchLength+i] = uint8(int64(log * (128 / binShare)))
		}
	}

	const leastChange = 25
	for i := 2; i < len(keys); i++ {
		gap, previous := keys[i].Press-keys[i-1].Press, keys[i-1].Press-keys[i-2].Press
		if s.changes[i] = s.changes[i-1]; gap > repeatGap && previous > repeatGap && math.Abs(gap-previous) >= leastChange {
			s.changes[i]++
		}
	}
}

// monotonous reports whether a mark's keystrokes have too little rhythm to be told from
// other typing, as when one key is tapped over and over or events come in a backlog.
func (s *stretch) monotonous(start int) bool {
	const leastChanges = 10
	return s.changes[start+markLength-1]-s.changes[start+1] < leastChanges
}

// mark takes its spans lag by lag, eight at a time.
func (key *Key) mark(s *stretch, start int) mark {
	var landed [markWords]uint64
	for i := range landed {
		w := &spanWords[i]
		first, second := binary.LittleEndian.Uint64(s.spans[start+w.first:]), binary.LittleEndian.Uint64(s.spans[start+w.second:])
		landed[i] = first&w.fromFirst | second&^w.fromFirst
	}
	return key.parities(&landed)
}

// spanWords says where each eight of a mark's spans are in a stretch. They are of two lags at most.
var spanWords = func() (words [markWords]struct {
	first, second int
	fromFirst     uint64
}) {
	for bit, lag, press := 0, 0, 0; bit < markBits; bit, press = bit+1, press+1 {
		if press == markLength-lag-1 {
			lag, press = lag+1, 0
		}
		w := &words[bit/8]
		if w.second = lag*stretchLength + press - bit%8; bit%8 == 0 || w.second == w.first {
			w.first, w.fromFirst = w.second, w.fromFirst<<8|0xff
		}
	}
	return words
}()

// parities makes a mark of where some values land within their pairs of bins, a byte for each.
func (key *Key) parities(landed *[markWords]uint64) mark {
	// Eight bytes at a time: add the offsets, and keep the top bit of each sum.
	const tops = 0x8080808080808080
	var halves [2]uint64
	for i, a := range landed {
		b := binary.LittleEndian.Uint64(key.offsets[8*i:])
		parities := ((a&^tops + b&^tops) ^ a ^ b) & tops
		halves[i/8] |= parities >> (i % 8)
	}
	return mark{halves[0], halves[1]}
}
