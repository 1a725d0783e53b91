// Package channels lists the evidence channels that Tactus uses.
package channels

import (
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/browser"
	"github.com/tactus-auth/tactus/internal/evidence/entry"
	"github.com/tactus-auth/tactus/internal/evidence/pointer"
	touchchannel "github.com/tactus-auth/tactus/internal/evidence/touch"
	"github.com/tactus-auth/tactus/internal/evidence/typing"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/touch"
)

// Models are what the channels judge with.
type Models struct {
	Nets  *model.Model
	Touch *touch.Population // nil for the default one
}

// All has a line for each channel. Cached templates number the modes in this
// order, so a new channel goes last.
var All = []func(Models) evidence.Channel{
	func(m Models) evidence.Channel { return typing.New(m.Nets) },
	func(m Models) evidence.Channel { return touchchannel.New(m.Nets, m.Touch) },
	func(Models) evidence.Channel { return browser.Channel },
	func(Models) evidence.Channel { return entry.New() },
	func(Models) evidence.Channel { return pointer.New() },
}

// New returns all the channels, or an error if the nets cannot judge.
func New(m Models) (channels evidence.Channels, _ error) {
	for _, newChannel := range All {
		channels = append(channels, newChannel(m))
	}
	return channels, m.Nets.Calibration.Check()
}
