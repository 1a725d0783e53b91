package tactus_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
	"github.com/tactus-auth/tactus/timeline"
)

// A manifest describes a fixture in testdata/formats. A released server made the
// fixture from simulated typing sent over HTTP, and was then started on a copy of
// it to give the answers here. Fixtures never change: each release with a new
// stored format adds one.
type manifest struct {
	Written    time.Time `json:"written"`
	APIKey     string    `json:"api_key"`
	RevokedKey string    `json:"revoked_key"`
	Webhooks   int       `json:"webhooks"` // waiting to be sent

	// An export has no updated_at if asking for it made the profile learn from a session.
	Exports  []map[string]any `json:"exports"`
	Sessions []storedSession  `json:"sessions"`

	// Seen is typing that an account has had before.
	Seen []struct {
		Where, Account string
		storedBatch
	} `json:"seen"`
}

type storedSession struct {
	Name, Account, ID, Token string
	State                    map[string]any
	History                  []any
	Next                     storedBatch // what its page would have sent next

	// KeystrokesAfterEnd is the account's count once this session, if trusted, has ended.
	KeystrokesAfterEnd int `json:"keystrokes_after_end"`

	matchedOnce bool // before a restore
}

type storedBatch struct {
	Stream  string
	Seq     int
	Keys    [][2]float64
	Touches []timeline.NullableTouch
}

func (b storedBatch) batch() tactus.Batch {
	batch := tactus.Batch{Stream: b.Stream, Seq: b.Seq}
	for _, k := range b.Keys {
		batch.Keys = append(batch.Keys, timeline.Keystroke{Press: k[0], Release: k[1]})
	}
	for _, touch := range b.Touches {
		batch.Touches = append(batch.Touches, touch.Touch())
	}
	return batch
}

// A fixture is a store that an earlier release wrote, opened at the time it was written.
type fixture struct {
	manifest
	config tactus.Config
	engine *tactus.Engine
}

func TestEveryFormatOpens(t *testing.T) {
	for file, manifestFile := range map[string]string{
		"sqlite-3.db.gz":    "sqlite-3.json.gz",
		"backup-1.age":      "sqlite-3.json.gz", // it is a backup of that store
		"postgres-1.sql.gz": "postgres-1.json.gz",
	} {
		for name, check := range map[string]func(fixture, *testing.T){
			"holds everything":            fixture.checkContents,
			"can be rotated and restored": fixture.checkRotationAndRestore,
			"sessions go on":              fixture.checkSessionsGoOn,
			"trusted typing is learnt":    fixture.checkLearning,
			"replays are known":           fixture.checkReplays,
			"accounts are identified":     fixture.checkIdentify,
		} {
			t.Run(file+"/"+name, func(t *testing.T) { check(openFixture(t, file, manifestFile), t) })
		}
	}
}

func readFixture(t *testing.T, name string) []byte {
	data := must.Have(os.ReadFile(filepath.Join("testdata", "formats", name)))(t)
	if !strings.HasSuffix(name, ".gz") {
		return data
	}
	return must.Have(io.ReadAll(must.Have(gzip.NewReader(bytes.NewReader(data)))(t)))(t)
}

func openFixture(t *testing.T, file, manifestFile string) (f fixture) {
	must.Succeed(t, json.Unmarshal(readFixture(t, manifestFile), &f.manifest))
	f.config = tactus.Config{
		Dir: t.TempDir(), EncryptionKey: pgtest.Key, NewEncryptionKey: strings.Repeat("A", 43) + "=",
		Now: func() time.Time { return f.Written },
	}
	switch kind, _, _ := strings.Cut(file, "-"); kind {
	case "sqlite":
		must.Succeed(t, os.WriteFile(filepath.Join(f.config.Dir, "tactus.db"), readFixture(t, file), 0o600))
	case "postgres":
		f.config.Dir, f.config.Database = "", pgtest.Load(t, string(readFixture(t, file)))
	case "backup":
		f.restore(t, readFixture(t, file))
	}
	f.config.MustExist = true
	f.engine = must.Have(tactus.Open(t.Context(), f.config))(t)
	t.Cleanup(func() { must.Succeed(t, f.engine.Close()) })
	return f
}

// restore also takes from the expected answers what a restore takes from sessions.
func (f fixture) restore(t *testing.T, backup []byte) {
	restore(t, f.config, backup)
	for i := range f.Sessions {
		s := &f.Sessions[i]
		s.State["action"], s.State["trusted"], s.matchedOnce = "challenge", false, s.matchedOnce || s.State["verdict"] == "match"
		if s.matchedOnce || s.Name == "relearning" {
			s.State["verdict"] = "insufficient"
		}
		for _, export := range f.Exports {
			for _, device := range export["devices"].([]any) {
				if export["account"] == s.Account && s.KeystrokesAfterEnd > 0 {
					delete(device.(map[string]any), "runs") // The end of trust cuts the same keystrokes into other runs.
				}
			}
		}
	}
}

// wantFields compares got's JSON with an older answer, which may have fewer fields.
func wantFields(t *testing.T, what string, got, want any) {
	t.Helper()
	var decoded any
	must.Succeed(t, json.Unmarshal(must.Have(json.Marshal(got))(t), &decoded))
	must.Succeed(t, compareFields(what, decoded, want))
}

func compareFields(path string, got, want any) (err error) {
	switch want := want.(type) {
	case map[string]any:
		got, _ := got.(map[string]any)
		for name := range want {
			err = errors.Join(err, compareFields(path+"."+name, got[name], want[name]))
		}
	case []any:
		got, _ := got.([]any)
		if len(got) != len(want) {
			return fmt.Errorf("%s has %d items, want %d", path, len(got), len(want))
		}
		for i := 0; i < len(want) && err == nil; i++ {
			err = compareFields(fmt.Sprintf("%s[%d]", path, i), got[i], want[i])
		}
	default:
		if score, ok := want.(float64); ok && strings.HasPrefix(path, "the history") && strings.HasSuffix(path, "score") {
			want = math.Round(100*score) / 100 // as windows are now kept
		}
		if got != want {
			err = fmt.Errorf("%s is %v, want %v", path, got, want)
		}
	}
	return err
}

// checkSummaries compares the list that is made from caches with that made from profiles.
func checkSummaries(t *testing.T, engine *tactus.Engine) {
	t.Helper()
	var lists [2]string
	for i, list := range []iter.Seq2[tactus.Account, error]{engine.AccountSummaries(t.Context()), engine.Accounts(t.Context())} {
		for account, err := range list {
			must.Succeed(t, err)
			lists[i] += string(must.Have(json.Marshal(account))(t))
		}
	}
	if lists[0] != lists[1] || lists[0] == "" {
		t.Errorf("the summaries are\n%s\nand the accounts\n%s", lists[0], lists[1])
	}
}

func (f fixture) checkContents(t *testing.T) {
	ctx := t.Context()
	for _, s := range f.Sessions {
		state, history, err := f.engine.SessionHistory(ctx, s.ID)
		must.Succeed(t, err)
		want := map[string]any{}
		for _, field := range []string{"account", "verdict", "action", "trusted", "challenged", "keystrokes", "started_at", "expires_at"} {
			want[field] = s.State[field] // not its scores, which vary with the processor
		}
		wantFields(t, "session "+s.Name, state, want)
		wantFields(t, "the history of session "+s.Name, history, s.History)
	}
	if page := must.Have(admin.Of(f.engine).Accounts.Search.Find(ctx, "", "", 10))(t); page.Total != len(f.Exports) {
		t.Errorf("the accounts are %v", page.Names)
	}
	checkSummaries(t, f.engine)
	for _, want := range f.Exports {
		name := want["account"].(string)
		wantFields(t, "the export of "+name, must.Have(f.engine.Export(ctx, name))(t), want)
	}

	keyWorks := func(key string) bool {
		_, valid, err := admin.Of(f.engine).CheckAPIKey(ctx, key)
		return must.Have(valid, err)(t)
	}
	if !keyWorks(f.APIKey) || keyWorks(f.RevokedKey) {
		t.Error("the API key is refused, or the revoked one is accepted")
	}

	s := admin.Of(f.engine).Store
	if waiting := must.Have(s.Claim(ctx, store.Message, f.Written.Add(time.Hour), f.Written, math.MaxInt32))(t); len(waiting) != f.Webhooks {
		t.Errorf("%d webhooks are waiting, want %d", len(waiting), f.Webhooks)
	}
}

func (f fixture) checkRotationAndRestore(t *testing.T) {
	must.Have(admin.Of(f.engine).Store.Rotate(t.Context()))(t)
	f.restore(t, backUp(t, f.engine))
	f.checkContents(t)
}

func (f fixture) checkSessionsGoOn(t *testing.T) {
	for _, s := range f.Sessions {
		next, first := s.Next.batch(), s.Next.batch()
		first.Seq = 0
		if err := f.engine.AddBatch(t.Context(), s.Token, first); !errors.Is(err, tactus.ErrBatchConflict) {
			t.Errorf("session %s: another first batch gave %v", s.Name, err)
		}
		must.Succeed(t, f.engine.AddBatch(t.Context(), s.Token, next))
		want := map[string]any{"keystrokes": s.State["keystrokes"].(float64) + float64(len(next.Keys)), "action": s.State["action"], "trusted": s.State["trusted"]}
		if s.matchedOnce {
			delete(want, "action") // It has to match anew, which one batch may or may not do.
		}
		wantFields(t, "after a batch, session "+s.Name, must.Have(f.engine.CheckSession(t.Context(), s.ID, 0))(t), want)
	}
}

func (f fixture) checkLearning(t *testing.T) {
	for _, s := range f.Sessions {
		if s.KeystrokesAfterEnd == 0 {
			continue
		}
		must.Succeed(t, f.engine.EndSession(t.Context(), s.ID))
		if got := must.Have(f.engine.Account(t.Context(), s.Account))(t).Keystrokes; got != s.KeystrokesAfterEnd {
			t.Errorf("after session %s, the profile has %d keystrokes, want %d", s.Name, got, s.KeystrokesAfterEnd)
		}
	}
}

func (f fixture) checkReplays(t *testing.T) {
	for _, seen := range f.Seen {
		s := must.Have(f.engine.StartSession(t.Context(), seen.Account, false))(t)
		must.Succeed(t, f.engine.AddBatch(t.Context(), s.Token, seen.batch()))
		if state := must.Have(f.engine.CheckSession(t.Context(), s.ID, 0))(t); !slices.Contains(state.Reasons, tactus.Replay) {
			t.Errorf("a replay of %s gives %+v", seen.Where, state)
		}
	}
}

func (f fixture) checkIdentify(t *testing.T) {
	for _, s := range f.Sessions {
		if s.State["verdict"] != string(tactus.Match) && !s.matchedOnce {
			continue
		}
		batch := s.Next.batch()
		typing := timeline.New(batch.Keys)
		typing.Touches = batch.Touches
		if found := must.Have(f.engine.Identify(t.Context(), typing, 1))(t); len(found.Candidates) == 0 || found.Candidates[0].Account != s.Account {
			t.Errorf("more typing from session %s is identified as %+v", s.Name, found)
		}
	}
}
