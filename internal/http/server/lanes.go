package server

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"
)

const (
	// requestBytes is about what a request holds besides its headers and body.
	requestBytes = 16 << 10

	// A lane's queue holds queueLength requests, or fewer if they are large.
	queueLength, queueBytes = 1024, 64 << 20

	// readingBytes is what a lane holds of requests that are still arriving.
	readingBytes = 32 << 20

	// slotBytes of body, about 400 keystrokes, take up one more of a lane's slots.
	slotBytes = 8 << 10

	// A sample over largeSample bytes is heavy work.
	largeSample = 64 << 10

	shortWait, shortDeadline = 5 * time.Second, 10 * time.Second
	longWait, longDeadline   = 15 * time.Second, 75 * time.Second // an erasure may wait a minute for a reader
)

// A lane does one kind of work, so much at a time, behind a bounded queue.
// Lanes share nothing, so a flood of one kind leaves the others their turn.
type lane struct {
	slots, widest  int64 // in all, and the most that one request takes
	wait, deadline time.Duration
	lasting        bool // whether the work goes on if its client leaves

	reading room
	free    *semaphore.Weighted
	queued  atomic.Int64 // bytes

	working, waiting prometheus.Gauge
	shed             prometheus.Counter
}

type lanes struct {
	checks    *lane // backends' calls about sessions, and other quick ones
	samples   *lane // enrolling and verifying
	heavy     *lane // identifying, exporting and large samples
	erasures  *lane
	pages     *lane
	keys      *lane // looking up keys that this process has seen to be right
	strangers *lane // looking up any others
	mounted   *lane // the console and the demo
}

func newLanes(m *metrics) lanes {
	open := func(name string, l *lane) *lane {
		l.reading.size, l.free = readingBytes, semaphore.NewWeighted(l.slots)
		l.working, l.waiting, l.shed = m.working.WithLabelValues(name), m.waiting.WithLabelValues(name), m.shed.WithLabelValues(name)
		return l
	}
	// Quick work mostly waits for the disk, and is written in groups, so it has many slots a core.
	cores := int64(max(runtime.GOMAXPROCS(0), 2))
	return lanes{
		checks:    open("checks", &lane{slots: 32 * cores, widest: 1, wait: shortWait, deadline: shortDeadline}),
		samples:   open("samples", &lane{slots: 8 * cores, widest: 4, wait: longWait, deadline: shortDeadline}),
		heavy:     open("heavy", &lane{slots: max(cores/2, 2), widest: 1, wait: longWait, deadline: longDeadline}),
		erasures:  open("erasures", &lane{slots: 4, widest: 1, wait: longWait, deadline: longDeadline}),
		pages:     open("pages", &lane{slots: 64 * cores, widest: 32, wait: shortWait, deadline: shortDeadline, lasting: true}),
		keys:      open("keys", &lane{slots: 16 * cores, widest: 1, wait: shortWait, deadline: shortDeadline}),
		strangers: open("strangers", &lane{slots: 2, widest: 1, wait: shortWait, deadline: shortDeadline}),
		mounted:   open("console", &lane{slots: 16, widest: 1, wait: shortWait, deadline: longDeadline, lasting: true}),
	}
}

// full reports whether the queue has no place for a request of so many bytes.
func (l *lane) full(bytes int64) bool { return l.queued.Load()+place(bytes) > queueBytes }

func place(bytes int64) int64 { return max(bytes, queueBytes/queueLength) }

// A turn is a request's time at work.
type turn struct {
	ctx     context.Context // has the lane's deadline
	cancel  context.CancelFunc
	release func() // frees the slots; it may be called again
}

func (t turn) end() {
	t.release()
	t.cancel()
}

// enter waits for the turn of a request that holds head and body bytes, and
// reports whether it came.
func (l *lane) enter(ctx context.Context, head, body int64) (t turn, ok bool) {
	if l.lasting {
		ctx = context.WithoutCancel(ctx)
	}
	width := min(1+body/slotBytes, l.widest)
	if !l.free.TryAcquire(width) && !l.queue(ctx, width, place(head+body)) {
		return t, false
	}
	l.working.Inc()
	t.ctx, t.cancel = context.WithTimeout(ctx, l.deadline)
	t.release = sync.OnceFunc(func() {
		l.working.Dec()
		l.free.Release(width)
	})
	return t, true
}

func (l *lane) queue(ctx context.Context, width, bytes int64) bool {
	defer l.queued.Add(-bytes)
	if l.queued.Add(bytes) > queueBytes {
		return false
	}
	l.waiting.Inc()
	defer l.waiting.Dec()
	ctx, cancel := context.WithTimeout(ctx, l.wait)
	defer cancel()
	return l.free.Acquire(ctx, width) == nil
}
