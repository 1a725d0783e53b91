package web_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

func TestFields(t *testing.T) {
	t.Parallel()
	const (
		shadow = `f = host.attachShadow({mode: "open"}).appendChild(document.createElement("input"));`
		mask   = `f.style.webkitTextSecurity = "disc";`
	)
	s := newSite(t)
	tab := browsertest.Open(t, s.bare(""))
	for _, test := range []struct {
		name, html string
		// prepare runs before consent, and toggle on a click after that.
		prepare, toggle string
		timed           bool
	}{
		{name: "text", html: `<input id=f name=footprint>`, timed: true},
		{name: "email", html: `<input id=f type=email autocomplete=username>`, timed: true},
		{name: "textarea", html: `<textarea id=f></textarea>`, timed: true},
		{name: "editable", html: `<div id=f contenteditable></div>`, timed: true},
		{name: "open shadow root", html: `<div id=host></div>`, prepare: shadow, timed: true},
		{name: "design mode", html: `<p>text`, prepare: `document.designMode = "on"; f = document.body`, timed: true},
		{name: "edit context", html: `<div id=f tabindex=0>text</div>`, prepare: `f.editContext = new EditContext()`, timed: true},
		{name: "stopped propagation", html: `<input id=f>`, timed: true,
			prepare: `document.addEventListener("keydown", (e) => e.stopPropagation(), true)`},

		{name: "no field", html: `<div id=f tabindex=0>menu</div>`},
		{name: "checkbox", html: `<input id=f type=checkbox>`},
		{name: "read-only", html: `<input id=f readonly>`},
		{name: "ignored", html: `<input id=f data-tactus-ignore>`},
		{name: "ignored ancestor", html: `<p data-tactus-ignore><span id=host></span></p>`, prepare: shadow},
		{name: "closed shadow root", html: `<div id=host></div>`,
			prepare: `f = host.attachShadow({mode: "closed"}).appendChild(document.createElement("input"))`},
		{name: "closed shadow root in an editor", html: `<div contenteditable><p id=host></div>`,
			prepare: `f = host.attachShadow({mode: "closed"}).appendChild(document.createElement("input"))`},

		{name: "password", html: `<input id=f type=PASSWORD>`},
		{name: "new password", html: `<input id=f autocomplete=new-password>`},
		{name: "card", html: `<input id=f autocomplete="billing cc-number">`},
		{name: "one-time code", html: `<input id=f autocomplete=one-time-code>`},
		{name: "masked", html: `<input id=f>`, prepare: mask},
		{name: "hidden by the first key", html: `<input id=f>`, prepare: `f.oninput = () => f.type = "password"`},
		{name: "shown", html: `<input id=f type=password>`, toggle: `f.type = "text"`},
		{name: "unmasked", html: `<input id=f>`, prepare: mask, toggle: `f.style.webkitTextSecurity = "none"`},
		{name: "shown in a shadow root", html: `<div id=host></div>`, prepare: shadow + `f.type = "password"`,
			toggle: `f.type = "text"`},
		{name: "shown by a script before consent", html: `<div id=host></div>`,
			prepare: `f = host.appendChild(document.createElement("input")); f.type = "password"; f.type = "text"`},
		{name: "shown by replacement", html: `<input id=f type=password>`,
			toggle: `const plain = document.createElement("input"); plain.id = "f"; f.replaceWith(plain)`},
	} {
		tab.Go(s.page(`data-token="ann" data-start="false"`, `<button>show</button>`+test.html))
		tab.Run(test.prepare)
		if test.toggle != "" {
			tab.Run(`document.querySelector("button").onclick = () => {` + test.toggle + `}`)
			tab.Click("button")
		}
		tab.Run(`Tactus.start(); f.focus(); var typed = 0; addEventListener("keyup", () => typed++, true)`)
		tab.Play(typing(2))
		got, want := len(keysOf(s.collect(tab))), 0
		if test.timed {
			want = 2
		}
		if typed := browsertest.Eval[int](tab, "typed"); got != want || typed != 2 {
			t.Errorf("%s: %d of %d keystrokes were timed, want %d", test.name, got, typed, want)
		}
	}
}

// timedFields types a key in each of a page's fields, and returns those in which it was timed.
func (s *site) timedFields(tab *browsertest.Tab) (timed []string) {
	for i := range browsertest.Eval[int](tab, `(fields = document.querySelectorAll("input,textarea")).length`) {
		html := browsertest.Eval[string](tab, fmt.Sprintf("fields[%[1]d].focus(), fields[%[1]d].outerHTML", i))
		if tab.Play(typing(1)); len(s.collect(tab)) > 0 {
			timed = append(timed, html)
		}
	}
	return timed
}

func TestAFieldThatMightBeSecretIsNotTimed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	secret := `<input aria-label="OTP digit 1"><input placeholder="Card number"><label>Security code <input></label>
		<p id=hint>Your PIN</p><input aria-labelledby=hint><textarea name=recovery_codes></textarea>
		<input maxlength=1><input size=1><input id=narrow><input type=tel maxlength=6>
		<input inputmode=numeric><input pattern="[0-9]*"><input pattern="\d{6}">`
	for name := range strings.FieldsSeq(`otpCode userPin pincode pinCode cc_number ccnum mfa_code 2fa securityCode verificationCode
		OTPInput otp1 smsotp totp code card_cvc cardNo user[pass] passphrase auth-token ssn`) {
		secret += "<input name=" + name + ">"
	}
	tab := browsertest.Open(t, s.page(started, secret))
	tab.Run(`narrow.style.width = "3em"`)
	if got := s.timedFields(tab); got != nil {
		t.Errorf("timed %q", got)
	}

	ordinary := `<input type=tel name=phone><input type=number name=amount><input maxlength=80 pattern="[0-9a-z]+">
		<textarea name=code></textarea><label>Tell us a secret <textarea name=passage></textarea></label>`
	for name := range strings.FieldsSeq(`footprint shipping opinion account passenger family username subject`) {
		ordinary += "<input name=" + name + ">"
	}
	tab.Go(s.page(started, ordinary))
	if got := s.timedFields(tab); len(got) != 13 {
		t.Errorf("timed only %q", got)
	}
}

func TestAReusedSecretFieldDoesNotMakeItsNewNameSecret(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := browsertest.Open(t, s.page(started, `<input id=word type=password>`))
	tab.Run(`Object.assign(word, {id: "amount", type: "text"})`)
	if got := s.timedFields(tab); got != nil {
		t.Errorf("timed %q, which a show-password toggle could have made", got)
	}
	tab.Run(`amount.replaceWith(amount.cloneNode())`)
	if got := s.timedFields(tab); len(got) != 1 {
		t.Error("a new field of that name was not timed")
	}
}

func TestAFieldThatIsReusedForACodeIsNoLongerTimed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	tab.Play(typing(5))
	tab.Run(`Object.assign(text, {name: "otp", value: ""})`)
	tab.Play(typing(6))
	if got := keysOf(s.collect(tab)); len(got) != 5 {
		t.Errorf("got %d keystrokes, want the first 5", len(got))
	}
}

func TestRecordingOutlivesDocumentOpen(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	tab.Run(`document.open();
		document.write(trustedTypes.createPolicy("test", {createHTML: (html) => html}).createHTML("<input><input id=word type=password>"));
		document.close()`)
	tab.Run(`word.type = "text"`)
	if got := s.timedFields(tab); !slices.Equal(got, []string{"<input>"}) {
		t.Errorf("timed %q", got)
	}
}

func TestAReleaseInASecretFieldIsNotTimed(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := browsertest.Open(t, s.page(started, field+`<input id=secret type=password>`))
	tab.Focus("#text")
	tab.Send(a.Down(0), a.Up(70), b.Down(200))
	tab.Focus("#secret")
	tab.Send(b.Up(0), c.Down(100), c.Up(150))
	if got := streamsOf(s.collect(tab)); !sameStreams(got, []stream{{{0, 70}}}) {
		t.Errorf("got %v", got)
	}
}
