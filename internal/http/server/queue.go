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

	// A queue holds queueLength requests, or fewer if they are large.
	queueLength, queueBytes = 1024, 64 << 20

	// readingBytes is each queue's memory budget for requests that are still arriving.
	readingBytes = 32 << 20

	// A request takes one more slot for each slotBytes of its body, which is about 400 keystrokes.
	slotBytes = 8 << 10

	// A sample over largeSample bytes is heavy work.
	largeSample = 64 << 10

	shortWait, shortDeadline = 5 * time.Second, 10 * time.Second
	longWait, longDeadline   = 15 * time.Second, 75 * time.Second // an erasure may wait a minute for a reader
)

// A queue limits how many requests of one kind run at once, and how many wait.
// Queues share nothing, so a flood of one kind does not delay the others.
type queue struct {
	slots          int64
	maxSlots       int64 // the most that one request takes
	wait, deadline time.Duration
	detached       bool // whether the work goes on if its client leaves

	reading budget
	free    *semaphore.Weighted
	queued  atomic.Int64 // bytes

	working, waiting prometheus.Gauge
	shed             prometheus.Counter
}

type queues struct {
	checks      *queue // backends' calls about sessions, and other quick ones
	samples     *queue // enrolling and verifying
	heavy       *queue // identifying, exporting and large samples
	erasures    *queue
	searches    *queue // waiting for the search for duplicates, which they share
	pages       *queue
	knownKeys   *queue // looking up keys that this process has seen to be right
	unknownKeys *queue // looking up any others
	mounted     *queue // the console and the demo
}

func newQueues(m *metrics) queues {
	open := func(name string, q *queue) *queue {
		q.reading.size, q.free = readingBytes, semaphore.NewWeighted(q.slots)
		q.working, q.waiting, q.shed = m.working.WithLabelValues(name), m.waiting.WithLabelValues(name), m.shed.WithLabelValues(name)
		return q
	}
	// Quick requests mostly wait for the disk, and share its writes, so they get many slots a core.
	cores := int64(max(runtime.GOMAXPROCS(0), 2))
	return queues{
		checks:      open("checks", &queue{slots: 32 * cores, maxSlots: 1, wait: shortWait, deadline: shortDeadline}),
		samples:     open("samples", &queue{slots: 8 * cores, maxSlots: 4, wait: longWait, deadline: shortDeadline}),
		heavy:       open("heavy", &queue{slots: max(cores/2, 2), maxSlots: 1, wait: longWait, deadline: longDeadline}),
		erasures:    open("erasures", &queue{slots: 4, maxSlots: 1, wait: longWait, deadline: longDeadline}),
		searches:    open("searches", &queue{slots: 16, maxSlots: 1, wait: shortWait, deadline: longDeadline}),
		pages:       open("pages", &queue{slots: 64 * cores, maxSlots: 32, wait: shortWait, deadline: shortDeadline, detached: true}),
		knownKeys:   open("keys", &queue{slots: 16 * cores, maxSlots: 1, wait: shortWait, deadline: shortDeadline}),
		unknownKeys: open("strangers", &queue{slots: 2, maxSlots: 1, wait: shortWait, deadline: shortDeadline}),
		mounted:     open("console", &queue{slots: 16, maxSlots: 1, wait: shortWait, deadline: longDeadline, detached: true}),
	}
}

// full reports whether the queue has no space for a request of so many bytes.
func (q *queue) full(bytes int64) bool { return q.queued.Load()+queueCost(bytes) > queueBytes }

// queueCost has a minimum, so that the limit on bytes also limits the number of requests.
func queueCost(bytes int64) int64 { return max(bytes, queueBytes/queueLength) }

// A permit lets a request run. It holds some of its queue's slots.
type permit struct {
	ctx     context.Context // has the queue's deadline
	cancel  context.CancelFunc
	release func() // frees the slots; it may be called again
}

func (p permit) end() {
	p.release()
	p.cancel()
}

// acquire waits for a permit for a request with so many bytes of head and body. It
// fails if the queue is full or the wait is too long.
func (q *queue) acquire(ctx context.Context, head, body int64) (p permit, ok bool) {
	if q.detached {
		ctx = context.WithoutCancel(ctx)
	}
	slots := min(1+body/slotBytes, q.maxSlots)
	if !q.free.TryAcquire(slots) && !q.await(ctx, slots, queueCost(head+body)) {
		return p, false
	}
	q.working.Inc()
	p.ctx, p.cancel = context.WithTimeout(ctx, q.deadline)
	p.release = sync.OnceFunc(func() {
		q.working.Dec()
		q.free.Release(slots)
	})
	return p, true
}

func (q *queue) await(ctx context.Context, slots, bytes int64) bool {
	defer q.queued.Add(-bytes)
	if q.queued.Add(bytes) > queueBytes {
		return false
	}
	q.waiting.Inc()
	defer q.waiting.Dec()
	ctx, cancel := context.WithTimeout(ctx, q.wait)
	defer cancel()
	return q.free.Acquire(ctx, slots) == nil
}
