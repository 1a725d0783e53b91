package atomicfile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

func TestWriteRemovesAbandonedDraftsAndNoOthers(t *testing.T) {
	dir, empty := t.TempDir(), func(*os.File) error { return nil }
	for _, name := range []string{draftPrefix + "1", draftPrefix + "1-journal", "kept"} {
		must.Succeed(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	must.Succeed(t, Write(filepath.Join(dir, "slow"), func(*os.File) error { return Write(filepath.Join(dir, "quick"), empty) }))
	if files := must.Have(os.ReadDir(dir))(t); len(files) != 3 || drafts(dir) != nil {
		t.Errorf("the directory holds %v", files)
	}
}
