package tactus

import (
	"context"
	"encoding/hex"
	"iter"
	"time"

	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/browser"
	"github.com/tactus-auth/tactus/internal/evidence/entry"
	"github.com/tactus-auth/tactus/internal/evidence/keystrokes"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/timeline"
)

// An Account is one person's profile.
type Account struct {
	Name       string    `json:"account"`
	Keystrokes int       `json:"keystrokes"` // learnt from, on all its devices
	Ready      bool      `json:"ready"`      // whether any device can be judged against
	Created    time.Time `json:"created_at"`
	Updated    time.Time `json:"updated_at"`
	Devices    []Device  `json:"devices"`
	Browsers   []Browser `json:"browsers"`
}

// A Browser is one on which the account has had a trusted start or a confirm.
type Browser struct {
	ID      int       `json:"id"`         // unlike that of any device
	Hash    string    `json:"hash"`       // of its public key, keyed by the account
	Vouched time.Time `json:"vouched_at"` // the day of the latest
	Added   time.Time `json:"added_at"`   // to the minute
}

// A Device is one keyboard and computer that an account's owner has used.
type Device struct {
	ID      int    `json:"id"`
	Channel string `json:"channel"`

	// Mode is "full", "no_holds", "coarse_timer", "coarse_timer_no_holds" or "touch".
	Mode       string    `json:"mode"`
	Keystrokes int       `json:"keystrokes"` // learnt from
	Stored     int       `json:"stored_keystrokes"`
	LastUsed   time.Time `json:"last_used"` // to the day

	// Added is when it was first seen, to the minute. It is zero for one that the first release learnt.
	Added time.Time `json:"added_at,omitzero"`

	// Typing is the sample of those keystrokes that is stored, in runs that are
	// each shifted by whole seconds.
	Typing timeline.Timeline `json:"-"`

	// Entries are those that are stored, in the modes "entry" and "entry_no_holds". Such
	// a device holds one field, and its counts are of entries.
	Entries []timeline.Entry `json:"-"`

	events any // in place of Typing, in another channel
}

func newAccount(d account.Description) Account {
	a := Account{Name: d.Name, Created: d.Created, Updated: d.Updated, Devices: []Device{}, Browsers: []Browser{}}
	for i, o := range d.Outlines {
		spec := o.Channel.Spec()
		if spec.Name == browser.Name {
			a.Browsers = append(a.Browsers, Browser{o.ID, hex.EncodeToString(o.Event), o.LastUsed, o.Added})
			continue
		}
		device := Device{ID: o.ID, Channel: spec.Name, Mode: o.Mode, Keystrokes: o.Learnt, Stored: o.Kept, LastUsed: o.LastUsed, Added: o.Added}
		if spec.Unit == evidence.Keystrokes {
			a.Keystrokes += device.Keystrokes
		}
		if d.Devices != nil {
			device.setInput(spec, d.Devices[i].Kept())
		}
		a.Ready, a.Devices = a.Ready || o.Ready() && o.Channel.Judges(), append(a.Devices, device)
	}
	return a
}

func (d *Device) setInput(spec *evidence.Spec, kept evidence.Input) {
	if spec.Unit == evidence.Keystrokes {
		d.Typing = keystrokes.Of(kept.WithTimerStep(model.Mode(d.Mode).TimerStep())) // so that it would enrol in the same mode
	} else {
		d.events = kept
	}
	if spec.Name == entry.Name {
		d.Entries = entry.Of(kept)
	}
}

// Account returns the named account, or [ErrNotFound].
func (e *Engine) Account(ctx context.Context, name string) (Account, error) {
	d, err := e.accounts.Describe(ctx, name)
	return newAccount(d), err
}

// Accounts yields every account, sorted by name.
func (e *Engine) Accounts(ctx context.Context) iter.Seq2[Account, error] {
	return newAccounts(e.accounts.All(ctx))
}

// AccountSummaries is [Engine.Accounts] without the devices' Typing and Entries, and
// is many times faster.
func (e *Engine) AccountSummaries(ctx context.Context) iter.Seq2[Account, error] {
	return newAccounts(e.accounts.Outlines(ctx))
}

func newAccounts(all iter.Seq2[account.Description, error]) iter.Seq2[Account, error] {
	return func(yield func(Account, error) bool) {
		all(func(d account.Description, err error) bool { return yield(newAccount(d), err) })
	}
}

// RemoveDevice forgets one of an account's devices or browsers, by its ID. Live
// sessions that were adding to it lose their trust. If there is no such account or
// device, it returns [ErrNotFound].
func (e *Engine) RemoveDevice(ctx context.Context, account string, id int) error {
	return e.accounts.RemoveDevice(ctx, account, id)
}

// Erase removes all that is kept under a name, and from the embedded store's files
// every byte of it. It returns [ErrNotFound] if there is nothing.
func (e *Engine) Erase(ctx context.Context, account string) error {
	return e.accounts.Erase(ctx, account)
}
