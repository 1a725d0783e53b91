// Package corpustest gives tests the real recordings that TACTUS_CORPUS names.
package corpustest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tactus-auth/tactus/internal/table"
)

// Path returns the path of a file in the corpus, or skips the test if there is none.
func Path(t testing.TB, elements ...string) string {
	t.Helper()
	dir := os.Getenv("TACTUS_CORPUS")
	if dir == "" {
		t.Skip("TACTUS_CORPUS is not set")
	}
	return filepath.Join(dir, filepath.Join(elements...))
}

// Read returns the samples of the named tables, such as "klicke-test".
func Read(t testing.TB, tables ...string) []table.Sample {
	t.Helper()
	var all []table.Sample
	for _, name := range tables {
		samples, _, err := table.ReadFile(Path(t, "data", name+".parquet"), table.Options{})
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, samples...)
	}
	return all
}
