package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
)

// The directory maps hashes of names to IDs. An SQL index would put the hashes in
// b-tree pages, where erasure cannot reach every copy (see sqlite_layout.go), so
// they are kept in buckets, which are padded rows. Each bucket covers a range of
// hashes and splits in the middle when it is full. So its number reveals nothing of
// any one name, and an emptied bucket looks like one that was never used.
const (
	firstBuckets = 1024
	firstWidth   = 1 << 48

	entrySize  = len(lookup{}) + 8
	bucketSize = 2*overflowSize - headerSize
)

func position(key lookup) int64 {
	return int64(binary.BigEndian.Uint64(key[:]) % (firstBuckets * firstWidth))
}

// A bucket holds entries, each a lookup and then an ID.
type bucket struct {
	start   int64
	entries []byte
}

func (b *bucket) fields() []any { return []any{&b.start, &b.entries} }

func (s statements) bucketOf(ctx context.Context, key lookup) (bucket, error) {
	b, err := queryOne(ctx, s, (*bucket).fields, `SELECT bucket, entries FROM directory WHERE bucket <= ? ORDER BY bucket DESC LIMIT 1`, position(key))
	if err == nil && len(b.entries)%entrySize != 0 {
		err = fmt.Errorf("%w: bucket %d of its directory is cut short", ErrDamaged, b.start)
	}
	return b, err
}

// find returns a key's ID and the offset of its entry, or ErrNotFound.
func (b bucket) find(key lookup) (ID, int, error) {
	for at := 0; at < len(b.entries); at += entrySize {
		if id, ok := bytes.CutPrefix(b.entries[at:], key[:]); ok {
			return ID(binary.BigEndian.Uint64(id)), at, nil
		}
	}
	return 0, 0, ErrNotFound
}

// findID returns a key's ID, or ErrNotFound.
func (s statements) findID(ctx context.Context, key lookup) (ID, error) {
	b, err := s.bucketOf(ctx, key)
	if err != nil {
		return 0, err
	}
	id, _, err := b.find(key)
	return id, err
}

func (s statements) keyOf(ctx context.Context, r row) (lookup, error) {
	id := binary.BigEndian.AppendUint64(nil, uint64(r.id))
	buckets, err := queryAll(ctx, s, oneColumn[[]byte], `SELECT entries FROM directory WHERE instr(entries, ?)`, id)
	for _, entries := range buckets {
		for entry := range slices.Chunk(entries, entrySize) {
			if key, ok := bytes.CutSuffix(entry, id); ok && len(key) == len(lookup{}) {
				return lookup(key), nil
			}
		}
	}
	return lookup{}, cmp.Or(err, ErrNotFound)
}

// addID returns ErrConflict if the key has an ID already.
func (t sqliteTx) addID(ctx context.Context, key lookup, id ID) error {
	b, err := t.bucketOf(ctx, key)
	if err != nil {
		return err
	}
	if _, _, err := b.find(key); err == nil {
		return ErrConflict
	}
	b.entries = binary.BigEndian.AppendUint64(append(b.entries, key[:]...), uint64(id))
	if len(b.entries) > bucketSize {
		return t.split(ctx, b)
	}
	return t.putBucket(ctx, b)
}

func (t sqliteTx) split(ctx context.Context, b bucket) error {
	end, err := queryOne(ctx, t, oneColumn[int64], `SELECT coalesce(min(bucket), ?) FROM directory WHERE bucket > ?`, int64(firstBuckets*firstWidth), b.start)
	if err != nil {
		return err
	}
	low, high := bucket{start: b.start}, bucket{start: (b.start + end) / 2}
	for entry := range slices.Chunk(b.entries, entrySize) {
		if position(lookup(entry)) < high.start {
			low.entries = append(low.entries, entry...)
		} else {
			high.entries = append(high.entries, entry...)
		}
	}
	if err := t.putBucket(ctx, low); err != nil {
		return err
	}
	return t.putBucket(ctx, high)
}

// removeID is findID that also takes the key out of the directory.
func (t sqliteTx) removeID(ctx context.Context, key lookup) (ID, error) {
	b, err := t.bucketOf(ctx, key)
	if err != nil {
		return 0, err
	}
	id, at, err := b.find(key)
	if err != nil {
		return 0, err
	}
	b.entries = slices.Delete(b.entries, at, at+entrySize)
	return id, t.putBucket(ctx, b)
}

func (t sqliteTx) putBucket(ctx context.Context, b bucket) error {
	return t.exec(ctx, `
		INSERT INTO directory VALUES (?, zeroblob(?), ?, zeroblob(?))
		ON CONFLICT (bucket) DO UPDATE SET entries = excluded.entries, padding = excluded.padding`,
		b.start, guardSize, b.entries, padding(len(b.entries)))
}

func (t sqliteTx) emptyDirectory(ctx context.Context) error {
	err := t.exec(ctx, `DELETE FROM directory`)
	for i := int64(0); i < firstBuckets && err == nil; i++ {
		err = t.putBucket(ctx, bucket{start: i * firstWidth})
	}
	return err
}
