package demo

import (
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

func TestTheKeyboardInABrowser(t *testing.T) {
	s := newSite(t)
	tab := browsertest.Open(t, s.url+Path+"keyboard")
	tab.Phone()
	tab.Click("#begin")
	await(t, tab, `begin.hidden`)
	key := browsertest.Eval[struct{ X, Y float64 }](tab,
		`(({x, y}) => ({X: x + 9, Y: y + 9}))(keyboard.shadowRoot.querySelector("[aria-label=g]").getBoundingClientRect())`)
	tab.Touch(browsertest.Touch{Phase: browsertest.Land, X: key.X, Y: key.Y, Radius: 8},
		browsertest.Touch{Phase: browsertest.Lift, X: key.X, Y: key.Y, At: 80})
	await(t, tab, `typing.value === "g" && badges.innerText.trim() === "Learning"`)

	tab.Click("#erase")
	await(t, tab, `!begin.hidden && typing.value === "" && problem.textContent === ""`)
	if s.posts.Load() != 0 {
		t.Error("something left the page")
	}
}
