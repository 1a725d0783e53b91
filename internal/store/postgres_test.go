package store

import (
	"compress/gzip"
	"encoding/hex"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
)

func column(t *testing.T, conn *pgx.Conn, query string) []string {
	t.Helper()
	return must.Have(pgx.CollectRows(must.Have(conn.Query(t.Context(), query))(t), pgx.RowTo[string]))(t)
}

func connectTo(t *testing.T, db database) *pgx.Conn {
	conn := must.Have(pgx.Connect(t.Context(), db.Database))(t)
	t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	return conn
}

// releasedDatabase holds what the first release stored, and is not migrated yet.
func releasedDatabase(t *testing.T) database {
	file := must.Have(os.Open("../../testdata/formats/postgres-1.sql.gz"))(t)
	defer func() { _ = file.Close() }()
	dump := must.Have(io.ReadAll(must.Have(gzip.NewReader(file))(t)))(t)
	return database{Database: pgtest.Load(t, string(dump)), Key: must.Have(ParseKey(pgtest.Key))(t)}
}

func TestPostgresNeedsNoExtensionAndNoSuperuser(t *testing.T) {
	db := backends["postgres"](t)
	fill(t, db.open(t))
	conn := connectTo(t, db)
	wantTexts(t, column(t, conn, `SELECT extname::text FROM pg_extension`), "plpgsql")
	wantTexts(t, column(t, conn, `SELECT (rolsuper OR rolcreatedb OR rolcreaterole)::text FROM pg_roles WHERE rolname = current_user`), "false")
}

func TestADumpHoldsNoVector(t *testing.T) {
	t.Run("new", func(t *testing.T) {
		db := backends["postgres"](t)
		must.Succeed(t, db.open(t).UpdateMany(t.Context(), numbered(3), func(a *Account) error {
			a.Cache = Cache{"model", []byte("the vectors of " + a.Name)}
			return nil
		}))
		wantNoVectors(t, db)
	})
	t.Run("migrated", func(t *testing.T) {
		db := releasedDatabase(t)
		if len(column(t, connectTo(t, db), `SELECT embedding::text FROM tactus_vectors`)) == 0 {
			t.Fatal("the fixture has no readable vectors to remove")
		}
		wantNoVectors(t, db)
	})
}

func wantNoVectors(t *testing.T, db database) {
	accounts, conn := accountsOf(t, db.open(t)), connectTo(t, db)

	// Only these columns can hold a vector, and each holds a hash or ciphertext.
	wantTexts(t, column(t, conn, `
		SELECT (table_name || '.' || column_name) COLLATE "C" FROM information_schema.columns
		WHERE table_schema = 'public' AND udt_name NOT IN ('bool', 'int4', 'int8', 'text', 'timestamp') ORDER BY 1`),
		"tactus_accounts.head", "tactus_accounts.lookup", "tactus_accounts.profile", "tactus_api_keys.digest",
		"tactus_encryption.key_check", "tactus_encryption.secrets", "tactus_events.body", "tactus_log.body", "tactus_records.body", "tactus_states.lookup", "tactus_summaries.body")

	var dump string
	for _, table := range column(t, conn, `SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'`) {
		dump += strings.Join(column(t, conn, `SELECT t::text FROM `+table+` t`), "\n")
	}
	const pieceSize = 12
	searched := 0
	for _, a := range accounts {
		for piece := range slices.Chunk(a.Cache.Vectors, pieceSize) {
			if len(piece) < pieceSize {
				continue
			}
			if searched++; strings.Contains(dump, hex.EncodeToString(piece)) {
				t.Fatalf("the dump holds part of the vectors of %s", a.Name)
			}
		}
	}
	if head := column(t, conn, `SELECT encode(head, 'hex') FROM tactus_accounts`)[0]; searched == 0 || !strings.Contains(dump, head) {
		t.Error("the search had nothing to look for, or cannot find bytes that are there")
	}
}

func TestMigratingGivesTheSchemaOfANewDatabase(t *testing.T) {
	schemaOf := func(db database) []string {
		db.open(t)
		return column(t, connectTo(t, db), `
			SELECT concat_ws(' ', table_name, column_name, udt_name, is_nullable, column_default) FROM information_schema.columns WHERE table_schema = 'public'
			UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' ORDER BY 1`)
	}
	wantTexts(t, schemaOf(releasedDatabase(t)), schemaOf(backends["postgres"](t))...)
}

// pooled makes an empty database behind PgBouncer.
func pooled(t *testing.T, sessions int) database {
	db := backends["postgres"](t)
	db.Database = pgtest.Pooled(t, db.Database, sessions)
	return db
}

func TestAPoolersOtherClientsFindNothingLeftInItsSessions(t *testing.T) {
	const sessions = 2 // the fewest that can make a store
	db := pooled(t, sessions)
	testRacingToMakeTheStore(t, db)
	s := db.withKeys(db.Key, &Key{2}).open(t)
	fill(t, s)
	must.Have(s.Rotate(t.Context()))(t)
	must.Have(restore(t, s, backUp(t, s), RestoreOptions{Replace: true}))(t)

	db.Database += "?default_query_exec_mode=exec"
	for range sessions {
		conn := connectTo(t, db)
		must.Have(conn.Exec(t.Context(), `BEGIN`))(t) // so that the next gets another session
		left := column(t, conn, `
			SELECT name FROM pg_settings WHERE source IN ('session', 'client') AND name NOT IN ('application_name', 'client_encoding')
			UNION ALL SELECT statement FROM pg_prepared_statements
			UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
			UNION ALL SELECT pg_listening_channels()`)
		if len(left) > 0 {
			t.Errorf("a session holds %q", left)
		}
	}
}

func TestADirectConnectionPreparesItsStatements(t *testing.T) {
	s := backends["postgres"](t).open(t)
	kept := must.Have(queryOne(t.Context(), s.backend, oneColumn[string], `SELECT current_setting('enable_seqscan') FROM pg_prepared_statements`))(t)
	wantTexts(t, []string{kept}, "off")
}
