package web_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/evidence/browser"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/timeline"
	"github.com/tactus-auth/tactus/web"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

const (
	started = `data-token="ann" data-start`
	all     = `data-collect="keys pointer browser" `
	field   = `<input id="text" autofocus>`
)

type batch struct {
	Token     string       `json:"token"`
	Stream    string       `json:"stream"`
	Seq       int          `json:"seq"`
	Keys      [][2]float64 `json:"keys"`
	TimerStep float64      `json:"timer_step"`
	Automated bool         `json:"automated"`
	Entries   []entry      `json:"entries"`
	Pointer   []step       `json:"pointer"`
	Pasted    int          `json:"pasted"`
	Browser   string       `json:"browser"`
	Proof     string       `json:"proof"`
	Signature string       `json:"signature"`
}

// valid reports whether a batch is in the wire format and within the collector's limits.
func (b batch) valid() bool {
	message := fmt.Sprintf("tactus proof\n%s\n%s\n%d\n%s", b.Token, b.Stream, b.Seq, b.Proof)
	return len(b.Keys)+len(b.Entries)+len(b.Pointer)+len(b.Browser)+len(b.Proof)+b.Pasted > 0 &&
		len(b.Keys) <= 200 && len(b.Entries) <= 8 && len(b.Pointer) <= 1000 && b.TimerStep > 0 &&
		slices.IsSortedFunc(b.Keys, func(a, b [2]float64) int { return cmp.Compare(a[0], b[0]) }) &&
		(b.Proof == "" || signed(b.Browser, message, b.Signature))
}

// signed reports whether a signature is a browser's, or whether there is neither.
func signed(publicKey, message, signature string) bool {
	key, err := browser.ParseKey(publicKey)
	return err == nil && (key == nil) == (signature == "") && key.Signed(message, signature)
}

type request struct {
	body string
	at   time.Time
}

// A site is a mock Tactus, and on another origin pages that use it under a
// strict policy. It fails the test on any request outside the wire format.
type site struct {
	tb            testing.TB
	tactus, pages *httptest.Server

	mu       sync.Mutex
	answer   func(w http.ResponseWriter, attempt int) (status int)
	requests []request
	stored   []batch
	bodies   map[string]string
}

func newSite(tb testing.TB) *site {
	s := &site{tb: tb, bodies: map[string]string{}}
	mux := http.NewServeMux()
	for path, script := range map[string][]byte{
		"/tactus.js": web.Collector, "/tactus.mjs": web.CollectorModule, "/tactus-debug.js": web.CollectorDebug,
	} {
		mux.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/javascript")
			_, _ = w.Write(script)
		})
	}
	mux.HandleFunc("/v1/events", s.receive)
	mux.HandleFunc("/elsewhere", s.receive)
	s.tactus = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Access-Control-Expose-Headers", "Retry-After")
		mux.ServeHTTP(w, r)
	}))
	s.pages = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Set-Cookie", "login=private")
		w.Header().Set("Content-Security-Policy", fmt.Sprintf(
			"default-src 'none'; script-src %[1]s; connect-src %[1]s; frame-src 'self'; require-trusted-types-for 'script'", s.tactus.URL))
		_, _ = io.WriteString(w, "<!doctype html>"+r.FormValue("html"))
	}))
	tb.Cleanup(s.tactus.Close)
	tb.Cleanup(s.pages.Close)
	return s
}

func (s *site) receive(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	var b batch
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&b); err != nil || !b.valid() {
		s.tb.Errorf("bad batch %s: %v", body, err)
	}
	if r.Method != http.MethodPost || r.Header.Get("Content-Type") != "text/plain;charset=UTF-8" ||
		r.Header.Get("Cookie") != "" || r.Referer() != s.pages.URL+"/" || r.URL.RawQuery != "" {
		s.tb.Errorf("bad request: %s %s %v", r.Method, r.URL, r.Header)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	status := http.StatusNoContent
	if s.answer != nil {
		status = s.answer(w, len(s.requests))
	}
	s.requests = append(s.requests, request{string(body), time.Now()})
	number := fmt.Sprint(b.Stream, "/", b.Seq)
	if earlier, ok := s.bodies[number]; ok && earlier != string(body) {
		s.tb.Errorf("batch %s changed from %s to %s", number, earlier, body)
	}
	s.bodies[number] = string(body)
	if status == http.StatusNoContent && !slices.ContainsFunc(s.stored, func(old batch) bool {
		return old.Stream == b.Stream && old.Seq == b.Seq
	}) {
		s.stored = append(s.stored, b)
	}
	w.WriteHeader(status)
}

func (s *site) answerWith(answer func(w http.ResponseWriter, attempt int) int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answer = answer
}

func (s *site) answerAlways(status int) {
	s.answerWith(func(http.ResponseWriter, int) int { return status })
}

// page returns the address of a page with the script tag and then body.
func (s *site) page(attributes, body string) string {
	return s.bare(fmt.Sprintf(`<script src="%s/tactus.js" %s></script>%s`, s.tactus.URL, attributes, body))
}

func (s *site) bare(html string) string { return s.pages.URL + "/?html=" + url.QueryEscape(html) }

// open returns a tab that is being recorded, with the focus in a text field.
func (s *site) open() *browsertest.Tab {
	tab := browsertest.Open(s.tb, s.page(started, field))
	tab.Focus("#text")
	return tab
}

func (s *site) visit(tab *browsertest.Tab, attributes string) {
	tab.Go(s.page(attributes, field))
	tab.Focus("#text")
}

func (s *site) received() []request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *site) batches() []batch {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.stored)
}

func (s *site) awaitKeys(n int) {
	s.tb.Helper()
	browsertest.Wait(s.tb, fmt.Sprint(n, " keystrokes"), func() bool { return len(keysOf(s.batches())) >= n })
	if got := len(keysOf(s.batches())); got != n {
		s.tb.Errorf("got %d keystrokes, want %d", got, n)
	}
}

// collect flushes the tab and returns the batches stored since the last call.
// One flush can run out of time on a busy machine.
func (s *site) collect(tab *browsertest.Tab) []batch {
	s.tb.Helper()
	browsertest.Wait(s.tb, "a flush", func() bool { return flush(tab) })
	s.mu.Lock()
	defer s.mu.Unlock()
	stored := s.stored
	s.stored = nil
	return stored
}

func flush(tab *browsertest.Tab) bool { return browsertest.Eval[bool](tab, "Tactus.flush()") }

// prove returns a proof, or "" for null.
func prove(tab *browsertest.Tab) string {
	return browsertest.Eval[string](tab, `Tactus.proof().then((proof) => proof ?? "")`)
}

// awaitProof asks until there is a proof. One try can run out of time on a busy machine.
func awaitProof(tb testing.TB, tab *browsertest.Tab) (proof string) {
	tb.Helper()
	browsertest.Wait(tb, "a proof", func() bool { proof = prove(tab); return proof != "" })
	return proof
}

func keysOf(batches []batch) (keys [][2]float64) {
	for _, b := range batches {
		keys = append(keys, b.Keys...)
	}
	return keys
}

// streamsOf returns each stream's keystrokes, in order of first arrival.
func streamsOf(batches []batch) (streams [][][2]float64) {
	index := map[string]int{}
	for _, b := range batches {
		if _, ok := index[b.Stream]; !ok {
			index[b.Stream], streams = len(streams), append(streams, nil)
		}
		streams[index[b.Stream]] = append(streams[index[b.Stream]], b.Keys...)
	}
	return streams
}

// worstError compares times counted from the first press of each side.
func worstError(got, want [][2]float64) float64 {
	if len(got) != len(want) {
		return math.Inf(1)
	}
	worst := 0.0
	for i := range got {
		for j := range 2 {
			worst = max(worst, math.Abs(got[i][j]-got[0][0]-(want[i][j]-want[0][0])))
		}
	}
	return worst
}

// typing returns n keystrokes of which many overlap.
func typing(n int) timeline.Timeline {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	var segment timeline.Segment
	for press := 0.0; len(segment) < n; press += 20 + 300*random.ExpFloat64() {
		segment = append(segment, timeline.Keystroke{Press: press, Release: press + 40 + 160*random.Float64()})
	}
	return timeline.Timeline{Segments: []timeline.Segment{segment}}
}
