package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// limitGarbage suits the collector to a server, until ctx ends. By default the heap may
// grow to twice what is live, so a small one is collected often and a large one wastes
// much. Here it may triple, up to a limit that rises only when what is live needs it to.
func limitGarbage(ctx context.Context) {
	const leastLimit, step = 480 << 20, 32 << 20
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(200)
	used := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	for current, tick := int64(0), time.Tick(250*time.Millisecond); ctx.Err() == nil; <-tick {
		metrics.Read(used)
		needed := int64(used[0].Value.Uint64()*3/2 + used[1].Value.Uint64())
		// Setting it stops the world for a moment, so it moves in steps. Two more allow for the runtime's own tables.
		if limit := max((needed/step+2)*step, leastLimit); limit != current {
			current = limit
			debug.SetMemoryLimit(limit)
		}
	}
}
