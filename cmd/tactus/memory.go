package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// limitGarbage saves memory in a server that holds many sessions, until ctx ends. By default
// the heap may grow to twice what is live. Here it stops at a ceiling, unless that would
// leave so little room that collecting became much of the work.
func limitGarbage(ctx context.Context) {
	const ceiling, leastPercent = 384 << 20, 20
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
		if percent := min(max(100*ceiling/max(live[0].Value.Uint64(), 1), 100+leastPercent), 200) - 100; percent != current {
			current = percent
			debug.SetGCPercent(int(percent))
		}
	}
}
