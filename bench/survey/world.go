//go:build unix

package main

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

// A world is an engine and its server in this process, and the first error that they gave.
type world struct {
	ctx    context.Context
	people simulate.Population
	dir    string

	engine   *tactus.Engine
	model    *tactus.Model
	server   *server.Server
	subjects int // used so far
	err      error
}

const apiKey = "the key of a server that never listens"

func (w *world) open() (err error) {
	if w.engine, err = tactus.Open(w.ctx, tactus.Config{Dir: filepath.Join(w.dir, "world")}); err != nil {
		return err
	}
	if w.model, err = tactus.LoadModel("default"); err != nil {
		return err
	}
	for range accounts.usual {
		w.account(620)
	}
	w.server, err = server.New(server.Config{Engine: w.engine, APIKey: apiKey, CollectPresses: true})
	return cmp.Or(w.err, err)
}

func (w *world) close() error {
	if w.engine == nil {
		return nil
	}
	return w.engine.Close()
}

func (w *world) check(_ any, err error) { w.err = cmp.Or(w.err, err) }

// call times what prepare returns. Each call gets its own input, since a repeat
// would be taken for a replay, or be answered from a cache.
func (w *world) call(headline bool, name string, input size, prepare func(n int) func()) job {
	return job{headline, "`" + name + "`", input, func(n int) (meter.Usage, error) {
		if w.engine == nil {
			if err := w.open(); err != nil {
				return meter.Usage{}, err
			}
		}
		calls := make([]func(), min(max(20_000/max(n, 1), 3), 30))
		for i := range calls {
			calls[i] = prepare(n)
		}
		u := meter.Each(len(calls), func(i int) { calls[i]() })
		return u, w.err
	}}
}

// A person is a simulated subject, whose number is also their account's name.
type person int

func (p person) String() string { return strconv.Itoa(int(p)) }

func (w *world) stranger() person {
	w.subjects++
	return person(w.subjects)
}

// typing returns a session other than the one that enrolled p.
func (w *world) typing(p person, n int) timeline.Timeline { return w.people.Session(int(p), 1, n) }

func (w *world) keys(p person, n int) []timeline.Keystroke {
	return slices.Concat(w.typing(p, n).Segments...)
}

func (w *world) account(n int) person {
	p := w.stranger()
	w.check(w.engine.Enroll(w.ctx, p.String(), w.people.Session(int(p), 0, n)))
	return p
}

// A visit is a live session of an enrolled person, with the typing that is to come.
type visit struct {
	tactus.NewSession
	person person
	next   []timeline.Keystroke
}

// visit sends its first keystrokes as batch zero.
func (w *world) visit(sent, next int) visit {
	p := w.account(620)
	session, err := w.engine.StartSession(w.ctx, p.String(), false)
	keys := w.keys(p, sent+next)
	sent = min(sent, len(keys))
	w.check(nil, cmp.Or(err, w.engine.AddBatch(w.ctx, session.Token, tactus.Batch{Keys: keys[:sent]})))
	return visit{session, p, keys[sent:]}
}
