//go:build unix

package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriting removes abandoned drafts, and protects the caller's until it calls done.
// Writers share a lock on the directory, which ends with their process, so whoever can
// have it alone knows that every draft is abandoned. Nobody waits for the lock, since
// flock(1) may be holding it for this very process.
func startWriting(dir string) (done func()) {
	f, err := os.Open(dir)
	if err != nil {
		return func() {}
	}
	if found := drafts(dir); found != nil && unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
		remove(dir, found)
	}
	_ = unix.Flock(int(f.Fd()), unix.LOCK_SH|unix.LOCK_NB) // Without it, the worst outcome is a failed Write.
	return func() { _ = f.Close() }
}
