package tactus

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/timeline"
)

// An Export is all that is kept under a name, in a form whose JSON includes the timings.
type Export struct {
	Account
	Devices  []DeviceExport  `json:"devices"`
	Sessions []SessionExport `json:"sessions,omitempty"`
	History  []HistoryExport `json:"history,omitempty"` // the earliest session first

	// Presses are the batches of presses with keys that a drawn keyboard uploaded,
	// each as the JSON array that the HTTP API takes.
	Presses []json.RawMessage `json:"presses,omitempty"`

	// ReplayMarks counts the keyed hashes by which earlier input would be known
	// again. They hold no timings, and mean nothing without the store's key.
	ReplayMarks    int `json:"replay_marks,omitempty"`
	FailedAttempts int `json:"failed_attempts,omitempty"` // in a row
}

// A DeviceExport is a device and its timings, as runs of [press, release].
type DeviceExport struct {
	Device
	Runs [][][2]float64 `json:"runs"`

	// Touches has an entry for each keystroke of the runs, in the mode "touch".
	Touches []timeline.NullableTouch `json:"touches,omitempty"`

	// Events holds the input of any other channel.
	Events any `json:"events,omitempty"`
}

// A SessionExport is a live session, less the ID and the token that control it.
type SessionExport struct {
	Started time.Time      `json:"started_at"`
	Looks   []Window       `json:"looks"`
	Input   map[string]any `json:"input"` // its latest, by channel
}

// A HistoryExport is the history of one session, live or ended, less its ID.
type HistoryExport struct {
	Events []HistoryEvent `json:"events"`
	Looks  []Window       `json:"looks"`
}

// Export returns a with its timings. [Engine.Export] adds the rest.
func (a Account) Export() Export {
	return Export{Account: a, Devices: convert(a.Devices, func(d Device) DeviceExport {
		runs, touches := keystrokes.Input{Timeline: d.Typing}.Export()
		return DeviceExport{d, runs, touches, d.events}
	})}
}

// Export returns all that is kept under a name, whether or not it was ever
// enrolled, or [ErrNotFound] if there is nothing. The export is logged.
func (e *Engine) Export(ctx context.Context, name string) (Export, error) {
	kept, err := e.accounts.Export(ctx, name)
	if err != nil {
		return Export{}, err
	}
	export := newAccount(kept.Description).Export()
	export.ReplayMarks, export.FailedAttempts = kept.ReplayMarks, kept.FailedAttempts
	for _, s := range kept.Sessions {
		input := map[string]any{}
		for channel, in := range s.Input {
			input[channel] = in
		}
		export.Sessions = append(export.Sessions, SessionExport{s.Started, convert(s.History, newWindow), input})
	}
	for _, batch := range kept.Presses {
		export.Presses = append(export.Presses, batch.Presses)
	}
	export.History, err = e.exportHistory(ctx, name)
	return export, err
}

func (e *Engine) exportHistory(ctx context.Context, name string) (sessions []HistoryExport, _ error) {
	places := map[string]int{} // in sessions, by ID
	for page := (HistoryPage{More: true}); page.More; {
		var err error
		if page, err = e.History(ctx, HistoryQuery{Account: name, Cursor: page.Next}); err != nil {
			return nil, err
		}
		for _, event := range page.Events {
			place, seen := places[event.Session]
			if !seen {
				looks, err := e.SessionWindows(ctx, event.Session)
				if err != nil && !errors.Is(err, ErrNoSession) { // It may just have been pruned.
					return nil, err
				}
				place, places[event.Session] = len(sessions), len(sessions)
				sessions = append(sessions, HistoryExport{Looks: looks})
			}
			event.Session, event.Cursor = "", ""
			sessions[place].Events = append(sessions[place].Events, event)
		}
	}
	return sessions, nil
}
