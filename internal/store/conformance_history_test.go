package store

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

func TestHistoryConformance(t *testing.T) {
	for name, test := range map[string]func(*testing.T, database){
		"filters and pages":        testHistoryFilters,
		"a slow commit is no gap":  testSlowCommitIsNoGap,
		"following racing writers": testFollowingTheHistory,
		"erasure and pruning":      testHistoryErasureAndPruning,
		"rotation and restore":     testHistoryRotationAndRestore,
		"damage":                   testHistoryDamage,
	} {
		for kind, newDatabase := range backends {
			t.Run(kind+"/"+name, func(t *testing.T) { test(t, newDatabase(t)) })
		}
	}
}

var historyBegins = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// A historian adds to the history of one name.
type historian struct {
	*Store
	name    string
	version Version
	secret  []byte
}

func newHistorian(t testing.TB, s *Store, name string) *historian {
	version := commit(t, s, Edit{Name: name, Put: []Record{newRecord(t, s, Screening, "")}})
	key := NewHistoryKey(version)
	return &historian{s, name, commit(t, s, Edit{Name: name, From: version, Put: []Record{key}}), key.Data}
}

// session adds one that starts some days in, with an event for each text, an hour apart.
func (h *historian) session(t testing.TB, day int, tags Tags, texts ...string) ID {
	id, start := must.Get(h.NewID(t.Context())), historyBegins.AddDate(0, 0, day)
	edit := HistoryEdit{Secret: h.secret, Summaries: []Summary{{Session: id, Started: start, Tags: tags, Data: []byte("of " + h.name)}}}
	for i, text := range texts {
		edit.Events = append(edit.Events, Event{Session: id, Time: start.Add(time.Duration(i) * time.Hour), Tags: 1 << i, Data: []byte(text)})
	}
	h.version = commit(t, h.Store, Edit{Name: h.name, From: h.version, History: edit})
	return id
}

// eventTexts follows a query through its pages, and returns the last cursor too.
func eventTexts(t testing.TB, s *Store, q EventQuery) (texts []string, _ int64) {
	t.Helper()
	for q.Limit = max(q.Limit, 2); ; {
		page := must.Have(s.Events(t.Context(), q))(t)
		for _, e := range page.Events {
			if texts = append(texts, string(e.Data)); string(e.Summary) != "of "+e.Account {
				t.Errorf("an event of %s has the summary %q", e.Account, e.Summary)
			}
		}
		if q.Cursor = page.Next; !page.More {
			return texts, q.Cursor
		}
	}
}

func wantEvents(t *testing.T, s *Store, q EventQuery, want ...string) (cursor int64) {
	t.Helper()
	got, cursor := eventTexts(t, s, q)
	if !slices.Equal(got, want) {
		t.Errorf("%+v gave %q, want %q", q, got, want)
	}
	return cursor
}

func testHistoryFilters(t *testing.T, db database) {
	s := db.open(t)
	empty := wantEvents(t, s, EventQuery{})
	ann, bob := newHistorian(t, s, "ann"), newHistorian(t, s, "bob")
	first, second, third := ann.session(t, 0, 4|1<<41, "a", "b", "c"), bob.session(t, 1, Notable|4, "d", "e"), ann.session(t, 2, Notable, "f")
	wantEvents(t, s, EventQuery{Cursor: empty}, "a", "b", "c", "d", "e", "f")
	wantEvents(t, s, EventQuery{Backwards: true}, "f", "e", "d", "c", "b", "a")
	for _, c := range []struct {
		HistoryFilter
		events    []string
		summaries []ID
	}{
		{HistoryFilter{Account: "ann"}, []string{"a", "b", "c", "f"}, []ID{third, first}},
		{HistoryFilter{Account: "nobody"}, nil, nil},
		{HistoryFilter{Session: second}, []string{"d", "e"}, []ID{second}},
		{HistoryFilter{Since: historyBegins.Add(25 * time.Hour)}, []string{"e", "f"}, []ID{third}},
		{HistoryFilter{Since: historyBegins.Add(1), Until: historyBegins.Add(25 * time.Hour)}, []string{"b", "c", "d"}, []ID{second}},
		{HistoryFilter{Tags: []Tags{1 << 41}}, nil, []ID{first}},
		{HistoryFilter{Tags: []Tags{Notable}}, []string{"a", "d", "f"}, []ID{third, second}},
		{HistoryFilter{Tags: []Tags{1 | 2, 2 | 4 | 1<<40}}, []string{"b", "e"}, []ID{second}},
	} {
		wantEvents(t, s, EventQuery{HistoryFilter: c.HistoryFilter}, c.events...)
		var got []ID
		for q := (SummaryQuery{HistoryFilter: c.HistoryFilter, Limit: 1}); ; {
			page, next, err := s.Summaries(t.Context(), q)
			must.Succeed(t, err)
			for _, summary := range page {
				got = append(got, summary.Session)
			}
			if q.After = next; next == (SummaryCursor{}) {
				break
			}
		}
		if !slices.Equal(got, c.summaries) {
			t.Errorf("%+v gave the summaries %v, want %v", c.HistoryFilter, got, c.summaries)
		}
	}

	event := HistoryEdit{Secret: ann.secret, Events: []Event{{Session: third, Data: []byte("g")}}}
	if commit(t, s, Edit{Name: "ann", From: ann.version, History: event}) != ann.version {
		t.Error("an event alone changed the state's version")
	}
	wantError(t, submit(t, s, Edit{Name: "ann", From: Version{ann.version.id, 1}, History: event}).Wait(t.Context()), ErrConflict)
}

func testSlowCommitIsNoGap(t *testing.T, db database) {
	s, other, ctx := db.open(t), db.open(t), t.Context()
	if s.backend.writers() == 1 {
		t.Skip("its commits are in order")
	}
	ann, bob := newHistorian(t, s, "ann"), newHistorian(t, other, "bob")
	session, numbered, release := ann.session(t, 0, 0), make(chan struct{}), make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() {
		must.Succeed(t, s.write(ctx, []string{"ann"}, func(tx transaction, k *keyring) error {
			err := k.putHistory(ctx, tx, ann.version.id, HistoryEdit{Secret: ann.secret, Events: []Event{{Session: session, Data: []byte("slow")}}})
			_, sendErr := tx.apiKeys(ctx)
			close(numbered)
			<-release
			return errors.Join(err, sendErr)
		}))
	})
	<-numbered
	bob.session(t, 0, 0, "quick")
	time.AfterFunc(100*time.Millisecond, func() { close(release) })
	wantEvents(t, other, EventQuery{}, "slow", "quick")
	wg.Wait()
}

func testFollowingTheHistory(t *testing.T, db database) {
	const writers, each = 6, 20
	stores := []*Store{db.open(t), db.open(t)}
	var done atomic.Int32
	for w := range writers {
		h := newHistorian(t, stores[w%2], fmt.Sprint(w))
		go func() {
			defer done.Add(1)
			for i := range each {
				h.session(t, 0, 0, fmt.Sprint(w, " ", i))
			}
		}()
	}
	var seen []string
	for q, last := (EventQuery{Limit: 7}), false; !last; {
		last = done.Load() == writers
		texts, cursor := eventTexts(t, stores[0], q)
		seen, q.Cursor = append(seen, texts...), cursor
	}
	if wantEvents(t, stores[1], EventQuery{Limit: 100}, seen...); len(seen) != writers*each {
		t.Errorf("saw %d events, want %d", len(seen), writers*each)
	}
}

func testHistoryErasureAndPruning(t *testing.T, db database) {
	s, ctx := db.open(t), t.Context()
	ann, bob := newHistorian(t, s, "ann"), newHistorian(t, s, "bob")
	ann.session(t, 0, 0, "old")
	ann.session(t, 0, Live, "old and live")
	ann.session(t, 2, 0, "new")
	bob.session(t, 2, 0, "bob's")
	must.Succeed(t, s.PruneHistory(ctx, historyBegins.AddDate(0, 0, 1)))
	cursor := wantEvents(t, s, EventQuery{}, "old and live", "new", "bob's")
	must.Succeed(t, s.Erase(ctx, "bob"))
	if left := must.Have(queryOne(ctx, s.backend, oneColumn[int], `SELECT (SELECT count(*) FROM tactus_events) + (SELECT count(*) FROM tactus_summaries)`))(t); left != 4 {
		t.Errorf("%d rows are left, want 4", left)
	}
	ann.session(t, 3, 0, "next") // which must not take the erased event's number
	wantEvents(t, s, EventQuery{Cursor: cursor}, "next")
	if db.Dir != "" && bytes.Contains(allBytes(t, db.Dir), []byte("of ann")) {
		t.Error("the history is stored in the clear")
	}
}

func testHistoryRotationAndRestore(t *testing.T, db database) {
	s, ctx := db.withKeys(db.Key, &Key{2}).open(t), t.Context()
	ann, bob := newHistorian(t, s, "ann"), newHistorian(t, s, "bob")
	ann.session(t, 0, Notable, "a", "b")
	bob.session(t, 1, 0, "c")
	must.Have(s.Rotate(ctx))(t)
	db = db.withKeys(&Key{2}, nil)
	before := must.Have(db.open(t).Events(ctx, EventQuery{Limit: 9}))(t)

	var file bytes.Buffer
	must.Have(s.Backup(ctx, &file, BackupOptions{}))(t)
	ann.session(t, 2, 0, "lost")
	cursor := wantEvents(t, s, EventQuery{}, "a", "b", "c", "lost")
	must.Succeed(t, s.Erase(ctx, "bob"))
	for into, kept := range map[*database]int{&db: 2, new(backends["sqlite"](t)): 3} {
		backup := must.Have(OpenBackup(bytes.NewReader(file.Bytes()), &Key{2}, Options{}))(t)
		must.Have(Restore(ctx, Options(*into), backup, RestoreOptions{Replace: true}))(t)
		restored := into.open(t)
		if got := must.Have(restored.Events(ctx, EventQuery{Limit: 9}))(t); !reflect.DeepEqual(got.Events, before.Events[:kept]) {
			t.Errorf("restored %+v, want the first %d of %+v", got.Events, kept, before.Events)
		}
		(&historian{restored, "ann", must.Have(restored.Version(ctx, "ann"))(t), ann.secret}).session(t, 3, 0, "after")
		wantEvents(t, restored, EventQuery{Cursor: cursor}, "after")
		wantEvents(t, restored, EventQuery{HistoryFilter: HistoryFilter{Since: historyBegins.AddDate(0, 0, 3)}}, "after")
	}
}

func testHistoryDamage(t *testing.T, db database) {
	s, ctx := db.open(t), t.Context()
	newHistorian(t, s, "ann").session(t, 0, 0, "a", "b", "c")
	must.Succeed(t, s.write(ctx, nil, func(tx transaction, _ *keyring) error {
		return tx.exec(ctx, `UPDATE tactus_events SET time = time + 1 WHERE tags = 2`)
	}))
	wantEvents(t, s, EventQuery{}, "a", "c")
	damaged := must.Have(s.Scan(ctx))(t)
	if len(damaged) != 1 || damaged[0].Account != "ann" {
		t.Errorf("the scan found %+v", damaged)
	}
	must.Succeed(t, s.RemoveDamaged(ctx, damaged))
	must.Have(s.Backup(ctx, new(bytes.Buffer), BackupOptions{}))(t)
	wantEvents(t, s, EventQuery{}, "a", "c")
}
