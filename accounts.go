package tactus

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/tactus-auth/tactus/internal/profile"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/timeline"
)

// An Account is all that is kept about one person.
type Account struct {
	Name       string    `json:"account"`
	Keystrokes int       `json:"keystrokes"` // learnt from, on all its devices
	Ready      bool      `json:"ready"`      // whether any device has MinProfile keystrokes
	Created    time.Time `json:"created_at"`
	Updated    time.Time `json:"updated_at"`
	Devices    []Device  `json:"devices"`
}

// A Device is one keyboard and computer that an account's owner has typed on.
type Device struct {
	ID int `json:"id"`

	// Mode is "full", "no_holds", "coarse_timer", "coarse_timer_no_holds" or "touch".
	Mode       string    `json:"mode"`
	Keystrokes int       `json:"keystrokes"` // learnt from
	Stored     int       `json:"stored_keystrokes"`
	LastUsed   time.Time `json:"last_used"` // to the day

	// Typing is the sample of those keystrokes that is stored, in runs that are
	// each shifted by whole seconds.
	Typing timeline.Timeline `json:"-"`
}

// An Export is an account in a form whose JSON includes the stored timings.
type Export struct {
	Account
	Devices []DeviceExport `json:"devices"`

	// Presses are the batches that [Engine.AddPresses] has kept.
	Presses [][]KeyedPress `json:"presses,omitempty"`
}

// A DeviceExport is a device and its timings, as runs of [press, release].
type DeviceExport struct {
	Device
	Runs [][][2]float64 `json:"runs"`

	// Touches has an entry for each keystroke of the runs, in the mode "touch".
	Touches []timeline.NullableTouch `json:"touches,omitempty"`
}

// Export returns everything in a. [Engine.Export] adds any presses with keys.
func (a Account) Export() Export {
	export := Export{Account: a, Devices: make([]DeviceExport, len(a.Devices))}
	for i, d := range a.Devices {
		export.Devices[i].Device = d
		for _, touch := range d.Typing.Touches {
			export.Devices[i].Touches = append(export.Devices[i].Touches, touch.Nullable())
		}
		for _, segment := range d.Typing.Segments {
			run := make([][2]float64, len(segment))
			for j, k := range segment {
				run[j] = [2]float64{k.Press, k.Release}
			}
			export.Devices[i].Runs = append(export.Devices[i].Runs, run)
		}
	}
	return export
}

// Account returns the named account, or [ErrNotFound].
func (e *Engine) Account(ctx context.Context, name string) (Account, error) {
	if err := e.settle(ctx, name); err != nil {
		return Account{}, err
	}
	stored, err := e.load(ctx, name)
	if err != nil {
		return Account{}, err
	}
	return describe(stored)
}

// Accounts yields every account, sorted by name.
func (e *Engine) Accounts(ctx context.Context) iter.Seq2[Account, error] {
	return func(yield func(Account, error) bool) {
		if err := e.settleAll(ctx); err != nil {
			yield(Account{}, err)
			return
		}
		store.List(ctx, e.store, describe)(yield)
	}
}

// An AccountPage is part of the list of accounts that a search found.
type AccountPage struct {
	Names []string
	Total int // on all pages

	// Next is what the next page comes after, or empty if there is none.
	Next string
}

// FindAccounts returns up to limit names, in order, that come after a name and
// contain part in any letter case. The first call reads every name into memory,
// since the store cannot search what it has encrypted.
func (e *Engine) FindAccounts(ctx context.Context, part, after string, limit int) (AccountPage, error) {
	if limit < 1 {
		return AccountPage{}, invalid("the limit must be at least 1, not %d", limit)
	}
	page, err := e.search.Find(ctx, part, after, limit)
	return AccountPage(page), err
}

func describe(stored store.Account) (Account, error) {
	p, err := profile.Parse(stored.Profile)
	if err != nil {
		return Account{}, aboutAccount(stored.Name, err)
	}
	account := Account{Name: stored.Name, Created: stored.Created.UTC(), Updated: stored.Updated.UTC(), Devices: []Device{}}
	for _, d := range p.Merged().Devices {
		typing := d.AllTyping()
		typing.TimerStep = d.Mode.TimerStep() // so that it would enrol in the same mode
		account.Keystrokes += d.AllLearnt()
		account.Ready = account.Ready || d.Keystrokes() >= MinProfile
		account.Devices = append(account.Devices, Device{d.ID, string(d.Mode), d.AllLearnt(), typing.Len(), d.LastUsed, typing})
	}
	slices.SortFunc(account.Devices, func(a, b Device) int { return a.ID - b.ID })
	return account, nil
}

// RemoveDevice forgets one of an account's devices and the typing from it. Live
// sessions that taught it lose their trust, or they would bring it back. If
// there is no such account or device, it returns [ErrNotFound].
func (e *Engine) RemoveDevice(ctx context.Context, account string, id int) error {
	if _, err := e.load(ctx, account); err != nil {
		return err
	}
	return e.updateOrCreate(ctx, account, func(c *change) error {
		c.settle(nil)
		p := c.editProfile()
		for _, s := range c.sessions {
			if p.Teaches(profile.Source(s.id), id) {
				s.StopTeaching()
				c.save(s)
			}
		}
		if !p.Remove(id) {
			return aboutAccount(account, kindError{fmt.Errorf("it has no device %d", id), ErrNotFound})
		}
		c.edit.Log = store.DeviceRemoved
		return nil
	})
}

// Erase removes an account with its sessions, its memory of typing seen, its
// presses and its notifications, and from the embedded store's files every byte
// of them. It returns [ErrNotFound] if there is none.
func (e *Engine) Erase(ctx context.Context, account string) error {
	err := e.store.Erase(ctx, account)
	e.dossiers.evict(func(name string, _ time.Time) bool { return name == account })
	if err == nil {
		err = e.search.ForgetErased(ctx)
	}
	return aboutAccount(account, err)
}
