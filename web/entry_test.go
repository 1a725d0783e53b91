package web_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

type entry struct {
	Field string `json:"field"`
	Keys  stream `json:"keys"`
}

const (
	address = "ann@example.org"
	signIn  = `<form><input id=email type=email data-tactus-field=email>
		<input id=password type=password data-tactus-field=password><button>Go</button></form>`
)

var tabKey = key{Code: "Tab", Name: "Tab", KeyCode: 9}

// typeInto types a text, and returns the times that it took.
func typeInto(tab *browsertest.Tab, selector, text string) (played stream) {
	keys := typing(len(text)).Segments[0]
	tab.Type(selector, text, keys)
	for _, k := range keys {
		played = append(played, [2]float64{k.Press, k.Release})
	}
	return played
}

func entriesOf(batches []batch) (entries []entry) {
	for _, b := range batches {
		entries = append(entries, b.Entries...)
	}
	return entries
}

func isOnly(got []entry, want stream) bool {
	return len(got) == 1 && got[0].Field == "email" && got[0].Keys[0][0] == 0 && worstError(got[0].Keys, want) <= 1
}

func TestAnEntryIsSentOnceAndNotAsFreeTyping(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	for name, complete := range map[string]func(){
		"blur":   func() { tab.Run("email.blur()") },
		"Enter":  func() { tab.Run("onkeydown = () => false"); tab.Send(enter.Down(0), enter.Up(70)) },
		"submit": func() { tab.Run("onsubmit = () => false; email.form.requestSubmit()") },
		"proof":  func() { awaitProof(t, tab) },
	} {
		tab.Go(s.page(started, signIn))
		played := typeInto(tab, "#email", address)
		if got := s.collect(tab); len(got) != 0 {
			t.Errorf("%s: got %+v before the entry was complete", name, got)
		}
		complete()
		got := s.collect(tab)
		typeInto(tab, "#password", "correct horse")
		awaitProof(t, tab)
		if all := slices.Concat(got, s.collect(tab)); !isOnly(entriesOf(got), played) || len(entriesOf(all)) != 1 || keysOf(all) != nil {
			t.Errorf("%s: got %+v", name, all)
		}
	}
}

func TestOnlyTypingStraightThroughIsAnEntry(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	press := func(k key) func() { return func() { tab.Send(k.Down(0), k.Up(50)) } }
	run := func(script string) func() { return func() { tab.Run(script) } }
	insert := func(text string) func() {
		return func() { tab.Do(browsertest.Call(input.InsertText, input.InsertTextParams{Text: text})) }
	}
	shift := key{Code: "ShiftLeft", Name: "Shift", KeyCode: 16}
	const marked = `<input id=f data-tactus-field=email `
	for _, test := range []struct {
		name, html string
		// midway runs after the first three of six letters.
		midway func()
		keys   int
	}{
		{"straight through", marked + `>`, press(shift), 6},
		{"an input that hides its caret", marked + `type=email>`, press(shift), 6},
		{"a textarea", `<textarea id=f data-tactus-field=email></textarea>`, press(shift), 6},
		{"emptied and typed again", marked + `>`, func() { tab.Run(`f.value = ""`); typeInto(tab, "#f", "abcd") }, 7},
		{"the longest", marked + `>`, func() { typeInto(tab, "#f", strings.Repeat("a", 94)) }, 100},

		{"too long", marked + `>`, func() { typeInto(tab, "#f", strings.Repeat("a", 95)) }, 0},
		{"too short", marked + `maxlength=5>`, press(shift), 0},
		{"too long a name", `<input id=f data-tactus-field=` + strings.Repeat("é", 33) + `>`, press(shift), 0},
		{"filled beforehand", marked + `value=a>`, press(shift), 0},
		{"a deletion", marked + `>`, func() { press(c)(); press(key{Code: "Backspace", Name: "Backspace", KeyCode: 8})() }, 0},
		{"an arrow", marked + `type=email>`, press(key{Code: "ArrowLeft", Name: "ArrowLeft", KeyCode: 37}), 0},
		{"a click", marked + `type=email>`, func() { tab.Click("#f") }, 0},
		{"a caret moved without keys", marked + `>`, run(`f.setSelectionRange(1, 1)`), 0},
		{"a suggestion", marked + `>`, insert("xample"), 0},
		{"a character without a key", marked + `>`, insert("x"), 0},
		{"a pasted character", marked + `>`, func() {
			tab.Run(`onkeydown = () => { onkeydown = null; document.execCommand("insertText", false, "x"); return false };
				Object.defineProperty(InputEvent.prototype, "inputType", {get: () => f.value.length === 4 ? "insertFromPaste" : "insertText"})`)
			press(c)()
		}, 0},
		{"a password manager", marked + `>`, run(`f.value = "xyz"; f.dispatchEvent(new Event("input", {bubbles: true}))`), 0},
		{"auto-repeat", marked + `>`, func() { tab.Send(c.Down(0), c.Down(500), c.Up(520)) }, 0},
		{"a lost release", marked + `>`, func() { tab.Send(key{Code: "Digit1", Name: "1", Text: "1"}.Down(0)) }, 0},
		{"a password", marked + `type=password>`, press(shift), 0},
		{"a field that becomes secret", marked + `>`, run(`f.type = "password"; f.type = "text"`), 0},
		{"a card", marked + `autocomplete=cc-number>`, press(shift), 0},
		{"ignored", marked + `data-tactus-ignore>`, press(shift), 0},
	} {
		tab.Go(s.page(started, `<meta charset=utf-8>`+test.html))
		typeInto(tab, "#f", "abc")
		test.midway()
		typeInto(tab, "#f", "def")
		awaitProof(t, tab)
		batches, keys := s.collect(tab), 0
		for _, e := range entriesOf(batches) {
			keys += len(e.Keys)
		}
		if keys != test.keys || keysOf(batches) != nil {
			t.Errorf("%s: got %+v, want an entry of %d keys", test.name, batches, test.keys)
		}
	}
}

func TestAnEntrysLastKeyMayComeUpInThePassword(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := browsertest.Open(t, s.page(started, signIn))
	typeInto(tab, "#email", address)
	tab.Send(a.Down(0), tabKey.Down(40), a.Up(90), tabKey.Up(100), b.Down(200), b.Up(260))
	got := entriesOf(s.collect(tab))
	if len(got) != 1 || len(got[0].Keys) != len(address)+1 || worstError(got[0].Keys[len(address):], stream{{0, 90}}) > 1 ||
		browsertest.Eval[string](tab, "password.value") != "b" {
		t.Errorf("got %+v", got)
	}
}

func TestAPhonesKeyboardGivesOneKeyForEachCharacter(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	// A word is a tap: "+" composes the text after it, "=" commits it, and "shift" types nothing.
	for taps, keys := range map[string]int{
		"shift +A +An +Ann shift =Ann,=@ shift +e +ex =ex,=. +o +or +org": 10,
		"=a =n =n shift =@ =e =x":                  6,
		"+a +an +ann =ann,=@ +e +ex =example":      0,
		"+a +an +anm +an +ann =ann,=@ +e +ex +exa": 0,
	} {
		tab.Go(s.page(started, signIn))
		tab.Focus("#email")
		for tap := range strings.FieldsSeq(taps) {
			virtual := key{Name: "Unidentified", KeyCode: 229}
			tab.Send(virtual.Down(0))
			for edit := range strings.SplitSeq(tap, ",") {
				switch text, end := edit[1:], int64(len(edit)-1); edit[0] {
				case '+':
					tab.Do(browsertest.Call(input.ImeSetComposition, input.ImeSetCompositionParams{Text: text, SelectionStart: end, SelectionEnd: end}))
				case '=':
					tab.Do(browsertest.Call(input.InsertText, input.InsertTextParams{Text: text}))
				}
			}
			tab.Send(virtual.Up(0))
		}
		tab.Focus("#password")
		var got stream
		for _, e := range entriesOf(s.collect(tab)) {
			got = append(got, e.Keys...)
		}
		if len(got) != keys || slices.ContainsFunc(got, func(k [2]float64) bool { return k[0] != k[1] }) {
			t.Errorf("%s: got %v, want %d keys without holds", taps, got, keys)
		}
	}
}
