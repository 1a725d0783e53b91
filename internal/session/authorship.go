package session

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/decide/authorship"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/internal/lib/varint"
)

// typingWindow returns what authorship needs of a track's latest short window, which is
// nothing unless it is of keystrokes.
func (v *Visitor) typingWindow(t *track) (w authorship.Window) {
	if t.spec().Unit != evidence.Keystrokes {
		return w
	}
	w = authorship.NewWindow(v.session.Keystrokes(), keystrokes.Of(t.between(t.Count-t.Short.Count, t.Count)), t.Short)
	if v.Learning.SelfEnrolled { // A match would say only that the session is like its own start.
		w.Barred = decide.ThinProfile
	}
	for _, forged := range []decide.Reason{decide.Replay, decide.Automation} {
		if slices.Contains(v.Trust.Flags, forged) {
			w.Barred = forged
		}
	}
	return w
}

func appendTyping(b []byte, w authorship.Window) []byte {
	if b = varint.AppendNumbers(b, w.To-w.From); w.To == w.From {
		return b
	}
	compared := 0
	if w.Compared {
		compared = 1
	}
	b = varint.AppendBytes(varint.AppendNumbers(b, compared), string(w.Barred))
	for _, x := range []float64{w.Score, w.Person, w.Slow} {
		b = binary.AppendUvarint(b, uint64(math.Float32bits(float32(x))))
	}
	return b
}

// readTyping reads what appendTyping wrote of a window that ends at a position.
func readTyping(in *varint.Reader, end int) (w authorship.Window) {
	count := in.Number()
	if count == 0 {
		return w
	}
	w = authorship.Window{From: end - count, To: end, Compared: in.Number() == 1, Barred: decide.Reason(in.Bytes())}
	for _, x := range []*float64{&w.Score, &w.Person, &w.Slow} {
		*x = float64(math.Float32frombits(uint32(in.UpTo(math.MaxUint32))))
	}
	return w
}
