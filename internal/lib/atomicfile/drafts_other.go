//go:build !unix

package atomicfile

// startWriting removes abandoned drafts. Windows refuses to remove one that is open.
func startWriting(dir string) (done func()) {
	remove(dir, drafts(dir))
	return func() {}
}
