package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

// A follower reads the history as a log system would.
type follower struct {
	cursor string
	events []client.HistoryEvent
}

func (f *follower) catchUp(r replica) {
	for more := true; more; {
		page := must.Have(r.History(r.t.Context(), client.HistoryQuery{Cursor: f.cursor, Limit: 50}))(r.t)
		f.events, f.cursor, more = append(f.events, page.Events...), page.Next, page.More
	}
}

func TestEveryAnsweredCheckIsInTheHistoryAfterAKill(t *testing.T) {
	onEachStore(t, func(t *testing.T, d *deployment) {
		survivor, ctx := d.serve(), t.Context()
		var log follower
		var answered sync.Map // labels
		var sent, count atomic.Int64
		for range 4 {
			victim := d.serve()
			var killed atomic.Bool
			var wg sync.WaitGroup
			for i := range 8 {
				id := must.Have(survivor.StartSession(ctx, fmt.Sprint("customer ", i/2), true))(t).ID
				wg.Go(func() {
					for to := []replica{victim, survivor}[i%2]; !killed.Load(); {
						label := fmt.Sprint("\x1b[2J\n", sent.Add(1))
						if _, err := to.Check(ctx, id, client.Check{Label: label, Context: map[string]string{"ip\n": label}}); err == nil {
							answered.Store(label, nil)
							count.Add(1)
						}
					}
				})
			}
			goal := count.Load() + 150
			browsertest.Wait(t, "some checks", func() bool { log.catchUp(survivor); return count.Load() >= goal })
			victim.kill()
			killed.Store(true)
			wg.Wait()
		}
		survivor.kill()
		log.catchUp(d.serve())

		kept := map[string]int{}
		for _, e := range log.events {
			if kept[e.Label]++; e.Type == "check" && (kept[e.Label] > 1 || e.Context["ip\n"] != e.Label) {
				t.Errorf("%+v is repeated or changed", e)
			}
		}
		for label := range answered.Range {
			if kept[label.(string)] == 0 {
				t.Errorf("the check %q was answered, and is not in the history", label)
			}
		}
		t.Logf("%d checks were sent, %d answered and %d kept", sent.Load(), count.Load(), len(kept)-1)

		// The command gives the same events, and no control characters.
		middle := len(log.events) / 2
		var printed []client.HistoryEvent
		for line := range bytes.Lines(d.cli("history", "--json", "--cursor", log.events[middle].Cursor)) {
			printed = append(printed, client.HistoryEvent{})
			must.Succeed(t, json.Unmarshal(line, &printed[len(printed)-1]))
		}
		if !slices.EqualFunc(printed, log.events[middle+1:], func(a, b client.HistoryEvent) bool { return a.Cursor == b.Cursor && a.Label == b.Label }) {
			t.Errorf("the command printed %d events, and the API gave %d", len(printed), len(log.events)-middle-1)
		}
		table := d.cli("history", "--account", "customer 0", "--type", "check", "--since", "1h", "--limit", "3")
		if bytes.Count(table, []byte("\n")) != 4 || bytes.ContainsRune(table, '\x1b') {
			t.Errorf("the command printed %q", table)
		}
	})
}
