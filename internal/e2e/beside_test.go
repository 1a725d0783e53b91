package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

const nextKey = "dGhlIG5leHQga2V5LCBhbHNvIGZvciB0ZXN0cyBvbmw="

func (d *deployment) enrollFromFile(account string, person int) {
	d.t.Helper()
	var table strings.Builder
	table.WriteString("press_ms,release_ms\n")
	for _, k := range typed(person, 0, enrolled) {
		fmt.Fprintf(&table, "%v,%v\n", k[0], k[1])
	}
	path := filepath.Join(d.t.TempDir(), "typing.csv")
	must.Succeed(d.t, os.WriteFile(path, []byte(table.String()), 0o600))
	d.cli("enroll", path, "--account", account)
}

func TestCommandsWorkBesideALoadedServer(t *testing.T) {
	onEachStore(t, func(t *testing.T, d *deployment) {
		d.env = append(d.env, "TACTUS_NEW_ENCRYPTION_KEY="+nextKey)
		ctx, r, w := t.Context(), d.serve(), newWorkload(d)
		backup := filepath.Join(t.TempDir(), "backup")
		stop := w.load(r.Client, noneExpected)
		w.await(50)

		// The server has each account in memory before a command changes it.
		sessions := map[string]client.NewSession{}
		for person, name := range []string{"ann", "bob"} {
			sessions[name] = must.Have(r.StartSession(ctx, name, false))(t)
			d.enrollFromFile(name, person)
		}
		ann := batches(sessions["ann"].Token, "", typed(0, 1, 2*returned))
		sendsAndMatches := func(batches []client.Batch, keystrokes int) {
			t.Helper()
			for _, batch := range batches {
				must.Succeed(t, r.AddBatch(ctx, batch))
			}
			if got := must.Have(r.CheckSession(ctx, sessions["ann"].ID, 0))(t); got.Action != client.Allow || got.Keystrokes != keystrokes {
				t.Errorf("want %d keystrokes allowed, got %+v", keystrokes, got)
			}
		}
		wantErased := func(name string) {
			t.Helper()
			if err := errorOf(r.CheckSession(ctx, sessions[name].ID, 0)); status(err) != http.StatusNotFound || r.learnt(name) > 0 {
				t.Errorf("%s has learnt %d keystrokes, and a check gives %v", name, r.learnt(name), err)
			}
		}
		sendsAndMatches(ann[:len(ann)/2], returned)
		d.cli("backup", backup)
		d.cli("accounts", "erase", "bob")
		wantErased("bob")
		sessions["cat"] = must.Have(r.StartSession(ctx, "cat", true))(t)
		d.enrollFromFile("cat", 2)

		d.cli("rotate-key")
		sendsAndMatches(ann[len(ann)/2:], 2*returned)
		w.await(50)
		stop()
		old := d.env
		d.env = append(d.env, "TACTUS_ENCRYPTION_KEY="+nextKey, "TACTUS_NEW_ENCRYPTION_KEY=")
		w.close(d.serve()) // which has only the new key
		d.env = old

		stop = keepEnrolling(r)
		d.cli("restore", backup, "--replace")
		stop()
		wantErased("bob")
		wantErased("cat")
		if got := must.Have(r.CheckSession(ctx, sessions["ann"].ID, 0))(t); got.Action != client.Challenge || got.Keystrokes != returned {
			t.Errorf("the session is restored as %+v", got)
		}
		sendsAndMatches(ann, 2*returned)
	})
}

// keepEnrolling is a load that a restore cannot make wrong. It is stopped only
// once more calls have worked.
func keepEnrolling(r replica) (stop func()) {
	var calls atomic.Int64
	var stopped atomic.Bool
	var wg sync.WaitGroup
	keys := typed(3, 0, 100)
	for range customers {
		wg.Go(func() {
			for !stopped.Load() {
				if _, err := r.Enroll(r.t.Context(), fmt.Sprint("newcomer-", calls.Add(1)), keys); err != nil {
					r.t.Error(err)
					return
				}
			}
		})
	}
	r.t.Cleanup(wg.Wait)
	return func() {
		goal := calls.Load() + 2*customers
		browsertest.Wait(r.t, "more enrolments", func() bool { return calls.Load() >= goal || r.t.Failed() })
		stopped.Store(true)
		wg.Wait()
	}
}
