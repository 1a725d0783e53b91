// Package browsertest drives a real Chromium from tests. The browser does not
// announce automation, and its key events are trusted and carry their own times.
//
// Chromium is found on PATH or in TACTUS_CHROMIUM. Without it tests are skipped,
// or fail if CI is set.
package browsertest

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

// patience bounds every wait. It is reached only by a test that has failed.
const patience = time.Minute

var browser struct {
	once sync.Once
	ctx  context.Context
	err  error
	stop func()
}

// Main runs a package's tests and then closes the browser that they share.
// Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	if browser.stop != nil {
		browser.stop()
	}
}

// Wait polls until done reports true, and fails the test if it never does.
func Wait(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}

func sharedBrowser(tb testing.TB) context.Context {
	tb.Helper()
	path := findChromium(tb)
	browser.once.Do(func() {
		// chromedp itself adds --no-sandbox, and only for root.
		options := append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(path),
			chromedp.DisableGPU,
			chromedp.Flag("disable-quic", true),
			chromedp.Flag("disable-component-update", true),
			chromedp.Flag("enable-automation", false),
			chromedp.Flag("disable-blink-features", "AutomationControlled"),
			chromedp.WSURLReadTimeout(patience),
		)
		allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, stopBrowser := chromedp.NewContext(allocator)
		browser.ctx, browser.err = ctx, chromedp.Do(ctx)
		browser.stop = func() { stopBrowser(); stopAllocator() }
	})
	if browser.err != nil {
		tb.Fatalf("cannot start %s: %v", path, browser.err)
	}
	return browser.ctx
}

func findChromium(tb testing.TB) string {
	tb.Helper()
	if path := os.Getenv("TACTUS_CHROMIUM"); path != "" {
		return path
	}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	must.HaveInCI(tb, "no chromium on PATH: install it, or name it in TACTUS_CHROMIUM")
	return ""
}
