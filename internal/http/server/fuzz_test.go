package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/fuzztest"
	"github.com/tactus-auth/tactus/timeline"
)

// A scriptedVisit plays a script against a server. Each line is a step, named by
// its first letter: e and p post the rest of the line as events and as presses,
// and the others bring the session into the states that a batch can meet.
type scriptedVisit struct {
	t       *testing.T
	server  *Server
	now     *time.Time
	owner   map[byte]client.Batch // The owner's typing: k on a keyboard, t by touch.
	session tactus.NewSession
	typed   int // Keystrokes that the session has accepted.
	seq     int // Of the owner's next batch.
	sent    map[string]bool
}

const (
	scriptedAccount = "ann"
	scriptedSteps   = 12
	scriptedBatch   = 60
	scriptedProfile = 600
)

// manyPresses stands for MANY in a body, to keep scripts short.
var manyPresses = strings.Repeat(`{"key":"a","x":0,"y":0,"hold_ms":80},`, admin.MinPressBatch-1)

func (v *scriptedVisit) start(trusted bool) {
	v.session = must.Have(v.server.Engine.StartSession(v.t.Context(), scriptedAccount, trusted))(v.t)
	v.typed, v.sent = 0, map[string]bool{}
}

func (v *scriptedVisit) step(name byte, rest string) {
	t, ctx, engine := v.t, v.t.Context(), v.server.Engine
	body := strings.Replace(rest, "TOKEN", v.session.Token, 1)
	switch name {
	case 'e':
		v.postEvents(body)
	case 'p':
		v.post("/v1/presses", strings.Replace(body, "MANY", manyPresses, 1))
	case 'K', 'T':
		var body events
		must.Succeed(t, json.Unmarshal([]byte(v.ownerTypes(name-'A'+'a', 0, scriptedProfile, "")), &body))
		must.Have(engine.Enroll(ctx, scriptedAccount, timeline.NewTouched(body.Keys, body.Touches)))(t)
	case 'k', 't':
		v.postEvents(v.ownerTypes(name, scriptedProfile+v.seq*scriptedBatch, scriptedBatch, rest))
		v.seq++
	case 'c':
		must.Have(engine.ConfirmSession(ctx, v.session.ID))(t)
	case 'r':
		must.Have(engine.RejectSession(ctx, v.session.ID))(t)
	case 's':
		must.Succeed(t, engine.EndSession(ctx, v.session.ID))
		v.start(rest != "")
	case 'w':
		*v.now = v.now.Add(engine.Policy().Fresh + time.Second)
	}
}

// ownerTypes returns a body. Warp may give factors for the presses and for the
// holds, an offset, and a step to round to, for odd times in quantity.
func (v *scriptedVisit) ownerTypes(kind byte, from, n int, warp string) string {
	b := v.owner[kind]
	if b.Token, b.Seq, b.Keys = v.session.Token, v.seq, slices.Clone(b.Keys[from:][:n]); b.Touches != nil {
		b.Touches = b.Touches[from:][:n]
	}
	pace, hold, offset, step := float32(1), float32(1), float32(0), float32(0)
	_, _ = fmt.Sscan(warp, &pace, &hold, &offset, &step) // What is missing stays as it is.
	for i, k := range b.Keys {
		press := float64(offset) + float64(pace)*(k[0]-v.owner[kind].Keys[0][0])
		for j, at := range []float64{press, press + float64(hold)*(k[1]-k[0])} {
			if step > 0 {
				at -= math.Mod(at, float64(step))
			}
			if !math.IsNaN(at) && !math.IsInf(at, 0) {
				b.Keys[i][j] = at
			}
		}
	}
	return string(must.Have(json.Marshal(b))(v.t))
}

// post reports whether the body was accepted. A refusal must blame the sender.
func (v *scriptedVisit) post(path, body string) bool {
	answer := httptest.NewRecorder()
	fuzztest.Allowance{Fixed: 16 << 20, PerByte: 1 << 10}.Run(v.t, len(body), func() {
		v.server.ServeHTTP(answer, httptest.NewRequestWithContext(v.t.Context(), http.MethodPost, path, strings.NewReader(body)))
	})
	var problem client.Error
	if answer.Code != http.StatusNoContent && (answer.Code/100 != 4 || json.Unmarshal(answer.Body.Bytes(), &problem) != nil || problem.Status != answer.Code) {
		v.t.Fatalf("%s answers %d %s", path, answer.Code, answer.Body)
	}
	return answer.Code == http.StatusNoContent
}

// refusedUnread reports whether a step cannot reach a session, and if so posts
// any body that it has. Most changes to a script make one, and need no store.
func (v *scriptedVisit) refusedUnread(line string) bool {
	path, body := "/v1/events", line[1:]
	switch line[0] {
	case 'e':
		var e events
		if json.Unmarshal([]byte(body), &e) == nil && e.Token == "TOKEN" && e.Seq != nil && e.Keys != nil {
			return false
		}
	case 'p':
		var p presses
		if path, body = "/v1/presses", strings.Replace(body, "MANY", manyPresses, 1); json.Unmarshal([]byte(body), &p) == nil && p.Token == "TOKEN" {
			return false
		}
	default:
		return !strings.ContainsAny(line[:1], "KTktcrsw")
	}
	if v.post(path, body) {
		v.t.Fatalf("%s accepts %q", path, body)
	}
	return true
}

func (v *scriptedVisit) postEvents(body string) {
	if !v.post("/v1/events", body) {
		return
	}
	var batch events
	must.Succeed(v.t, json.Unmarshal([]byte(body), &batch))
	if name := fmt.Sprint(*batch.Seq, " ", batch.Stream); !v.sent[name] {
		v.sent[name] = true
		v.typed += timeline.NewTouched(batch.Keys, batch.Touches).Len()
	}
}

func addScripts(f *testing.F) {
	batch := func(fields string) string { return `e{"token":"TOKEN",` + fields + "}\n" }
	keys, touches := tapped(1, 0, 26)
	for i, k := range keys {
		keys[i] = client.Keystroke{float64(int(k[0] - keys[25][0])), float64(int(k[1] - keys[25][0]))}
	}
	typing := `"keys":` + string(must.Have(json.Marshal(keys))(f))
	odd := batch(`"seq":1,"keys":[[9e13,9e13],[-9e13,-8e13],[0.0004,0.0005],[5,4],[1e300,1],[7,99],[7,99]],"timer_step":100`)
	touch := batch(`"seq":2,"stream":"b","keys":[[1,80],[200,290]],"touches":[[0,-2,1e5,0,1e3,null],[null,null,null,null,null,null]]`)
	for _, script := range []string{
		odd, touch, "K\n" + batch(`"seq":0,`+typing),
		odd + odd + touch + batch(`"seq":2147483647,"keys":[],"automated":true`),
		"K\nk\n" + odd + batch(`"seq":2,`+typing) + "c\n" + batch(`"seq":3,`+typing) + "s\nk",
		"T\nt\n" + touch + batch(`"seq":1,`+typing+`,"touches":`+string(must.Have(json.Marshal(touches))(f))) + "r\nt",
		"K\nk1 0 9e13 100\nk0 1 -5 0\nk-1 1 0 0",
		"T\nt1e-6 1e-5 0 0\nt1e8 50 -9e13 16.7",
		"s+\nk1 0 0 0\nk1 1 0 250\nc\nk1e-3 0 0 1",
		"s+\nt\n" + touch + "k\nw\n" + batch(`"seq":9,"timer_step":0.1,`+typing) + "s",
		`p{"token":"TOKEN","presses":[MANY{"key":"é","x":-2,"y":1e-9,"hold_ms":1e30,"pressure":0.5,"size":3,"drift_x":1,"drift_y":null}]}`,
	} {
		f.Add(script)
	}
}

// FuzzBatches checks that a session counts exactly the batches it accepted,
// and that another engine finds the same state in the store.
func FuzzBatches(f *testing.F) {
	addScripts(f)
	now := time.Unix(1.8e9, 0)
	cfg := tactus.Config{Dir: f.TempDir(), Policy: tactus.Policy{Fresh: time.Minute}, Now: func() time.Time { return now }}
	open := func() *tactus.Engine {
		engine := must.Have(tactus.Open(f.Context(), cfg))(f)
		f.Cleanup(func() { must.Succeed(f, engine.Close()) })
		return engine
	}
	engine, replica := open(), open()
	server := must.Have(New(Config{Engine: engine, CollectPresses: true, Log: slog.New(slog.DiscardHandler)}))(f)
	const length = scriptedProfile + scriptedSteps*scriptedBatch
	keys, touches := tapped(0, 0, length)
	owner := map[byte]client.Batch{'k': {Keys: simulated(0, length)}, 't': {Keys: keys, Touches: touches}}

	f.Fuzz(func(t *testing.T, script string) {
		v := &scriptedVisit{t: t, server: server, now: &now, owner: owner}
		lines := slices.DeleteFunc(strings.Split(script, "\n"), func(line string) bool { return line == "" })
		if slices.ContainsFunc(lines, v.refusedUnread) {
			return
		}
		v.start(false)
		defer func() { must.Succeed(t, engine.Erase(t.Context(), scriptedAccount)) }()
		for _, line := range lines[:min(len(lines), scriptedSteps)] {
			v.step(line[0], line[1:])
		}
		state := must.Have(engine.CheckSession(t.Context(), v.session.ID, 0))(t).Result
		stored := must.Have(replica.CheckSession(t.Context(), v.session.ID, 0))(t).Result
		if state.Keystrokes != v.typed || !bytes.Equal(must.Have(json.Marshal(state))(t), must.Have(json.Marshal(stored))(t)) {
			t.Fatalf("after %d keystrokes the session is %+v, and as stored %+v", v.typed, state, stored)
		}
		must.Succeed(t, replica.EndSession(t.Context(), v.session.ID))
	})
}
