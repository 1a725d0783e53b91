package web_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

func TestRetries(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.answerWith(func(w http.ResponseWriter, attempt int) int {
		switch attempt {
		case 0:
			w.Header().Set("Retry-After", "2")
			return http.StatusTooManyRequests
		case 1:
			// The browser hides an answer without this header, as a network error.
			w.Header().Del("Access-Control-Allow-Origin")
			return http.StatusNoContent
		case 2:
			return http.StatusInternalServerError
		}
		return http.StatusNoContent
	})
	tab := s.open()
	tab.Play(typing(45))
	s.awaitKeys(45)
	got := s.received()
	for _, retry := range got[1:4] {
		if retry.body != got[0].body {
			t.Errorf("retried %s as %s", got[0].body, retry.body)
		}
	}
	if waited := got[1].at.Sub(got[0].at); waited < 2*time.Second-10*time.Millisecond {
		t.Errorf("retried after %v, though asked to wait 2 s", waited)
	}
}

func TestBatchesGrowWhileTheServerIsBehind(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.answerAlways(http.StatusServiceUnavailable)
	tab := s.open()
	// Without idle batches, only their size decides where they end.
	tab.Run(`const wait = setTimeout; setTimeout = (f, ms) => ms === 2000 ? 0 : wait(f, ms)`)
	tab.Play(typing(225))
	s.answerAlways(http.StatusNoContent)
	var sizes []int
	for _, b := range s.collect(tab) {
		sizes = append(sizes, len(b.Keys))
	}
	if want := []int{20, 200, 5}; !slices.Equal(sizes, want) {
		t.Errorf("got batches of %v, want %v", sizes, want)
	}
}

func TestAFullKeepaliveQuotaFallsBackToPlainRequests(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	tab.Run(`const plain = fetch; fetch = (url, init) => init.keepalive ? Promise.reject(new TypeError()) : plain(url, init)`)
	tab.Play(typing(3))
	s.awaitKeys(3)
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	for status, goesOn := range map[int]bool{400: true, 409: true, 413: true, 401: false, 403: false, 404: false, 410: false} {
		before := len(s.received())
		s.answerAlways(status)
		tab.Run("Tactus.stop(); Tactus.start()")
		tab.Play(typing(1))
		if flush(tab) {
			t.Errorf("%d: flush claimed success", status)
		}
		browsertest.Wait(t, "the refusal", func() bool {
			return len(s.received()) > before && (goesOn || stored(tab) == "")
		})
		s.answerAlways(http.StatusNoContent)
		tab.Play(typing(1))
		if goesOn {
			if got := s.collect(tab); len(got) != 1 || got[0].Seq != 1 {
				t.Errorf("%d: got %+v, want only the second batch", status, got)
			}
		} else if flush(tab) || len(s.received()) != before+1 {
			t.Errorf("%d: the collector went on", status)
		}
	}
}

func TestFlushGivesUpAndTheQueueIsBounded(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.answerAlways(http.StatusServiceUnavailable)
	tab := browsertest.Open(t, s.page("", field))
	// A long token lets four batches fill the queue, and each blur ends a batch.
	tab.Run(`Tactus.start({token: "` + strings.Repeat("t", 10_000) + `"}); text.focus()`)
	for range 6 {
		tab.Send(a.Down(0), a.Up(60))
		tab.Run(`dispatchEvent(new Event("blur"))`)
	}
	if flush(tab) {
		t.Error("flush claimed success")
	}
	s.answerAlways(http.StatusNoContent)
	if got := s.collect(tab); len(got) != 4 {
		t.Errorf("got %d batches, want the 4 that fit", len(got))
	}
}
