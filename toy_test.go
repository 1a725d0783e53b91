package tactus_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/channels"
	"github.com/tactus-auth/tactus/internal/evidence/forgery"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/lib/varint"
	"github.com/tactus-auth/tactus/timeline"
)

// This file is a whole channel, which nothing else in the project knows of. Each
// of its events says how it is to be judged, so tests of the rules need no model.

func init() {
	channels.All = append(channels.All, func(channels.Models) evidence.Channel { return toy{} })
}

// The amounts are a fifth of typing's, but a profile has room for all that a test sends.
var toySpec = evidence.Spec{
	Name: "toy", Field: "toy", Unit: "toy events", Modes: []string{"toy_desk", "toy_phone"}, Empty: toyInput{},
	Decode: func(field json.RawMessage) (evidence.Input, error) {
		var segment events
		err := json.Unmarshal(field, &segment)
		return toyInput{segment}.Slice(0, len(segment)), err
	},
	Windows:   decide.Windows{Stride: 5, Short: 20, Long: 60},
	MinJudged: 4, MinMatch: 10, MinProfile: 40,
	Devices: 100, PerDevice: 100_000, Total: 100_000, Run: 30,
}

type event struct {
	ID     uint64  // An event with the ID of an earlier one is a replay.
	Score  float64 // A window scores the mean of its events.
	Device int     `json:",omitzero"`
	Mode   int     `json:",omitzero"` // a position in toySpec.Modes
	Forged bool    `json:",omitzero"` // by a machine
}

type events []event

var lastEventID atomic.Uint64

// repeat returns n events that differ from e only in having new IDs.
func repeat(n int, e event) (all events) {
	for range n {
		e.ID = lastEventID.Add(1)
		all = append(all, e)
	}
	return all
}

const ownerScore, strangerScore = 8, -12

func owner(n int) events    { return repeat(n, event{Score: ownerScore}) }
func stranger(n int) events { return repeat(n, event{Score: strangerScore}) }

func (es events) input() tactus.Input { return tactus.Input{"toy": must.Get(json.Marshal(es))} }

// commonest returns the value that most of the events have in a field.
func (es events) commonest(field func(event) int) (value int) {
	counts := map[int]int{}
	for _, e := range es {
		if counts[field(e)]++; counts[field(e)] > counts[value] {
			value = field(e)
		}
	}
	return value
}

// A toyInput is a list of segments.
type toyInput []events

func eventsOf(in evidence.Input) events { return slices.Concat(in.(toyInput)...) }

func (in toyInput) Len() (n int) {
	for _, segment := range in {
		n += len(segment)
	}
	return n
}

func (in toyInput) Slice(from, to int) evidence.Input {
	var sliced toyInput
	for _, segment := range in {
		if start, end := max(from, 0), min(to, len(segment)); start < end {
			sliced = append(sliced, segment[start:end])
		}
		from, to = from-len(segment), to-len(segment)
	}
	return sliced
}

func (in toyInput) Segments() (segments []evidence.Input) {
	for _, segment := range in {
		segments = append(segments, toyInput{segment})
	}
	return segments
}

func (in toyInput) Join(others ...evidence.Input) evidence.Input {
	joined := slices.Clone(in)
	for _, other := range others {
		joined = append(joined, other.(toyInput)...)
	}
	return joined
}

func (in toyInput) Extend(segment evidence.Input) evidence.Input {
	last := max(len(in)-1, 0)
	return in[:last].Join(toyInput{eventsOf(in[last:].Join(segment))})
}

func (in toyInput) WithTimerStep(float64) evidence.Input { return in }

func (in toyInput) Digest(from, to int) uint64 {
	hash := fnv.New64a()
	fmt.Fprint(hash, in[0][from].ID, in[0][to-1].ID)
	return hash.Sum64()
}

func (in toyInput) AppendBinary(b []byte) ([]byte, error) {
	for _, segment := range in {
		b = varint.AppendNumbers(b, len(segment))
		for _, e := range segment {
			b = varint.AppendNumbers(b, int(e.ID), int(e.Score-strangerScore), e.Device, e.Mode, map[bool]int{true: 1}[e.Forged])
		}
	}
	return b, nil
}

type toy struct{}

func (toy) Spec() *evidence.Spec                            { return &toySpec }
func (toy) Judges() bool                                    { return true }
func (toy) Anonymize(segment evidence.Input) evidence.Input { return segment }

func (toy) Parse(data []byte) (evidence.Input, error) {
	var in toyInput
	for r := (varint.Reader{Rest: data}); len(r.Rest) > 0; {
		segment := make(events, r.Count())
		for i := range segment {
			segment[i] = event{uint64(r.Number()), float64(r.Number()) + strangerScore, r.Number(), r.Number(), r.Number() == 1}
		}
		in = append(in, segment)
	}
	return in, nil
}

// Replayed gives each ID a rhythm of its own, just long enough for a sketch to remember.
func (toy) Replayed(in evidence.Input, last int, key *forgery.Key, own *forgery.Sketch, others []*forgery.Sketch) (replayed bool) {
	for _, e := range eventsOf(evidence.Tail(in, last)) {
		rng, rhythm := rand.New(rand.NewPCG(e.ID, 0)), make(timeline.Segment, 25)
		for i := 1; i < len(rhythm); i++ {
			rhythm[i].Press = rhythm[i-1].Press + 100 + 900*rng.Float64()
		}
		if key.Observe(timeline.Timeline{Segments: []timeline.Segment{rhythm}}, len(rhythm), own, others...) {
			replayed = true
		}
	}
	return replayed
}

func (toy) Automated(in evidence.Input, last int) bool {
	return slices.ContainsFunc(eventsOf(evidence.Tail(in, last)), func(e event) bool { return e.Forged })
}

func (toy) Mode(in evidence.Input) (string, decide.Reason) {
	return toySpec.Modes[eventsOf(in).commonest(func(e event) int { return e.Mode })], ""
}

func (toy) Features(mode string, window evidence.Input) evidence.Features {
	return summarize(mode, eventsOf(window))
}

func (toy) Reference(mode string, kept evidence.Input) evidence.Reference {
	return summarize(mode, eventsOf(kept))
}

func (toy) ParseReference(mode string, _ int, cache *varint.Reader) evidence.Reference {
	return toySummary{mode: mode, device: cache.Number()}
}

// A toySummary serves both as features and as a reference.
type toySummary struct {
	mode   string
	device int
	score  float64
}

func summarize(mode string, es events) toySummary {
	sum := 0.0
	for _, e := range es {
		sum += e.Score
	}
	return toySummary{mode, es.commonest(func(e event) int { return e.Device }), sum / float64(len(es))}
}

func (toySummary) Direction() []byte             { return nil }
func (s toySummary) AppendCache(b []byte) []byte { return varint.AppendNumbers(b, s.device) }

func (s toySummary) Weigh(features evidence.Features) decide.Weight {
	window, otherDevice := features.(toySummary), -8.0
	if window.device != s.device {
		otherDevice = 8
	}
	w := decide.Weight{ShowsDevice: true}
	w.Evidence = decide.Evidence{NewDevice: otherDevice, Insider: -window.score, Outsider: otherDevice - window.score}
	if window.mode != s.mode {
		w.Notes = []decide.Reason{decide.NewInputMode}
	}
	return w
}

func TestAToyChannelIsEnrolledStoredJudgedExportedAndErased(t *testing.T) {
	s, enrolled, later := newSite(t, tactus.Policy{}), owner(80), owner(25)
	s.enroll(enrolled).restart()
	v := s.visit(false).sends(later[:5]).want(tactus.Uncertain, tactus.Challenge, tactus.TooShortToMatch)

	s.cfg.Dir = t.TempDir()
	s.restore(backUp(t, s.Engine))
	s.restart()

	v.sends(later[5:]).want(tactus.Match, tactus.Allow)
	if got := v.state(); got.Keystrokes != 0 || got.Evidence["toy"] != (tactus.Evidence{Score: ownerScore, Count: 25}) {
		t.Errorf("got %+v", got)
	}
	live := must.Have(s.Export(t.Context(), s.account))(t).Sessions[0].Input["toy"].(evidence.Input)
	if !slices.Equal(s.learnt(), enrolled) || !slices.Equal(eventsOf(live), later) {
		t.Errorf("exported the profile %v and the session %v", s.learnt(), live)
	}
	v.sends(stranger(20)).want(tactus.Mismatch, tactus.Challenge, tactus.DifferentPerson)
	s.visit(false).sends(enrolled).want(tactus.Uncertain, tactus.Challenge, tactus.Replay)

	must.Succeed(t, s.Erase(t.Context(), s.account))
	_, err := s.Export(t.Context(), s.account)
	wantErr(t, err, tactus.ErrNotFound)
	s.enroll(owner(80)).visit(false).sends(enrolled).want(tactus.Match, tactus.Allow) // and no replay
}

func TestAToyChannelWorksOverHTTP(t *testing.T) {
	handler := must.Have(server.New(server.Config{Engine: newSite(t, tactus.Policy{}).Engine, APIKey: "key"}))(t)
	call := func(route string, body map[string]any, status int, want string) []byte {
		t.Helper()
		method, path, _ := strings.Cut(route, " ")
		request, answer := httptest.NewRequestWithContext(t.Context(), method, path, bytes.NewReader(must.Get(json.Marshal(body)))), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer key")
		request.Header.Set("Content-Type", "application/json")
		if handler.ServeHTTP(answer, request); answer.Code != status || !strings.Contains(answer.Body.String(), want) {
			t.Errorf("%s: got %d %s, want %d with %s", route, answer.Code, answer.Body, status, want)
		}
		return answer.Body.Bytes()
	}
	enrolled := owner(80)
	call("POST /v1/accounts/ann/enroll", map[string]any{"toy": enrolled}, 200, `"ready":true`)
	call("POST /v1/accounts/ann/enroll", map[string]any{"toy": "no events"}, 422, "toy")
	call("POST /v1/accounts/ann/verify", map[string]any{"toy": owner(20)}, 200, `"evidence":{"toy":{"score":8,"count":20}}`)
	call("POST /v1/accounts/ann/verify", map[string]any{"toy": enrolled}, 200, `"replay"`)

	var session tactus.NewSession
	must.Succeed(t, json.Unmarshal(call("POST /v1/sessions", map[string]any{"account": "ann"}, 201, "token"), &session))
	call("POST /v1/events", map[string]any{"token": session.Token, "stream": "a", "seq": 0, "toy": owner(20)}, 204, "")
	call("GET /v1/sessions/"+session.ID, nil, 200, `"action":"allow"`)
	call("POST /v1/events", map[string]any{"token": session.Token, "stream": "a", "seq": 1, "toy": stranger(20)}, 204, "")
	call("GET /v1/sessions/"+session.ID, nil, 200, `"different_person"`)

	call("GET /v1/accounts/ann/export", nil, 200, string(must.Get(json.Marshal(enrolled[0]))))
	call("DELETE /v1/accounts/ann", nil, 204, "")
	call("GET /v1/accounts/ann/export", nil, 404, "")
}

func TestAToyChannelFusesWithTyping(t *testing.T) {
	s := newSite(t, tactus.Policy{})
	for typist := range 10 {
		s.account = nameOf(typist)
		s.enroll(owner(80)).enrollTyping(typed(typist, 0, 900))

		// Typing adds to the toy's evidence, whichever way it points.
		for who := typist; who <= typist+1; who++ {
			keys := typed(who, 1, 100)
			both := must.Have(s.VerifyScreened(t.Context(), tactus.Sample{Account: s.account, Typing: timeline.New(keys), Input: owner(20).input()}))(t)
			alone := s.verifyTyping(keys)
			if both.Evidence["typing"] != alone.Evidence["typing"] || math.Abs(both.Person.Score-alone.Person.Score-ownerScore) > 8 || both.Score == ownerScore {
				t.Errorf("typist %d gets %+v, and with the toy %+v", who, alone, both)
			}
		}

		// Neither 25 keystrokes nor 5 toy events can match alone.
		v := s.visit(false).types(typed(typist, 2, 25)).sends(repeat(10, event{Score: 50})).want(tactus.Match, tactus.Allow)
		if got := v.state(); got.Keystrokes != 25 || got.Evidence["typing"].Count != 25 || got.Evidence["toy"].Count != 10 {
			t.Errorf("got %+v", got)
		}
	}
}
