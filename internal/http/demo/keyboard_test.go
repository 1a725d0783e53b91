package demo

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/touch"
)

// taps presses letters all over the keyboard. The friend's finger is far slower and
// broader than the owner's.
func (s *screen) taps(subject, count int) {
	keys := browsertest.Eval[[][2]float64](s.Tab, `[..."qwertyuiopasdfghjklzxcvbnm"].map((letter) => {
		const {x, y, width, height} = keyboard.shadowRoot.querySelector("[aria-label=" + letter + "]").getBoundingClientRect();
		return [x + width / 2, y + height / 2];
	})`)
	var touches []browsertest.Touch
	rng, scale, now := rand.New(rand.NewPCG(1, uint64(count))), float64(1+2*subject), 0.0
	vary := func(usual float64) float64 { return scale * usual * (0.8 + 0.4*rng.Float64()) }
	for i := range count {
		key := keys[i%len(keys)]
		tap := browsertest.Touch{Phase: browsertest.Land, At: now + vary(150), X: key[0] + vary(3), Y: key[1] + vary(4), Radius: vary(8), Pressure: vary(0.25)}
		touches = append(touches, tap)
		tap.Phase, tap.At = browsertest.Lift, tap.At+vary(80)
		touches, now = append(touches, tap), tap.At
	}
	s.Run(`document.body.style.opacity = 0`) // Painting would take most of the time.
	s.Touch(touches...)
	s.Run(`document.body.style.opacity = ""`)
}

func TestTheKeyboardInABrowser(t *testing.T) {
	site := newSite(t)
	s := openScreen(t, "about:blank", `
		const put = IDBObjectStore.prototype.put;
		IDBObjectStore.prototype.put = function (...args) {
			const text = typing.value;
			this.transaction.addEventListener("complete", () => (window.savedAt = text.length));
			return put.apply(this, args);
		}`, smallPhone, phone, landscape, laptop)
	s.Phone()
	s.Go(site.url + Path + "keyboard")
	s.shows("It knows your touch")
	s.taps(owner, 1)
	s.await(`problem.textContent.includes("until you press Start")`)
	s.press("start")
	s.shows("Type as usual")
	s.Mouse(20, 380)
	s.await(`problem.textContent.includes("Only fingers")`)

	// A reload keeps every press, and carries on by itself.
	s.taps(owner, 93)
	s.want(`typing.scrollTop > 0 && typing.scrollTop + typing.clientHeight >= typing.scrollHeight - 1`)
	s.await(`window.savedAt === typing.value.length`)
	s.Reload()
	s.await(`count.textContent === "93 of 200 presses" && places.children.length === 93`)
	s.taps(owner, touch.MinProfile-93)
	s.shows("Type a few words")
	s.press("hand-over")
	s.await(`advice.textContent.includes("stopped learning")`)
	s.Reload()
	s.await(fmt.Sprintf(`count.textContent === "%d presses"`, touch.MinProfile))

	// Typing on after the alarm hits only keys.
	s.taps(friend, 45)
	s.shows("Someone else")
	s.want(`keyboard.flagged && typing.value.length === 45 && verdict.innerText.trim() === "Mismatch"`)
	s.press("vouch")
	s.await(`!keyboard.flagged && document.body.dataset.phase === "owner"`)

	s.Click("#erase")
	s.Click("[value=erase]")
	s.shows("It knows your touch")
	s.want(`localStorage.length + sessionStorage.length === 0 && typing.value === "" && problem.textContent === ""`)
	if site.posts.Load() != 0 {
		t.Error("something left the page")
	}
}

func TestOnADesktopTheKeyboardOffersItsSimulation(t *testing.T) {
	s := openScreen(t, newSite(t).url+Path+"keyboard", "", laptop, phone, smallPhone, landscape)
	s.shows("It knows your touch")
	s.await(`advice.textContent.includes("needs fingers") && places.children.length > 100`)
	s.want(`!document.querySelector("[data-call=start]")`)
	s.press("simulate")
	s.shows("It learns an owner")
	s.press("next")
	s.shows("It knows the owner")
	s.press("next")
	s.shows("It caught a stranger")
	s.await(`controls.firstElementChild.href?.endsWith("docs/keyboard.md")`)
}

func TestOverPlainHTTPTheKeyboardSaysWhatItNeeds(t *testing.T) {
	s := openScreen(t, newSite(t).url+Path+"keyboard", `
		Object.defineProperty(navigator, "maxTouchPoints", {value: 5});
		Object.defineProperty(window, "isSecureContext", {value: false})`, smallPhone)
	s.shows("It knows your touch")
	s.want(`advice.textContent.includes("HTTPS") && controls.innerText === "Watch a simulation" && problem.textContent === ""`)
}
