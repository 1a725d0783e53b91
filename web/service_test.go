package web_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

func TestTheServiceTakesAllThatThePageSends(t *testing.T) {
	t.Parallel()
	engine := must.Have(tactus.Open(t.Context(), tactus.Config{Dir: t.TempDir()}))(t)
	mux := http.NewServeMux()
	mux.Handle("/", must.Have(server.New(server.Config{Engine: engine, APIKey: "the-test-key", Log: slog.New(slog.DiscardHandler)}))(t))
	mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><script src=/tactus.js `+all+`data-start></script>`+signIn+field)
	})
	service := httptest.NewServer(mux)
	t.Cleanup(func() {
		service.Close()
		must.Succeed(t, engine.Close())
	})

	tab := browsertest.Open(t, service.URL+"/page")
	browsertest.Wait(t, "the browser's key", func() bool { return signInOf(t, prove(tab)).Browser != "" })
	typeInto(tab, "#email", address)
	session := must.Have(engine.SignIn(t.Context(), "ann", true, prove(tab)))(t)

	tab.Run(fmt.Sprintf(`Tactus.start({token: %q}); email.value = ""`, session.Token))
	typeInto(tab, "#email", "a phrase")
	typeInto(tab, "#text", "free typing")
	tab.Point(circling(20)...)
	check := tactus.Check{Proof: new(awaitProof(t, tab))}
	first := must.Have(engine.Check(t.Context(), session.ID, check))(t)
	second := must.Have(engine.Check(t.Context(), session.ID, check))(t)
	if first.Action != tactus.Allow || first.Keystrokes != len("free typing") || second.Action != tactus.Challenge {
		t.Errorf("a proof gave %+v, and then %+v", first, second)
	}
}
