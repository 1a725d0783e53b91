package account

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/decide/authorship"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/session"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/timeline"
)

// Authorship is who typed which part of a recording or a session, and what nobody typed.
type Authorship struct {
	authorship.Finding
	Account string
	Pastes  []Paste // oldest first
}

// A Paste came after some keystrokes, and some seconds from the start.
type Paste struct {
	After      int
	Seconds    float64
	Characters int
}

// Authorship judges a recording in the short windows that a session would, and changes nothing.
func (s *Service) Authorship(ctx context.Context, name string, typing timeline.Timeline, pastes []timeline.Paste) (Authorship, error) {
	template, err := s.loadTemplate(ctx, name, nil)
	if err != nil {
		return Authorship{}, err
	}
	sizes := s.Channels.Named(keystrokes.Typing).Spec().Windows
	seconds, placed := onOneClock(typing, pastes)
	var windows []authorship.Window
	for from := 0; from < len(seconds) && ctx.Err() == nil; from += sizes.Stride {
		end := min(from+sizes.Stride, len(seconds))
		window := typing.Slice(from+sizes.Stride-sizes.Short, end)
		c, in := s.mainChannel(window)
		w := authorship.NewWindow(end, window, template.Weigh(profile.NewProbe(c, in)))
		if c.Automated(keystrokes.Split(typing.Slice(end-sizes.Long, end))[c.Spec().Name], end-from) {
			w.Barred = decide.Automation
		}
		w.Seconds = seconds[end-1]
		windows = append(windows, w)
	}
	return Authorship{authorship.Find(windows, len(seconds)), name, placed}, ctx.Err()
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

// onOneClock returns the seconds to each keystroke and paste from the first of them. The
// breaks between segments are of unknown length, and count for nothing.
func onOneClock(typing timeline.Timeline, pastes []timeline.Paste) (seconds []float64, placed []Paste) {
	elapsed := 0.0
	for _, keys := range typing.Segments {
		for i, k := range keys {
			elapsed += k.Press - keys[max(i-1, 0)].Press
			seconds = append(seconds, elapsed/1000)
		}
	}
	keys := slices.Concat(typing.Segments...)
	for _, p := range pastes {
		at := p.Time / 1000
		if near := max(p.After-1, 0); len(keys) > 0 {
			at = seconds[near] + (p.Time-keys[near].Press)/1000
		}
		placed = append(placed, Paste{p.After, at, p.Characters})
	}
	slices.SortStableFunc(placed, func(a, b Paste) int { return cmp.Compare(a.Seconds, b.Seconds) })
	if len(placed) > 0 && (placed[0].Seconds < 0 || len(keys) == 0) {
		start := placed[0].Seconds
		for i := range seconds {
			seconds[i] -= start
		}
		for i := range placed {
			placed[i].Seconds -= start
		}
	}
	return seconds, placed
}

// SessionAuthorship judges the windows that are kept of a session, live or ended.
func (s *Service) SessionAuthorship(ctx context.Context, id string) (Authorship, error) {
	summary, err := s.Summary(ctx, id)
	if err != nil {
		return Authorship{}, err
	}
	kept, err := s.Windows(ctx, id)
	if err != nil {
		return Authorship{}, err
	}
	// A live session's summary is written only now and then.
	if status, err := s.Status(ctx, id); err == nil {
		summary.Keystrokes = max(summary.Keystrokes, status.Keystrokes)
	} else if !errors.Is(err, ErrNoSession) {
		return Authorship{}, err
	}
	var windows []authorship.Window
	for _, w := range kept {
		if summary.Keystrokes = max(summary.Keystrokes, w.Keystrokes); w.Typing.To > 0 {
			w.Typing.Seconds = w.Time.Sub(summary.Started).Seconds()
			windows = append(windows, w.Typing)
		}
	}
	found := Authorship{Finding: authorship.Find(windows, summary.Keystrokes), Account: summary.Account}

	q := store.EventQuery{HistoryFilter: summary.Filter(), Limit: session.MaxBatches}
	q.Tags = []store.Tags{store.Tags(history.TypeTags(history.Paste))}
	events, _, err := s.Events(ctx, q)
	for _, e := range events {
		found.Pastes = append(found.Pastes, Paste{e.Keystrokes, e.Time.Sub(summary.Started).Seconds(), e.Characters})
	}
	return found, err
}

func (tx *transaction) recordPaste(live *liveSession, characters int) {
	status := tx.status(live, session.Query{})
	e := tx.event(history.Paste, status)
	e.Keystrokes, e.Characters = live.Keystrokes(), characters
	tx.record(live, status, e)
}
