package admin

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/store"
)

// twoProcesses returns two services of one store, and their clock.
func twoProcesses(t *testing.T) (one, other *Service, now *time.Time) {
	dir, now := t.TempDir(), new(time.Date(2030, 1, 15, 12, 0, 0, 0, time.UTC))
	open := func() *Service {
		s := must.Have(store.Open(t.Context(), store.Options{Dir: dir}))(t)
		t.Cleanup(func() { must.Succeed(t, s.Close()) })
		return Of(Hold(account.New(account.Config{Store: s, Now: func() time.Time { return *now }})))
	}
	return open(), open(), now
}

func TestAPIKeysWorkInEveryProcessUntilRevoked(t *testing.T) {
	one, other, _ := twoProcesses(t)
	key, secret, err := one.CreateAPIKey(t.Context(), "shop")
	must.Succeed(t, err)
	want := func(secret, wantID string) {
		t.Helper()
		if id, valid, err := other.CheckAPIKey(t.Context(), secret); id != wantID || valid != (wantID != "") || err != nil {
			t.Errorf("%q gives %q, %v, %v; want the ID %q", secret, id, valid, err, wantID)
		}
	}
	want(secret, key.ID)
	want("tactus_"+key.ID+"_WRONG", "")
	want("", "")
	must.Succeed(t, one.RevokeAPIKey(t.Context(), key.ID))
	want(secret, "")
	if one.RevokeAPIKey(t.Context(), key.ID) == nil {
		t.Error("a key was revoked twice")
	}
}

func TestConsoleSessionsWorkInEveryProcessUntilEndedOrExpired(t *testing.T) {
	one, other, now := twoProcesses(t)
	ctx := t.Context()
	start := func(lifetime time.Duration) string {
		return must.Have(one.StartConsoleSession(ctx, "admin", lifetime))(t)
	}
	want := func(identity string, tokens ...string) {
		t.Helper()
		for _, token := range tokens {
			if got := must.Have(other.ConsoleIdentity(ctx, token))(t); got != identity {
				t.Errorf("%q gives %q, want %q", token, got, identity)
			}
		}
	}
	ended, short, long := start(time.Hour), start(time.Hour), start(2*time.Hour)
	wrong := short[:32] + "AAAAAAAA"
	want("admin", ended)
	must.Succeed(t, errors.Join(one.EndConsoleSession(ctx, ended), one.EndConsoleSession(ctx, wrong)))
	want("", ended, wrong, "")
	want("admin", short, long)

	*now = now.Add(time.Hour)
	want("", short)
	must.Succeed(t, one.Sweep(ctx))
	*now = now.Add(-time.Hour) // so that only a deleted session is refused
	want("", short)
	want("admin", long)
}

// Earlier releases have stored these forms and derived these secrets.
func TestStoredFormsStayTheSame(t *testing.T) {
	s, _, now := twoProcesses(t)
	ctx := t.Context()
	record := must.Have(NewMessage(7, history.Event{Time: *now}, "match", map[string]string{"id": "x"}))(t)
	const message = `","time":"2030-01-15T12:00:00Z","previous_verdict":"match","session":{"id":"x"}}`
	if got := string(record.Data); !strings.HasPrefix(got, `{"id":"msg_`) || !strings.HasSuffix(got, message) {
		t.Errorf("a message is stored as %s", got)
	}

	token := must.Have(s.StartConsoleSession(ctx, "admin", time.Hour))(t)
	record = must.Have(s.Store.Record(ctx, store.ConsoleSession, s.Store.Locate(ctx, token)))(t)
	want := fmt.Sprintf(`{"token_hash":%s,"note":"admin","until":"2030-01-15T13:00:00Z"}`, must.Get(json.Marshal(account.HashToken(token))))
	if string(record.Data) != want {
		t.Errorf("a console session is stored as %s, want %s", record.Data, want)
	}

	if string(s.Secret("alias")) != string(s.Store.Secret("caller alias")) {
		t.Error("secrets are derived differently")
	}
}
