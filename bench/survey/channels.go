//go:build unix

package main

import (
	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/bench/internal/rig"
	"github.com/tactus-auth/tactus/timeline"
)

// channels has the work on mice, entries and proofs, over HTTP and in Go.
func (f *fixture) channels() (jobs []job) {
	for _, c := range []struct {
		size  size
		input func(p person, n int) tactus.Input
	}{
		{mouseEvents, func(p person, n int) tactus.Input { return f.mouse(p, 1, n) }},
		{entries, func(p person, n int) tactus.Input { return tactus.Input{}.WithEntries(f.entriesOf(p, 2, n)...) }},
	} {
		sample := func(n int) (s tactus.Sample) {
			for s.Account == "" || f.err == nil && f.model.CheckSample(s) != nil { // Now and then a simulated mouse is of no use.
				p := f.member()
				s = tactus.Sample{Account: p.String(), Input: c.input(p, n)}
			}
			return s
		}
		post := func(verb string) job {
			return f.call(false, "POST /v1/accounts/{name}/"+verb, c.size, func(n int) func() {
				s := sample(n)
				return f.request("POST /v1/accounts/"+s.Account+"/"+verb, s.Input, visit{})
			})
		}
		jobs = append(jobs, post("enroll"), post("verify"),
			f.call(false, "Engine.EnrollAll", c.size, on(sample, func(s tactus.Sample) { f.check(f.engine.EnrollAll(f.ctx, []tactus.Sample{s})) })),
			f.call(false, "Engine.VerifySample", c.size, on(sample, func(s tactus.Sample) { f.check(f.engine.VerifySample(f.ctx, s)) })),
		)
	}

	batch := func(input size, field string, value func(p person, n int) any) job {
		return f.call(false, "POST /v1/events, "+field, input, func(n int) func() {
			v := f.signedIn()
			return f.request("POST /v1/events", object{"token": v.Token, "seq": 1, "browser": v.browser.Key(), "keys": []any{}, field: value(v.person, n)}, v)
		})
	}
	once := func(name string, prepare func() func()) job {
		return f.call(false, name, size{}, func(int) func() { return prepare() })
	}
	proved := func(name string, prepare func(visit) func()) job {
		return once(name, func() func() {
			v := f.signedIn()
			v.proof = f.prove(v)
			return prepare(v)
		})
	}
	check := func(level string) job {
		return proved("POST /v1/sessions/{id}/checks, "+level, func(v visit) func() {
			return f.request("POST /v1/sessions/{id}/checks", object{"level": level, "proof": v.proof, "label": "transfer"}, v)
		})
	}
	signIn := func() (account, proof string) {
		p := f.member()
		return p.String(), rig.NewBrowser().SignIn(f.entriesOf(p, 1, 1))
	}
	return append(jobs,
		batch(size{200, mouseEvents.unit}, "pointer", func(p person, n int) any { return f.mouse(p, 1, n)["pointer"] }),
		batch(size{}, "entries", func(p person, _ int) any { return f.entriesOf(p, 2, 1) }),
		once("POST /v1/events, a proof", func() func() {
			v := f.signedIn()
			b := proofBatch(v)
			return f.request("POST /v1/events", object{"token": v.Token, "stream": b.Stream, "seq": b.Seq, "keys": []any{}, "browser": b.Browser, "proof": b.Proof, "signature": b.Signature}, v)
		}),
		once("POST /v1/sessions, a proof", func() func() {
			account, proof := signIn()
			return f.request("POST /v1/sessions", object{"account": account, "proof": proof}, visit{})
		}),
		check("low"), check("normal"), check("high"),
		proved("GET /v1/auth/high", func(v visit) func() { return f.request("GET /v1/auth/high", nil, v) }),
		proved("POST /v1/sessions/{id}/confirm, a proof", func(v visit) func() { return f.request("POST /v1/sessions/{id}/confirm", object{"proof": v.proof}, v) }),

		once("Engine.SignIn", func() func() {
			account, proof := signIn()
			return func() { f.check(f.engine.SignIn(f.ctx, account, false, proof)) }
		}),
		proved("Engine.Check", func(v visit) func() {
			return func() { f.check(f.engine.Check(f.ctx, v.ID, tactus.Check{Level: tactus.High, Proof: &v.proof})) }
		}),
		proved("Engine.MarkFraud", func(v visit) func() { return func() { f.check(nil, f.engine.MarkFraud(f.ctx, v.ID)) } }),
		f.call(false, "Input.WithPointer", mouseEvents, on(func(n int) []timeline.PointerEvent { return f.people.Pointer(0, 0, n) },
			func(events []timeline.PointerEvent) { tactus.Input{}.WithPointer(events) })),
	)
}
