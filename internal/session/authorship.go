package session

import (
	"slices"

	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/decide/authorship"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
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
