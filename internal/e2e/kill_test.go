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
		l, r := newLedger(d), d.serve()
		for range *kills {
			var killed atomic.Bool
			stop := l.load(r.Client, func(err error) bool { return killed.Load() && status(err) == 0 })
			l.await(rand.Int64N(100))
			time.Sleep(rand.N(20 * time.Millisecond))
			killed.Store(true)
			r.kill()
			if stop(); d.database != "" {
				pgtest.Exec(t, d.database, awaitOrphans)
			}
			r = d.serve()
			l.audit(r)
		}
		l.close(r)
		t.Logf("%d kills; %v", *kills, l)
	})
}
