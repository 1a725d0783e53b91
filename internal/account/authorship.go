package account

import (
	"context"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/decide/authorship"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/timeline"
)

// Authorship judges a recording in the short windows that a session would, and changes nothing.
func (s *Service) Authorship(ctx context.Context, name string, typing timeline.Timeline) (authorship.Finding, error) {
	template, err := s.loadTemplate(ctx, name, nil)
	if err != nil {
		return authorship.Finding{}, err
	}
	sizes, seconds := s.Channels.Named(keystrokes.Typing).Spec().Windows, secondsOf(typing)
	var windows []authorship.Window
	for from := 0; from < len(seconds) && ctx.Err() == nil; from += sizes.Stride {
		end := min(from+sizes.Stride, len(seconds))
		window := typing.Slice(from+sizes.Stride-sizes.Short, end)
		c, in := s.mainChannel(window)
		var forged []decide.Reason
		if c.Automated(keystrokes.Split(typing.Slice(end-sizes.Long, end))[c.Spec().Name], end-from) {
			forged = append(forged, decide.Automation)
		}
		w := authorship.NewWindow(end, window, template.Weigh(profile.NewProbe(c, in)), forged...)
		w.Seconds = seconds[end-1]
		windows = append(windows, w)
	}
	return authorship.Find(windows, len(seconds)), ctx.Err()
}

// mainChannel returns the channel that has most of some keystrokes, and its part of them.
func (s *Service) mainChannel(typing timeline.Timeline) (main evidence.Channel, most evidence.Input) {
	for c, in := range s.Channels.In(keystrokes.Split(typing)) {
		if most == nil || in.Len() > most.Len() {
			main, most = c, in
		}
	}
	return main, most
}

// secondsOf returns when each key went down, from the first. The breaks between segments
// are of unknown length, and count for nothing.
func secondsOf(typing timeline.Timeline) (seconds []float64) {
	elapsed := 0.0
	for _, keys := range typing.Segments {
		for i, k := range keys {
			elapsed += k.Press - keys[max(i-1, 0)].Press
			seconds = append(seconds, elapsed/1000)
		}
	}
	return seconds
}
