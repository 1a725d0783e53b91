package browsertest

import (
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// A Phase is what a finger does.
type Phase = input.DispatchTouchEventType

// The phases of a touch. Interrupt takes away every finger, as a system gesture does.
const (
	Land      = input.DispatchTouchEventTypeTouchStart
	Slide     = input.DispatchTouchEventTypeTouchMove
	Lift      = input.DispatchTouchEventTypeTouchEnd
	Interrupt = input.DispatchTouchEventTypeTouchCancel
)

// A Touch is a finger's state, some milliseconds into a call of [Tab.Touch].
// Lengths are in CSS pixels.
type Touch struct {
	Phase                  Phase
	Finger                 int
	At                     float64
	X, Y, Pressure, Radius float64
}

// Phone gives the tab a phone's touch screen, 393 by 740 pixels.
func (t *Tab) Phone() {
	t.tb.Helper()
	t.Do(Call(emulation.SetDeviceMetricsOverride,
		emulation.SetDeviceMetricsOverrideParams{Width: 393, Height: 740, DeviceScaleFactor: 1, Mobile: true}))
	t.Do(Call(emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true, MaxTouchPoints: 5}))
}

// Touch is like [Tab.Send], for fingers.
func (t *Tab) Touch(touches ...Touch) {
	t.tb.Helper()
	start := max(t.now, float64(time.Now().UnixMilli()))
	for _, e := range touches {
		// Chromium leaves alone the fingers that an event does not list.
		points := []*input.TouchPoint{{ID: new(float64(e.Finger)), X: e.X, Y: e.Y, Force: &e.Pressure, RadiusX: &e.Radius, RadiusY: &e.Radius}}
		if e.Phase == Interrupt {
			points = points[:0]
		}
		t.Do(Call(input.DispatchTouchEvent, input.DispatchTouchEventParams{
			Type: e.Phase, TouchPoints: points, Timestamp: input.TimeSinceEpoch((start + e.At) / 1000),
		}))
		t.now = start + e.At + pause
	}
}

// Mouse clicks at a point, as the mouse of a tablet would.
func (t *Tab) Mouse(x, y float64) {
	t.tb.Helper()
	t.Do(chromedp.MouseClickXY(x, y))
}
