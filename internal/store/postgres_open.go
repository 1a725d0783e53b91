package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

var postgresSchema = schema{goose.DialectPostgres, "migrations/postgres", "tactus_schema_versions", 1, 2}

func postgresConfig(url string) (*pgxpool.Config, error) {
	cfg, err := pgxpool.ParseConfig(url)
	if err != nil {
		// Its message quotes the URL, and cannot always find the password in one that is malformed.
		return nil, errors.New("the database's URL is not of the form postgres://USER:PASSWORD@HOST:5432/NAME?sslmode=verify-full, or names a certificate that cannot be read")
	}
	if !strings.Contains(url, "pool_max_conns") {
		cfg.MaxConns = 12
	}
	conn := cfg.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, 5*time.Second)
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "tactus")
	return cfg, nil
}

// adaptToPooler keeps state in sessions only if each connection has a session of its
// own. A pooler, such as PgBouncer, lends its sessions out for one transaction at a
// time. It shows in the process ID that it greets a client with, which it makes up.
func adaptToPooler(ctx context.Context, cfg *pgx.ConnConfig) error {
	conn, err := pgx.ConnectConfig(ctx, cfg)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }() // it only read
	var pid uint32
	if err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&pid); err != nil {
		return unavailable(err)
	}
	if cfg.DefaultQueryExecMode != pgx.QueryExecModeCacheStatement {
		return nil // The URL has asked for no prepared statements.
	}
	if pid != conn.PgConn().PID() {
		cfg.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
		return nil
	}
	// A prepared statement keeps its plan. One made while a table was small would keep
	// scanning the whole table as it grew, so scans are off: every query has an index.
	// No query runs long enough to gain from JIT compilation.
	cfg.RuntimeParams["enable_seqscan"], cfg.RuntimeParams["jit"] = "off", "off"
	return nil
}

// DatabaseName returns where a URL leads, without its password.
func DatabaseName(url string) string {
	cfg, err := postgresConfig(url)
	if err != nil {
		return "PostgreSQL"
	}
	conn := cfg.ConnConfig
	_, address := pgconn.NetworkAddress(conn.Host, conn.Port)
	return fmt.Sprintf("database %s at %s", cmp.Or(conn.Database, conn.User), address)
}

func openPostgres(ctx context.Context, o Options) (backend, *keyring, error) {
	if _, err := o.encryptionKeys(); err != nil {
		return nil, nil, err
	}
	cfg, err := postgresConfig(o.Database)
	if err != nil {
		return nil, nil, err
	}
	db, keys, err := connectPostgres(ctx, cfg, o)
	if errors.Is(err, ErrNoStore) {
		return nil, nil, fmt.Errorf("%w in %s", err, DatabaseName(o.Database))
	} else if err != nil {
		return nil, nil, fmt.Errorf("opening the store in %s: %w", DatabaseName(o.Database), connectionCause(err))
	}
	return db, keys, nil
}

func connectPostgres(ctx context.Context, cfg *pgxpool.Config, o Options) (backend, *keyring, error) {
	if err := adaptToPooler(ctx, cfg.ConnConfig); err != nil {
		return nil, nil, err
	}
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), cfg)
	if err != nil {
		return nil, nil, err
	}
	db := &postgresBackend{postgresReader{pgxQuerier(pool.Query)}, pool}
	keys, err := db.prepare(ctx, o)
	if err != nil {
		pool.Close()
	}
	return db, keys, err
}

// connectionCause shortens a failure to connect, which lists every attempt, to its
// cause.
func connectionCause(err error) error {
	if _, connecting := errors.AsType[*pgconn.ConnectError](err); !connecting {
		return err
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return unavailable(refusal)
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return unavailable(network)
	}
	return err
}

// prepare checks the schema and the key, and only then changes anything.
func (p *postgresBackend) prepare(ctx context.Context, o Options) (*keyring, error) {
	keys, behind, err := p.inspect(ctx, o)
	if create, upgrade := errors.Is(err, ErrNoStore) && !o.MustExist, err == nil && behind; !create && !upgrade {
		return keys, err
	}
	err = p.withSetupLock(ctx, func(tx pgx.Tx) error {
		db := stdlib.OpenDB(*p.pool.Config().ConnConfig)
		if err := errors.Join(postgresSchema.migrate(ctx, db), db.Close()); err != nil {
			return err
		}
		r := firstKeyring(*o.Key).sealed()
		_, err := tx.Exec(ctx, `
			INSERT INTO tactus_encryption SELECT true, $1, $2, $3
			WHERE NOT EXISTS (SELECT FROM tactus_accounts UNION ALL SELECT FROM tactus_records UNION ALL SELECT FROM tactus_log)
			ON CONFLICT DO NOTHING`, r.generation, r.check, r.secrets)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%w (Tactus's role needs the right to create tables, and must own those that exist)", err)
	}
	if keys, err = o.readKeyring(ctx, p); errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("%w: it holds data, but tactus_encryption is empty; put that table back", ErrDamaged)
	}
	return keys, err
}

// withSetupLock lets one process at a time create or migrate the store. The others
// wait outside any transaction, or they could hold all of a pooler's sessions while the
// first needs one more for its migrations.
func (p *postgresBackend) withSetupLock(ctx context.Context, do func(pgx.Tx) error) error {
	for locked := false; ; time.Sleep(20 * time.Millisecond) {
		err := pgx.BeginFunc(ctx, p.pool, func(tx pgx.Tx) error {
			if err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock($1, $2)`, lockSpace, setupLock).Scan(&locked); err != nil || !locked {
				return err
			}
			return do(tx)
		})
		if err != nil || locked {
			return err
		}
	}
}

func (p *postgresBackend) inspect(ctx context.Context, o Options) (keys *keyring, behind bool, err error) {
	const undefinedTable = "42P01"
	version, err := queryOne(ctx, p, oneColumn[int], `SELECT coalesce(max(version_id), 0) FROM `+postgresSchema.table)
	if err == nil {
		behind, err = postgresSchema.isBehind(version)
	}
	if err == nil {
		keys, err = o.readKeyring(ctx, p)
	}
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok && cause.Code == undefinedTable || errors.Is(err, sql.ErrNoRows) {
		err = ErrNoStore
	}
	return keys, behind, err
}
