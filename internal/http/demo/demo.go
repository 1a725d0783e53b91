// Package demo is a page on which a visitor signs in and writes, and watches Tactus
// tell them from a friend. It has an engine and a throwaway store of its own, and is
// never given the real ones.
package demo

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/server"
)

// Path is where a demo must be mounted, with [server.Server.Handle], which lets
// a visitor's change of state finish even if their page closes.
const Path = "/demo/"

// A visitor is erased after idleLimit without input, and after lifetime.
const (
	maxVisitors = 200
	idleLimit   = 15 * time.Minute
	lifetime    = time.Hour
)

var errFull = errors.New("the demo is full")

// Config sets up a [Demo].
type Config struct {
	Model *tactus.Model    // defaults to the built-in one
	Log   *slog.Logger     // defaults to slog.Default
	Now   func() time.Time // defaults to time.Now
}

// A Demo serves the page and keeps its visitors.
type Demo struct {
	http.Handler
	mux    *http.ServeMux // the routes behind Handler
	engine *tactus.Engine
	log    *slog.Logger
	dir    string

	simulation func() (simulation, error)

	// mu may be taken while a visitor's is held, but not the other way round.
	mu       sync.Mutex
	visitors map[string]*visitor // by cookie
	typists  map[string]*visitor // by page token
}

// Open makes a demo with an empty store, in a temporary directory whose key is
// only ever in memory.
func Open(ctx context.Context, cfg Config) (*Demo, error) {
	dir, err := os.MkdirTemp("", "tactus-demo-")
	if err != nil {
		return nil, err
	}
	d := &Demo{log: cmp.Or(cfg.Log, slog.Default()), dir: dir, visitors: map[string]*visitor{}, typists: map[string]*visitor{}}
	if d.engine, err = openEngine(ctx, filepath.Join(dir, "visitors"), cfg); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	events, err := server.New(server.Config{Engine: d.engine, Log: d.log, Accepted: d.accepted})
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	d.simulation = sync.OnceValues(func() (simulation, error) {
		return newSimulation(context.WithoutCancel(ctx), filepath.Join(dir, "simulation"), cfg.Model)
	})
	d.Handler = d.routes(events)
	return d, nil
}

// Engine returns the engine that holds the demo's accounts.
func (d *Demo) Engine() *tactus.Engine { return d.engine }

// Close deletes the store.
func (d *Demo) Close() error { return errors.Join(d.engine.Close(), os.RemoveAll(d.dir)) }

// Maintain prepares the simulation, and erases expired visitors until ctx ends.
func (d *Demo) Maintain(ctx context.Context) {
	_, _ = d.simulation() // The pages that need it report the error.
	for tick := time.Tick(time.Minute); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if err := d.sweep(ctx); err != nil && ctx.Err() == nil {
				d.log.Error("erasing the demo's visitors", "error", err)
			}
		}
	}
}

func (d *Demo) sweep(ctx context.Context) error {
	d.mu.Lock()
	visitors := slices.Collect(maps.Values(d.visitors))
	d.mu.Unlock()
	_, err := d.engine.Sweep(ctx) // which also empties the engine's cache
	for _, v := range visitors {
		v.mu.Lock()
		if v.expired() {
			err = errors.Join(err, d.dismiss(ctx, v))
		}
		v.mu.Unlock()
	}
	return err
}

// admit returns a new visitor, locked.
func (d *Demo) admit() (*visitor, error) {
	v := newVisitor(d.engine)
	v.cookie = rand.Text()
	v.mu.Lock()
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.visitors) >= maxVisitors {
		return nil, errFull
	}
	d.visitors[v.cookie] = v
	return v, nil
}

// listen sends the batches of a visitor's present session to their charts. The visitor must be locked.
func (d *Demo) listen(v *visitor) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if v.signedIn() && d.typists[v.session.Token] != v {
		d.stopListening(v)
		d.typists[v.session.Token] = v
	}
}

func (d *Demo) stopListening(v *visitor) {
	maps.DeleteFunc(d.typists, func(_ string, typist *visitor) bool { return typist == v })
}

func (d *Demo) accepted(token string, batch tactus.Batch) {
	d.mu.Lock()
	v := d.typists[token]
	d.mu.Unlock()
	if v == nil {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if token == v.session.Token {
		v.used = d.engine.Now()
		v.record(batch)
	}
}

// dismiss erases a locked visitor. If that fails, the next sweep tries again.
func (d *Demo) dismiss(ctx context.Context, v *visitor) error {
	v.dismissed = true
	if err := d.engine.Erase(ctx, v.account); err != nil && !errors.Is(err, tactus.ErrNotFound) {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.visitors, v.cookie)
	d.stopListening(v)
	return nil
}
