package pace

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlySlowWorkRests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		took := func(ctx context.Context) time.Duration {
			start := time.Now()
			for range 100 {
				if time.Sleep(time.Millisecond); Rest(ctx) != nil {
					break
				}
			}
			return time.Since(start)
		}
		if usual, slow := took(t.Context()), took(Slowly(t.Context())); usual != 100*time.Millisecond || slow != 3*usual {
			t.Errorf("the work took %v, and %v when slowed", usual, slow)
		}
		ctx, cancel := context.WithTimeout(Slowly(t.Context()), 3*time.Millisecond)
		defer cancel()
		if got := took(ctx); got != 3*time.Millisecond {
			t.Errorf("the work ended after %v", got)
		}
	})
}
