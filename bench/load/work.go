package main

import (
	"encoding/json"
	"slices"

	"github.com/tactus-auth/tactus/bench/internal/rig"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/evidence/pointer"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

// A work is a kind of job, and what comes before it.
type work struct {
	title      string
	rate, size int

	// An account is enrolled with so many events, and its session has had from warm to twice as many.
	enrolled, warm int
	input          func(subject, session, events int) client.Sample

	keyed  bool // whether browsers have keys
	fitted bool // whether the site has a fit, and the server is due to make the next

	// job returns the calls that make a visit's next job.
	job func(v *visit, size int) []call
}

type call struct {
	path string
	body any
}

var works = map[string]work{
	"keys":   {title: "batches of keystrokes", rate: 3000, size: 20, enrolled: 600, warm: 300, input: typing, job: sendBatch},
	"verify": {title: "verifications", rate: 300, size: 500, enrolled: 600, warm: 1, input: typing, job: sendSample("verify")},
	"enroll": {title: "enrolments", rate: 300, size: 500, enrolled: 600, warm: 1, input: typing, job: sendSample("enroll")},
	"check":  {title: "proofs, each with its check,", rate: 3000, size: 1, enrolled: 600, warm: 300, input: typing, keyed: true, job: proveAndCheck},

	// The collector sends 500 steps at a time, so this is 40 a second from each of 10,000 mice.
	"mouse": {title: "batches of steps", rate: 800, size: 500, enrolled: 3600, warm: 1800, input: pointing, fitted: true, job: sendBatch},
}

func typing(subject, session, events int) client.Sample {
	return client.Sample{Keys: rig.Pairs(slices.Concat(rig.Crowd.Session(subject, session, events).Segments...))}
}

func pointing(subject, session, events int) (s client.Sample) {
	for recorded := events; len(s.Pointer) < events; recorded += recorded / 2 { // A page withholds some.
		_ = json.Unmarshal(must.Get(pointer.FromEvents(rig.Crowd.Pointer(subject, session, recorded+recorded/4)).MarshalJSON()), &s.Pointer) // which the channel wrote
	}
	return client.Sample{Keys: []client.Keystroke{}, Pointer: s.Pointer[:events]}
}

// take removes the next events from the visit's input.
func (v *visit) take(events int) (s client.Sample) {
	keys, steps := min(events, len(v.input.Keys)), min(events, len(v.input.Pointer))
	s.Keys, v.input.Keys = v.input.Keys[:keys], v.input.Keys[keys:]
	s.Pointer, v.input.Pointer = v.input.Pointer[:steps], v.input.Pointer[steps:]
	return s
}

func (v *visit) batch(events int) client.Batch {
	s := v.take(events)
	b := client.Batch{Token: v.token, Stream: "page", Seq: v.batches, Keys: s.Keys, Pointer: s.Pointer, TimerStep: 0.1}
	if v.batches, v.keystrokes = v.batches+1, v.keystrokes+len(s.Keys); v.browser != nil {
		b.Browser = v.browser.Key()
	}
	return b
}

func sendBatch(v *visit, size int) []call { return []call{{"/v1/events", v.batch(size)}} }

func sendSample(verb string) func(*visit, int) []call {
	return func(v *visit, size int) []call {
		return []call{{"/v1/accounts/" + v.account + "/" + verb, v.take(size)}}
	}
}

func proveAndCheck(v *visit, _ int) []call {
	b := v.batch(0)
	b.Proof, b.Signature = v.browser.Prove(b.Token, b.Stream, b.Seq)
	check := map[string]any{"proof": b.Proof, "label": "transfer", "context": map[string]string{"ip": "192.0.2.1"}}
	return []call{{"/v1/events", b}, {"/v1/sessions/" + v.id + "/checks", check}}
}
