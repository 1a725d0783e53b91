package web_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

// openEditor returns a tab with the focus in a same-origin frame that has a collector of its own.
func (s *site) openEditor() *browsertest.Tab {
	tab := browsertest.Open(s.tb, s.page(started, `<div id=host></div>`))
	// Editors that are web components keep their frame in a shadow root.
	tab.Run(fmt.Sprintf(`editor = host.attachShadow({mode: "closed"}).appendChild(document.createElement("iframe"));
		new Promise((loaded) => Object.assign(editor, {src: %q, onload: loaded}))`, s.page("", field)))
	tab.Run(`editor.contentWindow.text.focus()`)
	return tab
}

func TestAFlushOrProofWaitsForTypingInAFrame(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.openEditor()
	tab.Play(typing(11))
	if got := keysOf(s.collect(tab)); len(got) != 11 {
		t.Errorf("a flush succeeded after %d of 11 keystrokes", len(got))
	}
	tab.Play(typing(5))
	if awaitProof(t, tab); len(keysOf(s.batches())) != 5 {
		t.Errorf("got a proof after %d of 5 keystrokes", len(keysOf(s.batches())))
	}

	s.answerWith(func(_ http.ResponseWriter, _ int) int {
		s.answer = nil
		return http.StatusUnprocessableEntity
	})
	tab.Play(typing(1))
	if flush(tab) || prove(tab) != "" {
		t.Error("the page did not hear of what its frame dropped")
	}
}

func TestWhatAFrameCouldNotDeliverIsKept(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*browsertest.Tab){
		"removed":  func(tab *browsertest.Tab) { tab.Run(`pending = Tactus.flush(); editor.remove(); pending`) },
		"reloaded": (*browsertest.Tab).Reload,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.answerAlways(http.StatusBadGateway)
			tab := s.openEditor()
			tab.Play(typing(4))
			tab.Run(`document.body.appendChild(document.createElement("input")).focus()`)
			tab.Play(typing(3))
			leave(tab)
			s.answerAlways(http.StatusNoContent)
			if awaitProof(t, tab); len(keysOf(s.batches())) != 7 {
				t.Errorf("got a proof after %d of 7 keystrokes", len(keysOf(s.batches())))
			}
		})
	}
}
