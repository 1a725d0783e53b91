//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/bench/internal/rig"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

// A fixture is an engine and its server in this process, and the first error that they gave.
type fixture struct {
	ctx    context.Context
	people simulate.Population
	dir    string

	members int              // or zero for accounts that have only typed
	sites   map[int]*fixture // by their number of members

	engine   *tactus.Engine
	model    *tactus.Model
	server   *server.Server
	subjects int // used so far
	err      error
}

const apiKey = "the key of a server that never listens"

// open does nothing the second time.
func (f *fixture) open() (err error) {
	if f.engine != nil {
		return nil
	}
	if f.engine, err = tactus.Open(f.ctx, tactus.Config{Dir: f.dir}); err != nil {
		return err
	}
	if f.model, err = tactus.LoadModel("default"); err != nil {
		return err
	}
	if f.members > 0 {
		f.addMembers()
	} else {
		for range accounts.usual {
			f.account(620)
		}
	}
	if f.server, err = server.New(server.Config{Engine: f.engine, APIKey: apiKey, CollectPresses: true}); err != nil {
		return err
	}
	return f.openConsole()
}

func (f *fixture) close() (err error) {
	for _, site := range f.sites {
		err = errors.Join(err, site.close())
	}
	if f.engine != nil {
		err = errors.Join(err, f.engine.Close())
	}
	return err
}

func (f *fixture) check(_ any, err error) { f.err = cmp.Or(f.err, err) }

// call times what prepare returns. Each call gets its own input, since a repeat
// would be taken for a replay, or be answered from a cache.
func (f *fixture) call(headline bool, name string, input size, prepare func(n int) func()) job {
	return job{headline, "`" + name + "`", input, func(n int) (meter.Usage, error) {
		return f.measure(min(max(20_000/max(n, 1), 3), 30), func() func() { return prepare(n) })
	}}
}

func (f *fixture) measure(repeats int, prepare func() func()) (meter.Usage, error) {
	if err := f.open(); err != nil {
		return meter.Usage{}, err
	}
	calls := make([]func(), repeats)
	for i := range calls {
		calls[i] = prepare()
	}
	u := meter.Each(repeats, func(i int) { calls[i]() })
	return u, f.err
}

// A person is a simulated subject, with the account's name that the command simulate gives them.
type person int

func (p person) String() string { return "typist-" + strconv.Itoa(int(p)) }

func (f *fixture) stranger() person {
	f.subjects++
	return person(f.subjects)
}

// typing returns a session other than the one that enrolled p.
func (f *fixture) typing(p person, n int) timeline.Timeline { return f.people.Session(int(p), 1, n) }

func (f *fixture) keys(p person, n int) []timeline.Keystroke {
	return slices.Concat(f.typing(p, n).Segments...)
}

func (f *fixture) mouse(p person, session, events int) tactus.Input {
	return tactus.Input{}.WithPointer(f.people.Pointer(int(p), session, events))
}

func (f *fixture) entriesOf(p person, session, n int) []timeline.Entry {
	return f.people.Entries(int(p), session, "email", "robin.ashford@example.org", n)
}

func (f *fixture) account(n int) person {
	p := f.stranger()
	f.check(f.engine.Enroll(f.ctx, p.String(), f.people.Session(int(p), 0, n)))
	return p
}

// A visit is a live session of an enrolled person, with the typing that is to come.
type visit struct {
	tactus.NewSession
	person  person
	next    []timeline.Keystroke
	browser *rig.Browser // nil unless it signed in with a proof
	proof   string       // that its page has made, if any
}

// visit sends its first keystrokes as batch zero.
func (f *fixture) visit(sent, next int) visit {
	p := f.account(620)
	session, err := f.engine.StartSession(f.ctx, p.String(), false)
	keys := f.keys(p, sent+next)
	sent = min(sent, len(keys))
	f.check(nil, cmp.Or(err, f.engine.AddBatch(f.ctx, session.Token, tactus.Batch{Keys: keys[:sent]})))
	return visit{NewSession: session, person: p, next: keys[sent:]}
}
