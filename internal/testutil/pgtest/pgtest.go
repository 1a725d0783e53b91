// Package pgtest gives tests databases of their own, on the PostgreSQL server
// that TACTUS_TEST_DATABASE names. Without one they are skipped, or fail if CI
// is set.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

// Key is an encryption key for the stores that tests make.
const Key = "dGVzdHMgb25seSwgbmV2ZXIgYSByZWFsIHN0b3JlISE="

// URL returns an empty database, which is dropped when the test ends.
func URL(tb testing.TB) string {
	tb.Helper()
	server := os.Getenv("TACTUS_TEST_DATABASE")
	if server == "" {
		must.HaveInCI(tb, "no database: export TACTUS_TEST_DATABASE=$(deploy/local-postgres start)")
	}
	u, err := url.Parse(server)
	if err != nil {
		tb.Fatal(err)
	}
	name := "tactus_test_" + strings.ToLower(rand.Text())
	Exec(tb, server, "CREATE DATABASE "+name)
	tb.Cleanup(func() { Exec(tb, server, "DROP DATABASE "+name+" WITH (FORCE)") })
	u.Path = name
	return u.String()
}

// Exec runs statements on a connection of their own.
func Exec(tb testing.TB, database, statements string) {
	tb.Helper()
	ctx := context.Background() // a test's own ends before its cleanups
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		tb.Fatal(err)
	}
	defer func() { _ = conn.Close(ctx) }() // the statements have run by then
	if _, err := conn.Exec(ctx, statements); err != nil {
		tb.Fatal(err)
	}
}
