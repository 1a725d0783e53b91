package web_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/web"
)

func TestBundlesFitIn7kB(t *testing.T) {
	for name, bundle := range map[string][]byte{"script": web.Collector, "module": web.CollectorModule} {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		if _, err := w.Write(bundle); err != nil || w.Close() != nil {
			t.Fatal("cannot compress", name)
		}
		if packed.Len() > 7000 {
			t.Errorf("the %s takes %d bytes gzipped", name, packed.Len())
		}
	}
}

func TestTypesStandAlone(t *testing.T) {
	if bytes.Contains(web.CollectorTypes, []byte("import")) || !bytes.Contains(web.CollectorTypes, []byte("const proof")) {
		t.Errorf("the types must declare the module and import nothing:\n%s", web.CollectorTypes)
	}
}

func TestTimesArriveAsPlayedAndNothingElseDoes(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tab := s.open()
	// The timestamps start ten minutes behind the page's clock and end far ahead of it.
	tab.Run(`{ const now = performance.now.bind(performance); performance.now = () => now() + 6e5 }`)
	played := typing(300)
	var want [][2]float64
	for i := range played.Segments[0] {
		k := &played.Segments[0][i]
		k.Press, k.Release = k.Press+float64(i/100)*9e5, k.Release+float64(i/100)*9e5
		want = append(want, [2]float64{k.Press, k.Release})
	}
	tab.Play(played)

	batches := s.collect(tab)
	worst := worstError(keysOf(batches), want)
	t.Logf("worst error: %.2f ms", worst)
	if worst > 1 {
		t.Errorf("got %d keystrokes, off by up to %g ms", len(keysOf(batches)), worst)
	}
	for i, b := range batches {
		if b.Seq != i || b.Stream != batches[0].Stream || b.TimerStep >= 2 {
			t.Errorf("batch %d: %+v", i, b)
		}
	}
	const time = `\d+(\.\d)?`
	onlyTimes := regexp.MustCompile(`^\{"token":"ann","stream":"[\w-]{24}","seq":\d+,` +
		`"keys":\[(\[` + time + `,` + time + `\],?)+\],"timer_step":[\d.]+\}$`)
	for _, r := range s.received() {
		if !onlyTimes.MatchString(r.body) {
			t.Errorf("a request holds more than times: %s", r.body)
		}
	}
	if n := browsertest.Eval[int](tab, "text.value.length"); n != len(want) {
		t.Errorf("the field took %d characters, want %d", n, len(want))
	}
}

// BenchmarkKeyEvent reports the processor time that the page spends in scripts,
// which includes sending batches and leaves out waiting on a busy machine.
func BenchmarkKeyEvent(b *testing.B) {
	atThreeSizes(b, func(b *testing.B, keystrokes int) {
		tab := newSite(b).open()
		tab.Run(`text.maxLength = 100`) // Laying out an ever longer line would empty the caches.
		scriptSeconds := scriptClock(tab)
		before := scriptSeconds()
		for b.Loop() {
			tab.Play(typing(keystrokes))
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(1e6*(scriptSeconds()-before)/float64(2*keystrokes*b.N), "µs/event")
	})
}

// BenchmarkPointerEvent is like [BenchmarkKeyEvent], for moves of the mouse over a page of links.
// An empty listener shows how much of that time is Chromium's own, for calling any script.
func BenchmarkPointerEvent(b *testing.B) {
	for _, listener := range []struct{ name, script string }{
		{"empty", `addEventListener("pointermove", () => {}, true)`},
		{"collector", `Tactus.start(); Tactus.proof()`},
	} {
		b.Run(listener.name, func(b *testing.B) {
			atThreeSizes(b, func(b *testing.B, moves int) {
				tab := browsertest.Open(b, newSite(b).page(all+`data-token="ann"`, strings.Repeat(`<a href=#>link</a> `, 500)))
				tab.Run(listener.script)
				scriptSeconds := scriptClock(tab)
				before := scriptSeconds()
				for b.Loop() {
					tab.Point(circling(moves)...)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(1e6*(scriptSeconds()-before)/float64(moves*b.N), "µs/event")
			})
		})
	}
}

// atThreeSizes runs a benchmark on a short visit's presses, a usual one's and ten times that.
func atThreeSizes(b *testing.B, run func(b *testing.B, presses int)) {
	for _, presses := range []int{100, 1000, 10_000} {
		b.Run(strconv.Itoa(presses), func(b *testing.B) { run(b, presses) })
	}
}

// scriptClock returns a function that reads the processor time that a page has spent in scripts.
func scriptClock(tab *browsertest.Tab) (seconds func() float64) {
	tab.Do(browsertest.Call(performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"}))
	return func() float64 {
		metrics := browsertest.Get(tab, func(ctx context.Context, target *chromedp.Target) (performance.GetMetricsResult, error) {
			return cdp.Call(ctx, target, performance.GetMetrics, cdp.Empty{})
		}).Metrics
		return metrics[slices.IndexFunc(metrics, func(m *performance.Metric) bool { return m.Name == "ScriptDuration" })].Value
	}
}
