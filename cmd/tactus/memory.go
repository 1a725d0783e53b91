package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// limitGarbage saves memory in a server that holds many sessions, until ctx ends. By default
// the heap may grow to twice what is live. Here it grows by a fixed amount, but by no more
// than that default, and by enough that collecting stays a small part of the work.
func limitGarbage(ctx context.Context) {
	const allowance, leastPercent = 128 << 20, 25
	if os.Getenv("GOGC") != "" {
		return
	}
	live, tick := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, time.Tick(time.Second)
	for current := uint64(100); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		metrics.Read(live)
		// Setting it stops the world for a moment.
		if percent := min(max(100*allowance/max(live[0].Value.Uint64(), 1), leastPercent), 100); percent != current {
			current = percent
			debug.SetGCPercent(int(percent))
		}
	}
}
