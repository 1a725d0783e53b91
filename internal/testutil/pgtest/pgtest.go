// Package pgtest gives tests databases of their own, on the PostgreSQL server
// that TACTUS_TEST_DATABASE names with a superuser's URL. Without one they are
// skipped, or fail if CI is set.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

// Key is an encryption key for the stores that tests make.
const Key = "dGVzdHMgb25seSwgbmV2ZXIgYSByZWFsIHN0b3JlISE="

// URL returns an empty database, which is dropped when the test ends. Its role
// owns it and has no other privilege, since Tactus must need none.
func URL(tb testing.TB) string {
	tb.Helper()
	u, name, password := server(tb), "tactus_test_"+strings.ToLower(rand.Text()), rand.Text()
	admin := u.String()
	Exec(tb, admin, "CREATE ROLE "+name+" LOGIN PASSWORD '"+password+"'")
	tb.Cleanup(func() { Exec(tb, admin, "DROP ROLE "+name) })
	Exec(tb, admin, "CREATE DATABASE "+name+" OWNER "+name)
	tb.Cleanup(func() { Exec(tb, admin, "DROP DATABASE "+name+" WITH (FORCE)") })
	u.Path, u.User = name, url.UserPassword(name, password)
	return u.String()
}

// Load is URL for a database that holds a dump from the first release. That
// release needed pgvector, so the server must have it.
func Load(tb testing.TB, dump string) string {
	tb.Helper()
	database, admin := URL(tb), server(tb)
	admin.Path = must.Have(url.Parse(database))(tb).Path
	if err := run(admin.String(), "CREATE EXTENSION vector"); err != nil {
		must.HaveInCI(tb, "no pgvector: "+err.Error())
	}
	Exec(tb, database, dump)
	return database
}

func server(tb testing.TB) *url.URL {
	tb.Helper()
	server := os.Getenv("TACTUS_TEST_DATABASE")
	if server == "" {
		must.HaveInCI(tb, "no database: export TACTUS_TEST_DATABASE=$(deploy/local-postgres start)")
	}
	return must.Have(url.Parse(server))(tb)
}

// Exec runs statements on a connection of their own.
func Exec(tb testing.TB, database, statements string) {
	tb.Helper()
	must.Succeed(tb, run(database, statements))
}

func run(database, statements string) error {
	ctx := context.Background() // a test's own context ends before its cleanups run
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statements)
	return errors.Join(err, conn.Close(ctx))
}
