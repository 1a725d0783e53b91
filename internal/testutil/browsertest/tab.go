package browsertest

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A Tab is one browser tab. Its methods fail the test that opened it, as does
// any exception or rejected promise that its pages leave uncaught.
type Tab struct {
	tb    testing.TB
	ctx   context.Context
	close func()

	// now is when the next events begin, in milliseconds since 1970.
	now float64
}

// Open returns a new tab that shows url and is closed when the test ends.
func Open(tb testing.TB, url string) *Tab {
	tb.Helper()
	path := findChromium(tb)
	shared.once.Do(func() { shared.running = launch(path) })
	return shared.running.open(tb, url)
}

func (p *process) open(tb testing.TB, url string) *Tab {
	tb.Helper()
	if p.err != nil {
		tb.Fatalf("cannot start Chromium: %v", p.err)
	}
	ctx, cancel := chromedp.NewContext(p.ctx)
	tab := &Tab{tb: tb, ctx: ctx}
	var watcher sync.WaitGroup
	tab.close = func() { cancel(); watcher.Wait() }
	tb.Cleanup(tab.close)

	// The first call ties the tab's life to its context, so it gets no time limit.
	exceptions := chromedp.Events(ctx, runtime.ExceptionThrown)
	watcher.Go(func() {
		for thrown, err := range exceptions {
			if err != nil {
				return
			}
			tb.Errorf("uncaught in the page: %+v", thrown.ExceptionDetails)
		}
	})
	// Every tab acts as the foremost, so that tests can run in parallel.
	tab.Do(Call(emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}))
	tab.Go(url)
	return tab
}

// Close closes the tab as its user would.
func (t *Tab) Close() { t.close() }

// Go loads url in the tab.
func (t *Tab) Go(url string) {
	t.tb.Helper()
	t.Do(chromedp.Navigate(url))
}

// Reload loads the tab's page again.
func (t *Tab) Reload() {
	t.tb.Helper()
	t.Do(chromedp.Reload())
}

// SetOffline cuts or restores the tab's network. Other tabs keep theirs.
func (t *Tab) SetOffline(offline bool) {
	t.tb.Helper()
	rule := &network.Conditions{Offline: offline, DownloadThroughput: -1, UploadThroughput: -1}
	t.Do(Call(network.EmulateNetworkConditionsByRule,
		network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: []*network.Conditions{rule}}))
	t.Do(Call(network.OverrideNetworkState,
		network.OverrideNetworkStateParams{Offline: offline, DownloadThroughput: -1, UploadThroughput: -1}))
}

// Focus moves the focus to the first element that matches a CSS selector.
func (t *Tab) Focus(selector string) {
	t.tb.Helper()
	t.Run(fmt.Sprintf("document.querySelector(%q).focus()", selector))
}

// Click clicks the first element that matches a CSS selector, once it is visible.
func (t *Tab) Click(selector string) {
	t.tb.Helper()
	t.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Run runs a script in the page, and awaits its result if that is a promise.
func (t *Tab) Run(script string) {
	t.tb.Helper()
	// Left in the page, the result need not be serializable.
	Get(t, chromedp.Evaluate[*runtime.RemoteObject](script, chromedp.EvalAwaitPromise))
}

// Do runs an action for which Tab has no method.
func (t *Tab) Do(action chromedp.Action[chromedp.Void]) {
	t.tb.Helper()
	Get(t, action)
}

// Eval is like [Tab.Run], but returns the result.
func Eval[T any](t *Tab, script string) T {
	t.tb.Helper()
	return Get(t, func(ctx context.Context, target *chromedp.Target) (T, error) {
		for {
			// After a click on a link, the page can go away while it is being asked.
			result, err := chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise)(ctx, target)
			if err == nil || !strings.Contains(err.Error(), "navigated or closed") || ctx.Err() != nil {
				return result, err
			}
		}
	})
}

// Get is like [Tab.Do], for an action with a result.
func Get[T any](t *Tab, action chromedp.Action[T]) T {
	t.tb.Helper()
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		t.tb.Fatalf("browser: %v", err)
	}
	return result
}

// Call makes an action of a DevTools command.
func Call[P, R any](command cdp.Command[P, R], params P) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, command, params)
		return err
	})
}
