// Package pace lets long work in the background leave most of a core to requests,
// since goroutines have no priorities.
package pace

import (
	"context"
	"time"
)

type key struct{}

// Slowly returns a context for one goroutine, under which work takes about a third of a core.
func Slowly(ctx context.Context) context.Context {
	return context.WithValue(ctx, key{}, new(time.Now()))
}

// Rest is for between the steps of some work, and returns ctx's error. Under [Slowly],
// it first sleeps for twice as long as the work has run since it last did.
func Rest(ctx context.Context) error {
	const shortestRun = 2 * time.Millisecond
	if since, ok := ctx.Value(key{}).(*time.Time); ok && time.Since(*since) >= shortestRun {
		select {
		case <-time.After(2 * time.Since(*since)):
		case <-ctx.Done():
		}
		*since = time.Now()
	}
	return ctx.Err()
}
