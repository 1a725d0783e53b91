package rig

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/tactus-auth/tactus"
)

// A Store is where accounts are kept: in a directory or else in a database.
type Store struct{ Dir, Database, Key string }

// Open returns an engine on the store.
func (s Store) Open(ctx context.Context) (*tactus.Engine, error) {
	return tactus.Open(ctx, tactus.Config{Dir: s.Dir, Database: s.Database, EncryptionKey: s.Key})
}

// Variables name the store to the command.
func (s Store) Variables() []string {
	return []string{"TACTUS_DATA=" + s.Dir, "TACTUS_DATABASE=" + s.Database, "TACTUS_ENCRYPTION_KEY=" + s.Key}
}

// Bytes returns the space that the store takes, with its indexes and without any write-ahead log.
func (s Store) Bytes(ctx context.Context) (size int64, _ error) {
	if s.Database != "" {
		err := connected(ctx, s.Database, func(conn *pgx.Conn) error {
			return conn.QueryRow(ctx, `SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class WHERE relname LIKE 'tactus%' AND relkind = 'r'`).Scan(&size)
		})
		return size, err
	}
	info, err := os.Stat(filepath.Join(s.Dir, "tactus.db"))
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// Scratch returns a new store, and the function that deletes it. It is a database
// on the server that a URL names, or without one, a directory inside parent.
func Scratch(ctx context.Context, parent, server string) (_ Store, remove func() error, _ error) {
	if server == "" {
		dir, err := os.MkdirTemp(parent, "tactus-bench-")
		return Store{Dir: dir}, func() error { return os.RemoveAll(dir) }, err
	}
	database, err := url.Parse(server)
	if err != nil {
		return Store{}, nil, errors.New("the database's URL is malformed")
	}
	database.Path = "tactus_bench_" + strings.ToLower(rand.Text())
	exec := func(statement string) error {
		ctx := context.WithoutCancel(ctx) // an interrupted run must still tidy up
		return connected(ctx, server, func(conn *pgx.Conn) error {
			_, err := conn.Exec(ctx, statement)
			return err
		})
	}
	var key [32]byte
	_, _ = rand.Read(key[:]) // never fails
	remove = func() error { return exec("DROP DATABASE " + database.Path + " WITH (FORCE)") }
	return Store{Database: database.String(), Key: base64.StdEncoding.EncodeToString(key[:])}, remove, exec("CREATE DATABASE " + database.Path)
}

func connected(ctx context.Context, database string, do func(*pgx.Conn) error) error {
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		return err
	}
	return errors.Join(do(conn), conn.Close(ctx))
}
