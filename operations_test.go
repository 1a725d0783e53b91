package tactus_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/store"
)

const day = 24 * time.Hour

func (s *site) logged() (actions []store.Action) {
	for entry, err := range admin.Of(s).Store.Log(s.t.Context(), store.LogQuery{Account: s.account}) {
		must.Succeed(s.t, err)
		actions = append(actions, entry.Action)
	}
	return actions
}

func TestRetentionCountsFromTheLastSession(t *testing.T) {
	s := newSite(t, tactus.Policy{Retention: 30 * day, LogRetention: 40 * day})
	must.Have(s.Enroll(t.Context(), "ann", crowd.Session(0, 0, 300)))(t)
	must.Have(s.StartSession(t.Context(), "never enrolled", false))(t)
	s.pass(20 * day)
	must.Have(s.StartSession(t.Context(), "ann", false))(t)

	for _, step := range []struct {
		days, erased int
		logged       []store.Action
	}{{10, 0, []store.Action{"enroll"}}, {1, 1, []store.Action{"enroll"}}, {19, 0, nil}, {1, 1, []store.Action{"erase"}}} {
		s.pass(time.Duration(step.days) * day)
		if erased := must.Have(s.Expire(t.Context()))(t); erased != step.erased || !slices.Equal(s.logged(), step.logged) {
			t.Errorf("on %s: erased %d and logged %v, want %+v", s.now.Format(time.DateOnly), erased, s.logged(), step)
		}
	}
	s.wantLearnt(0)
}

func TestAccountsAreKeptByDefault(t *testing.T) {
	s := newSite(t, tactus.Policy{})
	must.Have(s.Enroll(t.Context(), "ann", crowd.Session(0, 0, 300)))(t)
	s.pass(10_000 * day)
	if erased := must.Have(s.Expire(t.Context()))(t); erased != 0 || s.profile().Keystrokes != 300 {
		t.Errorf("erased %d accounts", erased)
	}
}

func TestOneSessionTooManyEndsTheLeastRecentlyUsed(t *testing.T) {
	s := newSite(t, tactus.Policy{})
	var ids []string
	for range tactus.MaxSessions + 1 {
		s.pass(time.Second)
		if len(ids) == tactus.MaxSessions {
			must.Have(s.CheckSession(t.Context(), ids[0], 0))(t)
		}
		ids = append(ids, must.Have(s.StartSession(t.Context(), "ann", false))(t).ID)
	}
	for i, want := range []error{nil, tactus.ErrNoSession, nil} {
		if _, err := s.CheckSession(t.Context(), ids[i], 0); !errors.Is(err, want) {
			t.Errorf("session %d gave %v, want %v", i, err, want)
		}
	}
}

func TestANameThatNeverEnrolsIsExportedAndExpires(t *testing.T) {
	s := newSite(t, tactus.Policy{})
	s.visit(false).types(typed(0, 0, 300)).end()
	s.pass(tactus.DefaultHistoryRetention - day)
	must.Have(s.Expire(t.Context()))(t)
	if got := must.Have(s.Export(t.Context(), "ann"))(t); got.Name != "ann" || got.ReplayMarks != 12 {
		t.Errorf("exported %+v", got)
	}
	s.pass(2 * day)
	must.Have(s.Expire(t.Context()))(t)
	_, err := s.Export(t.Context(), "ann")
	wantErr(t, err, tactus.ErrNotFound)
	wantErr(t, s.Erase(t.Context(), "ann"), tactus.ErrNotFound)
}
