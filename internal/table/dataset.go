package table

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Spark and pyarrow save one table as a directory of Parquet files. A column that
// it is partitioned by is in the names of the directories, and not in the files.

// A partition is a directory named like "subject=ann".
type partition struct{ name, value string }

// partitionsOf returns the partitions that a file lies directly in.
func partitionsOf(path string) (partitions []partition) {
	dirs := strings.Split(filepath.ToSlash(filepath.Dir(path)), "/")
	for _, dir := range slices.Backward(dirs) {
		name, value, ok := strings.Cut(dir, "=")
		if !ok {
			break
		}
		if unescaped, err := url.PathUnescape(value); err == nil {
			value = unescaped
		}
		if value == "__HIVE_DEFAULT_PARTITION__" { // a null
			value = ""
		}
		partitions = append(partitions, partition{name, value})
	}
	return partitions
}

// partsOf returns the files of a directory that is one table.
func partsOf(dir string) (paths []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
			return err
		case strings.IndexAny(entry.Name(), "._") == 0 && !strings.Contains(entry.Name(), "="): // such as _SUCCESS
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
		case !strings.EqualFold(filepath.Ext(path), ".parquet"):
			return errors.New("this is a directory, and not only of .parquet files; name the files to read, as with *.csv")
		default:
			paths = append(paths, filepath.Join(dir, path))
		}
		return nil
	})
	if err == nil && len(paths) == 0 {
		err = errors.New("this is a directory with no files")
	}
	return paths, err
}

// fillPartitions gives every row of the batch the values of its file's partitions.
func (b *batch) fillPartitions() {
	for i, p := range b.layout.mapping.partitions {
		b.columns[b.layout.width()+i].text = slices.Repeat([][]byte{[]byte(p.value)}, len(b.positions))
	}
}
