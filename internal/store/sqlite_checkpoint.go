package store

import (
	"context"
	"database/sql"
	"sync"
	"sync/atomic"
	"time"
)

// A checkpointer copies the write-ahead log into the database in the background. By
// default SQLite does that during a commit, and every write waits.
type checkpointer struct {
	db      *sql.DB
	running sync.Mutex
	last    time.Time    // guarded by running
	edits   atomic.Int64 // since then
}

// A checkpoint keeps a core from requests while it runs. So a busy store has many short ones.
const checkpointEvery, checkpointEdits = 2 * time.Second, 1000

// checkpointSoon starts a checkpoint if one is due. It ignores errors: if the log
// keeps growing, SQLite checkpoints during a commit, and that reports them.
func (s *sqliteBackend) checkpointSoon() {
	c := &s.checkpointer
	if !c.running.TryLock() {
		return
	}
	if time.Since(c.last) < checkpointEvery && c.edits.Load() < checkpointEdits {
		c.running.Unlock()
		return
	}
	c.edits.Store(0)
	go func() {
		defer c.running.Unlock()
		// The log is reused only once all of it is copied and synced. Each round
		// leaves less to copy. The last uses the writer's connection, so nothing is
		// added meanwhile.
		for range 2 {
			_, _ = c.db.ExecContext(context.Background(), `PRAGMA wal_checkpoint(PASSIVE)`)
		}
		_ = s.pragma(context.Background(), `wal_checkpoint(PASSIVE)`)
		c.last = time.Now()
	}()
}

func (c *checkpointer) close() error {
	c.running.Lock()
	defer c.running.Unlock()
	return c.db.Close()
}
