package tactus_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

func TestFindAccountsNeedsALimit(t *testing.T) {
	engine := must.Have(tactus.Open(t.Context(), tactus.Config{Dir: t.TempDir()}))(t)
	defer func() { _ = engine.Close() }()
	if _, err := admin.Of(engine).Accounts.Search.Find(t.Context(), "", "", 0); err == nil {
		t.Error("a limit of zero was accepted")
	}
}

func TestSessionsAreCountedOnTheDayThatTheyStarted(t *testing.T) {
	ctx, first := t.Context(), time.Date(2030, 1, 1, 23, 59, 0, 0, time.UTC)
	now := first
	engine, err := tactus.Open(ctx, tactus.Config{Dir: t.TempDir(), Now: func() time.Time { return now }})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = engine.Close() }()
	s, err := engine.StartSession(ctx, "ann", false)
	now = now.Add(2 * time.Minute)
	if _, checkErr := engine.CheckSession(ctx, s.ID, 0); err != nil || checkErr != nil {
		t.Fatal(err, checkErr)
	}
	for day, want := range map[time.Time]string{first: "map[challenged:1 challenged_thin_profile:1 started:1 untrusted:1]", now: "map[]"} {
		if got, err := admin.Of(engine).CountSessions(ctx, day); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%v: got %+v, %v; want %+v", day, got, err, want)
		}
	}
}
