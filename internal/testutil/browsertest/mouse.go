package browsertest

import (
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
)

// A MouseAction is what a mouse does.
type MouseAction = input.DispatchMouseEventType

// The actions of a mouse. Its button is the left one.
const (
	Move       = input.DispatchMouseEventTypeMouseMoved
	ButtonDown = input.DispatchMouseEventTypeMousePressed
	ButtonUp   = input.DispatchMouseEventTypeMouseReleased
)

// A MouseEvent happens some milliseconds into a call of [Tab.Point], at a position in CSS pixels.
type MouseEvent struct {
	Action   MouseAction
	At, X, Y float64
}

// Point is like [Tab.Send], for the mouse. Chromium takes one move for each frame,
// so a thousand of them last some 17 seconds.
func (t *Tab) Point(events ...MouseEvent) {
	t.tb.Helper()
	start := max(t.now, float64(time.Now().UnixMilli()))
	for _, e := range events {
		params := input.DispatchMouseEventParams{
			Type: e.Action, X: e.X, Y: e.Y, Timestamp: input.TimeSinceEpoch((start + e.At) / 1000),
		}
		if e.Action != Move {
			params.Button, params.ClickCount = input.MouseButtonLeft, 1
		}
		t.Do(Call(input.DispatchMouseEvent, params))
		t.now = start + e.At + pause
	}
}

// Window gives the tab's page a size in CSS pixels, such as that of a recorded screen.
func (t *Tab) Window(width, height int64) {
	t.tb.Helper()
	t.Do(Call(emulation.SetDeviceMetricsOverride,
		emulation.SetDeviceMetricsOverrideParams{Width: width, Height: height, DeviceScaleFactor: 1}))
}
