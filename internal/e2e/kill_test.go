package e2e

import (
	"flag"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
)

var kills = flag.Int("kills", 20, "how often to kill the server, on each store")

// A commit that was sent just before a kill may land just after it.
const awaitOrphans = `DO $$ BEGIN
	WHILE EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'tactus') LOOP
		PERFORM pg_sleep(0.005), pg_stat_clear_snapshot();
	END LOOP;
END $$`

func TestKillsLoseNothingAndRepeatNothing(t *testing.T) {
	onEachStore(t, func(t *testing.T, d *deployment) {
		w, r := newWorkload(d), d.serve()
		for range *kills {
			var killed atomic.Bool
			stop := w.load(r.Client, func(err error) bool { return killed.Load() && status(err) == 0 })
			w.await(rand.Int64N(100))
			time.Sleep(rand.N(20 * time.Millisecond))
			killed.Store(true)
			r.kill()
			if stop(); d.database != "" {
				pgtest.Exec(t, d.database, awaitOrphans)
			}
			r = d.serve()
			w.audit(r)
		}
		w.close(r)
		t.Logf("%d kills; %v", *kills, w)
	})
}
