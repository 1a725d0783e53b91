package web_test

import (
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

const (
	land, slide, lift = browsertest.Land, browsertest.Slide, browsertest.Lift
	previewed         = `kb.shadowRoot.querySelector(".preview")`
)

func TestKeyboardTypesAndRecordsNothingUnstarted(t *testing.T) {
	t.Parallel()
	p := newPhone(t)
	p.Run(`Tactus.start({token: "ann"})`)

	// Three fingers overlap and lift out of order, and then two share a key.
	p.Touch(p.at(land, 0, "t", 0), p.at(land, 1, "h", 30), p.at(land, 2, "e", 60),
		p.at(lift, 2, "e", 80), p.at(lift, 0, "t", 90), p.at(lift, 1, "h", 100))
	p.Touch(p.at(land, 0, "s", 0), p.at(land, 1, "s", 30), p.at(lift, 0, "s", 60), p.at(lift, 1, "s", 90))
	p.wantText("text", "thess")

	p.tap("backspace space shift a b shift shift c d shift e")
	p.Touch(p.at(land, 0, "shift", 0), p.at(land, 1, "f", 50), p.at(lift, 1, "f", 90),
		p.at(land, 1, "g", 150), p.at(lift, 1, "g", 190), p.at(lift, 0, "shift", 250))
	p.tap("h numbers")
	p.findKeys()
	p.tap("4 ?")
	p.Touch(p.at(land, 0, "more symbols", 0), p.at(lift, 0, "more symbols", 50))
	p.findKeys()
	p.tap("€ letters")
	p.findKeys()
	p.wantText("text", "thes AbCDeFGh4?€")

	// A finger slides to another key, another off the board, and the system takes a third.
	p.Focus("#notes")
	p.Touch(p.at(land, 0, "q", 0))
	p.want(previewed + `.ariaLabel === "q"`)
	away := p.at(slide, 0, "w", 200)
	away.Y -= 80
	p.Touch(p.at(slide, 0, "r", 0), p.at(lift, 0, "r", 50), p.at(land, 0, "w", 100), away, p.at(lift, 0, "w", 250),
		p.at(land, 0, "x", 300), p.at(browsertest.Interrupt, 0, "x", 350))
	margin := p.at(land, 0, "a", 0)
	margin.X = p.key("q").X + 2
	p.Touch(margin, p.at(lift, 0, "a", 50))
	p.tap("enter z")
	p.wantText("notes", "ra\nz")
	p.want(`document.activeElement === notes && !kb.shadowRoot.querySelector(".down")`)

	p.Touch(p.at(land, 0, "backspace", 0))
	browsertest.Wait(t, "backspace to repeat", func() bool { return browsertest.Eval[bool](p.Tab, `notes.value === ""`) })
	p.Touch(p.at(lift, 0, "backspace", 0))

	p.Run(`text.focus(); submits = 0; form.onsubmit = () => (submits++, false)`)
	p.tap("enter")
	p.want(`submits === 1`)

	p.want(`await Tactus.flush() && !(await indexedDB.databases()).length`)
	if n := len(p.received("/v1/events")) + len(p.received("/tactus-keyboard.wasm")); n > 0 {
		t.Errorf("a keyboard that was not started made %d requests", n)
	}
}

func TestKeyboardTakesMiceAndScreenReaders(t *testing.T) {
	t.Parallel()
	p := newPhone(t)
	p.Run(`kb.start({account: "ann", onDevice: true})`)
	p.want(`[...kb.shadowRoot.querySelectorAll("button")].every((b) => b.ariaLabel.trim())`)
	p.Run(`activate = (label) => {
			const key = kb.shadowRoot.querySelector("[aria-label=" + label + "]");
			key.focus();
			key.click();
			return key;
		}`)
	p.want(`activate("Shift").ariaPressed === "true"`)
	p.Run(`activate("H"); activate("i"); activate("x"); activate("Backspace")`)
	p.Mouse(p.key("o").X+9, p.key("o").Y+9)
	p.wantText("text", "Hio")
	p.want(`document.activeElement === text && verdicts.length === 0`)
}

func TestSecretsGetNoPreview(t *testing.T) {
	t.Parallel()
	p := newPhone(t)
	p.Focus("#word")
	p.Touch(p.at(land, 0, "q", 0))
	p.want("!" + previewed)
	p.Touch(p.at(lift, 0, "q", 0))
	p.wantText("word", "q")

	p.Run(`kb.setAttribute("layout", "pin"); kb.setAttribute("for", "text")`)
	p.findKeys()
	p.tap("1 0 backspace")
	p.Touch(p.at(land, 0, "7", 0))
	p.want("!" + previewed)
	p.Touch(p.at(lift, 0, "7", 0))
	p.wantText("text", "17")
}

func TestAFieldScrollsWithItsCaret(t *testing.T) {
	t.Parallel()
	p := newPhone(t)
	p.Run(`text.size = 2`)
	p.tap("m m m m m m m m")
	p.want(`text.scrollLeft > 0 && text.scrollLeft + text.clientWidth >= text.scrollWidth - 1`)

	// In the middle of a text, the caret's line stays where it is on the screen.
	p.Run(`notes.value = "\n".repeat(20); notes.focus(); notes.setSelectionRange(0, 0); notes.scrollTop = 0; height = notes.scrollHeight`)
	p.tap("enter enter enter")
	p.want(`notes.scrollTop > 0 && Math.abs(notes.scrollTop - (notes.scrollHeight - height)) < 2`)
}
