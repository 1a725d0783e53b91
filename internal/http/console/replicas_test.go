package console

import (
	"log/slog"
	"net/http"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

func TestReplicasShareSignInsUntilThePasswordChanges(t *testing.T) {
	dir := t.TempDir()
	replica := func(adminPassword string) *site {
		engine := must.Get(tactus.Open(t.Context(), tactus.Config{Dir: dir}))
		t.Cleanup(func() { _ = engine.Close() })
		s := &site{tb: t, Server: must.Get(server.New(server.Config{Engine: engine}))}
		s.Handle(Path, must.Get(New(Config{Engine: engine, AdminPassword: adminPassword, ViewerPassword: passwords[Viewer], Log: slog.New(slog.DiscardHandler)})))
		return s
	}
	one, two, changed, off := replica(passwords[Admin]), replica(passwords[Admin]), replica("another password"), replica("")
	must.Get(one.Engine.StartSession(t.Context(), "ann", false))
	session := "GET " + links(one.page(allSessions), "/console/sessions/")[0]
	expect := func(what string, s *site, signIn []string, status int) {
		t.Helper()
		if got := s.send(session, "", signIn...).Code; got != status {
			t.Errorf("%s got %d, want %d", what, got, status)
		}
	}
	admin, viewer := one.as(Admin), one.as(Viewer)
	expect("the admin at another replica", two, admin, http.StatusOK)
	expect("the admin, whose password has changed", changed, admin, http.StatusSeeOther)
	expect("the admin, who has no password now", off, admin, http.StatusSeeOther)
	expect("the viewer, whose password has not", changed, viewer, http.StatusOK)
	two.send("POST /console/sign-out", "", admin...)
	expect("the admin, who signed out at another replica", one, admin, http.StatusSeeOther)
}
