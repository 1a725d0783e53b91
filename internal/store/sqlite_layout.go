package store

// SQLite's secure_delete zeroes deleted cells and freed pages, but not the
// copies that rebalancing leaves in the unused middle of a b-tree page. Only
// VACUUM removes those, by rewriting the whole file. So nothing about a person
// ever enters a b-tree page: every row is sized to keep just its first 103
// bytes there, all of them bookkeeping or a guard of zeros, and the rest goes to
// overflow pages, which are never copied and are zeroed when freed.
//
// The arithmetic is under "B-tree Pages" in
// https://sqlite.org/fileformat2.html.
const (
	pageSize     = 1024 // small, since a row is rounded up to whole pages
	overflowSize = pageSize - 4
	guardSize    = 128

	// headerSize covers the record's header, its integers and the part of the
	// guard that overflows.
	headerSize = 64
)

// padding returns how many zeros must follow size bytes for the row to all but
// fill its last overflow page. With any shorter tail, SQLite would keep more of
// the row in the b-tree page.
func padding(size int) int {
	return overflowSize - 1 - (size+headerSize-1)%overflowSize
}
