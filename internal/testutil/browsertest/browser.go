// Package browsertest drives a real Chromium from tests. The browser does not
// announce automation, and its key, mouse and touch events are trusted and carry their own times.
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

// shared is the browser of the tests that need none of their own.
var shared struct {
	once    sync.Once
	running *process
}

// Main runs a package's tests and then closes the browser that they share.
// Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	if shared.running != nil {
		shared.running.quit()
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

// A Browser is a Chromium with a profile directory of its own, and so its own
// cookies and storage. It starts when a tab is opened, and quits when the test ends.
type Browser struct {
	tb  testing.TB
	dir string

	running *process
}

// NewBrowser returns a browser with an empty profile.
func NewBrowser(tb testing.TB) *Browser {
	b := &Browser{tb: tb, dir: tb.TempDir()}
	tb.Cleanup(b.Quit)
	return b
}

// Open is like the function [Open], in this browser.
func (b *Browser) Open(url string) *Tab {
	b.tb.Helper()
	if b.running == nil {
		b.running = launch(findChromium(b.tb), chromedp.UserDataDir(b.dir))
	}
	return b.running.open(b.tb, url)
}

// Quit closes the browser and its tabs as its user would. The profile stays for the next Open.
func (b *Browser) Quit() {
	if b.running != nil {
		b.running.quit()
		b.running = nil
	}
}

// Copy quits the browser, so that its profile is whole on disk, and returns another
// with a copy of it. Cookies without an expiry do not outlive the quitting.
func (b *Browser) Copy() *Browser {
	b.tb.Helper()
	b.Quit()
	other := NewBrowser(b.tb)
	must.Succeed(b.tb, os.CopyFS(other.dir, os.DirFS(b.dir)))
	return other
}

// A process is a running Chromium, unless it has an error.
type process struct {
	ctx  context.Context
	err  error
	quit func()
}

func launch(path string, more ...chromedp.ExecAllocatorOption) *process {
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
	allocator, kill := chromedp.NewExecAllocator(context.Background(), append(options, more...)...)
	ctx, cancel := chromedp.NewContext(allocator)
	quit := func() {
		limited, stop := context.WithTimeout(ctx, patience)
		defer stop()
		_ = chromedp.Cancel(limited) // One that does not quit is killed.
		cancel()
		kill()
	}
	return &process{ctx: ctx, err: chromedp.Do(ctx), quit: quit}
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
