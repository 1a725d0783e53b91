package tactus_test

import (
	"crypto/ecdh"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
	"github.com/tactus-auth/tactus/timeline"
)

// unlikeKeyboards are told apart whoever types on them.
var unlikeKeyboards = []simulate.Device{
	usbKeyboard, laptopKeyboard,
	{Scan: 11.7, PressJitter: 0.2, ReleaseJitter: 0.2},
	{Scan: 3.1, Spacing: 9, PressJitter: 0.2, ReleaseJitter: 0.2},
	{Scan: 14.2, ReleaseDelay: 5, PressJitter: 0.2, ReleaseJitter: 0.2},
}

// inTenths gives typing the tenths of a millisecond that Chromium reports.
func inTenths(typing timeline.Timeline) timeline.Timeline {
	finer := func(ms float64) float64 {
		return math.Round(10*ms+float64(rand.NewPCG(1, uint64(ms)).Uint64()%10)) / 10
	}
	return typing.Map(func(k timeline.Keystroke) timeline.Keystroke {
		return timeline.Keystroke{Press: finer(k.Press), Release: finer(k.Release)}
	})
}

// A history is what an account has been through, spread evenly over its devices.
type history struct{ devices, enrolled, visits int }

func (h history) live(t *testing.T, engine *tactus.Engine, subject int) {
	session := 0
	typing := func(device, keystrokes int) timeline.Timeline {
		session++
		return inTenths(crowd.SessionOn(unlikeKeyboards[device%h.devices], subject, session, keystrokes))
	}
	var samples []tactus.Sample
	for device := range h.devices {
		samples = append(samples, tactus.Sample{Account: nameOf(subject), Typing: typing(device, h.enrolled/h.devices)})
	}
	must.Have(engine.EnrollAll(t.Context(), samples))(t)
	for visit := range h.visits {
		s := must.Have(engine.StartSession(t.Context(), nameOf(subject), false))(t)
		for seq, keys := range typing(visit, 450).Segments {
			if err := engine.AddBatch(t.Context(), s.Token, tactus.Batch{Stream: fmt.Sprint("page", seq), Keys: keys, TimerStep: 0.1}); err != nil {
				t.Fatal(err)
			}
		}
		if err := engine.EndSession(t.Context(), s.ID); err != nil {
			t.Fatal(err)
		}
	}
}

// bytesOnDisk returns what a closed store takes, with its indexes.
func bytesOnDisk(t *testing.T, o store.Options) (size int64) {
	if o.Database == "" {
		return must.Have(os.Stat(filepath.Join(o.Dir, "tactus.db")))(t).Size()
	}
	conn := must.Have(pgx.Connect(t.Context(), o.Database))(t)
	defer func() { _ = conn.Close(t.Context()) }()
	const query = `SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class WHERE relname LIKE 'tactus%' AND relkind = 'r'`
	if err := conn.QueryRow(t.Context(), query).Scan(&size); err != nil {
		t.Fatal(err)
	}
	return size
}

// bytesEach returns by how much a store grows for each copy of some accounts and
// their states. It takes many, since a database grows by whole pages.
func bytesEach(t *testing.T, o store.Options, accounts []store.Account, states []store.State) int64 {
	ctx, rng := t.Context(), rand.New(rand.NewPCG(1, 2))
	add := func(copies int) int64 {
		s, originals := must.Have(store.Open(ctx, o))(t), map[string]int{}
		for i := range copies {
			originals[fmt.Sprintf("%x@example.com", rng.Uint64())] = i % len(accounts)
		}
		names := slices.Sorted(maps.Keys(originals))
		err := s.UpdateMany(ctx, names, func(a *store.Account) error {
			a.Profile, a.Cache = accounts[originals[a.Name]].Profile, accounts[originals[a.Name]].Cache
			return nil
		})
		for _, name := range names {
			edit := store.Edit{Name: name}
			for _, r := range states[originals[name]].Records {
				if r.Kind != store.HistoryKey { // The history is measured apart.
					edit.Put = append(edit.Put, store.Record{ID: must.Have(s.NewID(ctx))(t), Kind: r.Kind, Data: r.Data})
				}
			}
			must.Have(s.Submit(ctx, edit))(t)
		}
		if err := errors.Join(err, s.Close()); err != nil {
			t.Fatal(err)
		}
		return bytesOnDisk(t, o)
	}
	const copies = 200
	before := add(copies / 2)
	return (add(copies) - before) / copies
}

func TestBytesForAnAccount(t *testing.T) {
	const subjects, goal = 4, 20_000
	for _, c := range []struct {
		name string
		history
		onPostgres int64 // where long values waste part of a page
	}{
		{"typical", history{1, 600, 3}, goal},
		{"mature", history{1, 2400, 16}, goal},
		{"mature on two devices", history{2, 2400, 16}, goal},
		{"with a full sketch", history{1, 7000, 16}, goal},
		{"with a full sketch on two devices", history{2, 7000, 16}, 22_000},
		{"with a full sketch on five", history{5, 7000, 20}, 24_000},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			engine := must.Have(tactus.Open(t.Context(), tactus.Config{Dir: dir}))(t)
			lived := must.Have(store.Open(t.Context(), store.Options{Dir: dir}))(t)
			defer func() { _, _ = engine.Close(), lived.Close() }()
			accounts, states := make([]store.Account, subjects), make([]store.State, subjects)
			for i := range subjects {
				c.live(t, engine, i)
				accounts[i], states[i] = must.Have(lived.Get(t.Context(), nameOf(i)))(t), must.Have(lived.State(t.Context(), nameOf(i)))(t)
			}
			o, limit := store.Options{Dir: t.TempDir()}, int64(goal)
			if *onPostgres {
				o, limit = store.Options{Database: pgtest.URL(t), Key: must.Have(store.ParseKey(pgtest.Key))(t)}, c.onPostgres
			}
			size := bytesEach(t, o, accounts, states)
			if t.Logf("an account takes %d bytes", size); size >= limit {
				t.Errorf("want under %d", limit)
			}
		})
	}
}

func TestAFullProfileWithEveryChannel(t *testing.T) {
	dir, ctx, name := t.TempDir(), t.Context(), nameOf(0)
	engine, stored := must.Have(tactus.Open(ctx, tactus.Config{Dir: dir}))(t), must.Have(store.Open(ctx, store.Options{Dir: dir}))(t)
	defer func() { _, _ = engine.Close(), stored.Close() }()
	history{1, 7000, 4}.live(t, engine, 0)

	var tapped table.Sample
	tapped.SetTaps(crowd.Taps(0, 0, 3000))
	samples := []tactus.Sample{
		{Account: name, Typing: table.InferKeys([]table.Sample{tapped}).Keyless(tapped, true)},
		pointing(name, crowd.PointerOn(simulate.Mouse{Poll: 8, Frame: simulate.DisplayFrame, Jitter: 1.5, Gain: 1}, 0, 0, 50_000)),
	}
	for field := range 8 {
		samples = append(samples, tactus.Sample{Account: name, Input: tactus.Input{}.WithEntries(crowd.Entries(0, field, fmt.Sprint(field), address, 40)...)})
	}
	must.Have(engine.EnrollAll(ctx, samples))(t)
	for range 20 {
		key := must.Have(ecdh.P256().GenerateKey(nil))(t).PublicKey().Bytes()
		s := must.Have(engine.StartSession(ctx, name, true))(t)
		must.Succeed(t, engine.AddBatch(ctx, s.Token, tactus.Batch{Browser: base64.RawURLEncoding.EncodeToString(key)}))
		must.Succeed(t, engine.EndSession(ctx, s.ID))
	}

	a, channels := must.Have(engine.Account(ctx, name))(t), map[string]int{}
	for _, d := range a.Devices {
		channels[d.Channel] += d.Stored
	}
	if len(channels) != 4 || channels["pointer"] < 11_700 || len(a.Browsers) == 0 {
		t.Fatalf("the profile holds %v, and %d browsers", channels, len(a.Browsers))
	}
	checkSummaries(t, engine)
	kept := must.Have(stored.Get(ctx, name))(t)
	size := len(kept.Profile) + len(kept.Cache.Vectors)
	if t.Logf("%v and %d browsers take %d bytes, of which %d are cached", channels, len(a.Browsers), size, len(kept.Cache.Vectors)); size >= 40_000 {
		t.Error("want under 40,000")
	}
}
