package store

import (
	"context"
	"database/sql"
	"sync"
	"time"
)

// A checkpointer copies the write-ahead log into the database in the background. By
// default SQLite does that during a commit, and every write waits.
type checkpointer struct {
	db      *sql.DB
	running sync.Mutex
	last    time.Time // guarded by running
}

const checkpointEvery = 2 * time.Second

// checkpointSoon starts a checkpoint if one is due. It ignores errors: if the log
// keeps growing, SQLite checkpoints during a commit, and that reports them.
func (s *sqliteBackend) checkpointSoon() {
	c := &s.checkpointer
	if !c.running.TryLock() {
		return
	}
	if time.Since(c.last) < checkpointEvery {
		c.running.Unlock()
		return
	}
	go func() {
		defer c.running.Unlock()
		// The log is reused only once all of it is copied and synced. Each round
		// leaves less to copy. The last uses the writer's connection, so nothing is
		// added meanwhile.
		for _, db := range []*sql.DB{c.db, c.db, c.db, c.db, c.db, c.db, s.writer.DB} {
			_, _ = db.ExecContext(context.Background(), `PRAGMA wal_checkpoint(PASSIVE)`)
		}
		c.last = time.Now()
	}()
}

func (c *checkpointer) close() error {
	c.running.Lock()
	defer c.running.Unlock()
	return c.db.Close()
}
