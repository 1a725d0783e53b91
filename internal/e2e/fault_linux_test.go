package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
)

// A fault is something that happens to a store, and is then put right.
type fault struct {
	begin, end func()
	hangs      bool // whether calls fail only at their deadlines
	readable   bool // whether only writes fail
}

func TestFaultsFailClosedAndPass(t *testing.T) {
	behindRelay := func(end func(*relay)) func(*testing.T) {
		return func(t *testing.T) {
			network := newRelay(t, pgtest.URL(t))
			d := deploy(t, network.url)
			testFault(d, d.serve(), d.serve(), fault{begin: network.freeze, end: func() { end(network) }, hangs: true})
		}
	}
	takingOnly := func(records string) func(*testing.T) {
		return func(t *testing.T) {
			d := deploy(t, pgtest.URL(t))
			alter := func(how string) func() {
				return func() { pgtest.Exec(t, d.database, "ALTER TABLE tactus_records "+how) }
			}
			testFault(d, d.serve(), d.serve(), fault{readable: true, begin: alter("ADD CONSTRAINT disk_full CHECK (" + records + ") NOT VALID"), end: alter("DROP CONSTRAINT disk_full")})
		}
	}
	together(t, map[string]func(*testing.T){
		"postgres frozen":      behindRelay((*relay).thaw),
		"postgres unreachable": behindRelay((*relay).failOver),
		"postgres stopped": func(t *testing.T) {
			database := startPostgres(t)
			d := deploy(t, database.url)
			testFault(d, d.serve(), d.serve(), fault{begin: func() { database.do("stop") }, end: func() { database.do("start") }})
		},
		// As on a real disk, small rows still fit in the pages that the tables have.
		"postgres all but full":       takingOnly("length(body) < 100"),
		"postgres refusing one table": takingOnly("false"),
		"sqlite on a full disk": func(t *testing.T) {
			d := deploy(t, "")
			one, other := d.serve(), d.serve()
			limitFiles := func(size uint64) func() {
				return func() {
					for _, r := range []replica{one, other} {
						must.Succeed(t, unix.Prlimit(r.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
					}
				}
			}
			// That leaves room for what the servers print, and none for a page of the store.
			testFault(d, one, other, fault{begin: limitFiles(4096), end: limitFiles(unix.RLIM_INFINITY), readable: true})
		},
	})
}

// testFault has a stranger take over an allowed session during a fault, under load.
// Only one of the two servers sees the stranger's batches.
func testFault(d *deployment, one, other replica, f fault) {
	t, ctx, w := d.t, d.t.Context(), newWorkload(d)
	// The workload audits the log of all that backends do, so ann comes another way.
	d.enrollFromFile("ann", 0)
	session := must.Have(one.StartSession(ctx, "ann", false))(t)
	for _, batch := range batches(session.Token, "owner", typed(0, 1, returned)) {
		must.Succeed(t, one.AddBatch(ctx, batch))
	}
	authorize := func(r replica) error {
		_, err := r.get("/v1/auth", "Cookie", sessionCookie+"="+session.ID, "X-Tactus-Account", "ann")
		return err
	}
	stolen := batches(session.Token, "stranger", typed(1, 0, takenOver))

	if f.hangs {
		w.plans = slices.DeleteFunc(slices.Clone(w.plans), plan.erases) // an erasure's deadline is over a minute
	}
	stop := w.load(one.Client, isUnavailable)
	w.await(100)
	must.Succeed(t, authorize(one))
	must.Succeed(t, authorize(other))
	f.begin()

	var calls sync.WaitGroup
	refuses := func(what string, call func() error) {
		calls.Go(func() {
			if err := call(); !isUnavailable(err) {
				t.Errorf("%s: got %v, want 503 with Retry-After", what, err)
			}
		})
	}
	for _, batch := range stolen {
		refuses("a batch", func() error { return one.AddBatch(ctx, batch) })
	}
	asks := func(which string, r replica) {
		refuses("a check on "+which, func() error { return errorOf(r.CheckSession(ctx, session.ID, 0)) })
		refuses("/v1/auth on "+which, func() error { return authorize(r) })
	}
	if f.readable {
		calls.Wait()
		stop()
	} else {
		asks("the other server, at once", other)
	}
	asks("the same server, at once", one)
	time.Sleep(time.Second) // which is how long news of the store may take to reach a server
	for which, r := range map[string]replica{"the same server": one, "the other server": other} {
		asks(which, r)
		refuses("/readyz on "+which, func() error { return errorOf(r.get("/readyz")) })
		must.Have(r.get("/healthz"))(t)
	}

	refuses("a confirm", func() error { return errorOf(other.ConfirmSession(ctx, session.ID)) })
	refuses("an enrolment", func() error { return errorOf(other.Enroll(ctx, "bob", typed(2, 0, enrolled))) })
	const flood = 1500 // more than a queue runs and holds
	for i := range flood {
		if i%10 == 0 {
			refuses("a start", func() error { return errorOf(one.StartSession(ctx, fmt.Sprint("visitor-", i), true)) })
		} else {
			refuses("a batch", func() error { return one.AddBatch(ctx, stolen[0]) })
		}
	}
	calls.Wait()
	stop()
	if held := one.peakMegabytes(); held > 400 {
		t.Errorf("the server has grown to %d MB", held)
	}

	f.end()
	one.awaitReady()
	other.awaitReady()
	for _, batch := range stolen {
		browsertest.Wait(t, "a batch to be taken", func() bool { return one.AddBatch(ctx, batch) == nil })
	}
	for _, r := range []replica{one, other} {
		var got client.Session
		browsertest.Wait(t, "a check", func() bool {
			var err error
			got, err = r.CheckSession(ctx, session.ID, 0)
			return !isUnavailable(err)
		})
		if got.Keystrokes != returned+takenOver || got.Verdict != client.Mismatch || got.Action != client.Challenge {
			t.Errorf("after the fault: %+v", got)
		}
	}
	w.audit(other)
	w.close(one)
	t.Logf("at most %d MB; %v", one.peakMegabytes(), w)
}

func (p *process) peakMegabytes() int {
	status := must.Have(os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid)))(p.t)
	return must.Have(strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)[1])))(p.t) >> 10
}
