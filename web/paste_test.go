package web_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/input"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

func TestPastesAreCountedOnlyWithConsentAndNeverInSecrets(t *testing.T) {
	t.Parallel()
	const text = "somebody else's words"
	const body = `<input id="source" value="` + text + `"><textarea id="essay"></textarea>
		<div id="editor" contenteditable><p><b>Title</b></p></div>
		<div id="own" contenteditable onpaste="event.preventDefault()"><p>Title</p></div>
		<input id="password" type="password"><input id="code" name="otpCode"><textarea id="ignored" data-tactus-ignore></textarea>`
	s := newSite(t)
	tab := browsertest.Open(t, s.page(started, body))
	command := func(selector string, commands ...string) {
		tab.Focus(selector)
		tab.Do(browsertest.Call(input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeRawKeyDown, Key: "Meta", Modifiers: 4, Commands: commands}))
	}
	paste := func(selector string) { command(selector, "paste") }
	drop := func(selector string) {
		at := browsertest.Eval[[2]float64](tab, fmt.Sprintf(`(({x, y}) => [x + 5, y + 5])(document.querySelector(%q).getBoundingClientRect())`, selector))
		data := &input.DragData{Items: []*input.DragDataItem{{MimeType: "text/plain", Data: text}}, DragOperationsMask: 1}
		for _, step := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
			tab.Do(browsertest.Call(input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: at[0], Y: at[1], Data: data}))
		}
	}
	want := func(what string, pastes int) {
		t.Helper()
		var got []int
		for _, b := range s.collect(tab) {
			got = append(got, b.Pasted)
		}
		if !slices.Equal(got, slices.Repeat([]int{len(text)}, pastes)) {
			t.Errorf("%s: got batches with the pastes %v, want %d", what, got, pastes)
		}
	}

	command("#source", "selectAll", "copy")
	paste("#essay")
	want("without consent", 0)
	tab.Go(s.page(`data-collect="keys paste" `+started, body))
	for _, c := range []struct {
		selector string
		counted  int
	}{{"#essay", 1}, {"#password", 0}, {"#editor", 1}, {"#code", 0}, {"#own", 1}, {"#ignored", 0}} {
		drop(c.selector)
		browsertest.Wait(t, "the drop", func() bool {
			return browsertest.Eval[bool](tab, fmt.Sprintf(`((f) => (f.value ?? f.innerText).includes("words"))(document.querySelector(%q))`, c.selector))
		})
		want("dropped in "+c.selector, c.counted)
		paste(c.selector)
		want("pasted in "+c.selector, c.counted)
	}
}
