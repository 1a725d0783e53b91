package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/bench/internal/rig"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/store"
)

// Calls would take hours to make so long a history, so each session is written straight
// to the store, in one edit.

const eventsPerSession = 10

type account struct {
	name    string
	version store.Version
	secret  []byte
}

// A writer submits edits without waiting for each.
type writer struct {
	*store.Store
	pending []*store.Commit
}

func (w *writer) submit(ctx context.Context, a *account, edit store.Edit) error {
	edit.Name, edit.From = a.name, a.version
	commit, err := w.Submit(ctx, edit)
	if err != nil {
		return err
	}
	if a.version, w.pending = commit.Version, append(w.pending, commit); len(w.pending) < 4096 {
		return nil
	}
	return w.wait(ctx)
}

func (w *writer) wait(ctx context.Context) error {
	for _, commit := range w.pending {
		if err := commit.Wait(ctx); err != nil {
			return err
		}
	}
	w.pending = nil
	return nil
}

func addAccounts(ctx context.Context, engine *tactus.Engine, n int) ([]account, error) {
	accounts, w := make([]account, n), writer{Store: admin.Of(engine).Store}
	for i := range accounts {
		a := &accounts[i]
		a.name = rig.Name(i)
		if err := w.submit(ctx, a, store.Edit{}); err != nil {
			return nil, err
		}
		key := store.NewHistoryKey(a.version)
		a.secret = key.Data
		if err := w.submit(ctx, a, store.Edit{Put: []store.Record{key}}); err != nil {
			return nil, err
		}
	}
	return accounts, w.wait(ctx)
}

func addSessions(ctx context.Context, engine *tactus.Engine, accounts []account, n int) error {
	const span = tactus.DefaultHistoryRetention
	w, rng, first := writer{Store: admin.Of(engine).Store}, rand.New(rand.NewPCG(1, 2)), engine.Now().Add(-span)
	for i := range n {
		a := &accounts[1+rng.IntN(len(accounts)-1)]
		if i%100 == 0 {
			a = &accounts[0]
		}
		id, err := w.NewID(ctx)
		if err != nil {
			return err
		}
		summary := history.Summary{ID: w.NewHandle(id), Started: first.Add(span / time.Duration(n) * time.Duration(i)), Browser: "known"}
		edit := store.HistoryEdit{Secret: a.secret}
		for _, e := range visit(rng, summary.Started) {
			summary.Note(e)
			summary.Ended, summary.Last, summary.Verdict, summary.Keystrokes = e.Time, e.Time, e.Verdict, e.Keystrokes
			edit.Events = append(edit.Events, store.Event{Session: id, Time: e.Time, Tags: store.Tags(e.Tags()), Data: e.Bytes()})
		}
		edit.Summaries = []store.Summary{{Session: id, Started: summary.Started, Tags: store.Tags(summary.Marks), Data: summary.Bytes()}}
		if err := w.submit(ctx, a, store.Edit{History: edit}); err != nil {
			return err
		}
	}
	return w.wait(ctx)
}

// visit returns a start, two changes of verdict, six checks and an end. Two channels
// give evidence, and the start and each check have an address. One visit in ten is
// challenged, and one in a hundred is taken over.
func visit(rng *rand.Rand, start time.Time) (events []history.Event) {
	from := map[string]string{"ip": fmt.Sprintf("198.51.%d.%d", rng.IntN(256), rng.IntN(256))}
	e := history.Event{Time: start, Result: decide.Abstain(decide.Insufficient, decide.NoTyping), Action: "challenge", Browser: "known"}
	add := func(t history.Type, context map[string]string) {
		e.Type, e.Context = t, context
		events, e.Time = append(events, e), e.Time.Add(rand.N(time.Minute))
	}
	judge := func(verdict decide.Verdict, score float64, action string, reasons ...decide.Reason) {
		e.Result = decide.Result{Verdict: verdict, Score: score, Keystrokes: 150 + rng.IntN(500), Reasons: reasons}
		e.Person, e.Device = decide.Finding{Verdict: verdict, Score: score}, decide.Finding{Verdict: decide.Match, Score: 3.5}
		e.Parts = []decide.Part{{Channel: "typing", Score: score / 2, Count: e.Keystrokes}, {Channel: "pointer", Score: score / 2, Count: 2400}}
		e.Action, e.Evidence, e.Support = action, e.Time, score
		add(history.Verdict, nil)
	}
	check := func(level, label string) {
		e.Level, e.Proof, e.Label = level, "good", label
		add(history.Check, from)
	}
	add(history.Start, from)
	judge(decide.Match, 5, "allow")
	for range 5 {
		check("low", "browse")
	}
	switch luck := rng.IntN(100); {
	case luck == 0:
		judge(decide.Mismatch, -8, "challenge", decide.DifferentPerson)
	case luck < 10:
		judge(decide.Uncertain, 1, "challenge", decide.WeakEvidence)
	default:
		judge(decide.Uncertain, 1, "allow", decide.WeakEvidence)
	}
	check("normal", "transfer")
	e.Cause = history.EndedBySite
	add(history.End, nil)
	return events
}
