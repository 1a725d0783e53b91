package console

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

// startProvider returns the issuer of a real provider.
func startProvider(t *testing.T, redirectURL string) string {
	if _, err := os.Stat("../../../web/node_modules/oidc-provider"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs Node.js, and npm ci in web")
	}
	cmd := exec.CommandContext(t.Context(), "node", "../../../web/test/provider.mjs", redirectURL)
	lines := bufio.NewScanner(must.Have(cmd.StdoutPipe())(t))
	must.Succeed(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // It is killed.
	for lines.Scan() {
		if strings.HasPrefix(lines.Text(), "http://") {
			return lines.Text()
		}
	}
	t.Fatal("the provider did not start")
	return ""
}

func TestSigningInThroughAProvider(t *testing.T) {
	s, mux := newSite(t), http.NewServeMux()
	listener := httptest.NewServer(mux)
	t.Cleanup(listener.Close)
	cfg := Config{Engine: s.Engine, Log: slog.New(slog.DiscardHandler), OIDC: OIDC{
		ClientID: "console", ClientSecret: "secret", RedirectURL: listener.URL + callbackPath,
		Scope: []string{"email", "profile"}, RoleClaim: "access.roles", Admin: []string{"security"}, Viewer: []string{"support"},
	}}
	cfg.OIDC.Issuer = startProvider(t, cfg.OIDC.RedirectURL)
	mux.Handle(Path, must.Get(New(cfg)))

	for name, want := range map[string]string{"ann+staff+security": "Admin", "bob+support": "Read only", "cy+staff": "has no role here. Ask for “support” or “security”"} {
		tab := browsertest.NewBrowser(t).Open(listener.URL + "/console/account" + named)
		follow := func(selector string) {
			browsertest.Get(tab, func(ctx context.Context, _ *chromedp.Target) (*network.Response, error) {
				return chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS(selector)))
			})
		}
		follow("a.primary")
		tab.Run(fmt.Sprintf(`document.forms[0].login.value = %q; document.forms[0].password.value = "any"`, name))
		follow("button")
		follow("button") // to consent
		page := browsertest.Eval[string](tab, "document.body.innerText")
		if !strings.Contains(page, want) || strings.Contains(page, hostile) == (name == "cy+staff") {
			t.Errorf("%s sees %s", name, page)
		}
		status := browsertest.Eval[int](tab, fmt.Sprintf(`fetch(%q, {method: "POST", redirect: "manual"}).then(r => r.status)`, "/console/account/export"+named))
		if (status == http.StatusOK) != (want == "Admin") {
			t.Errorf("%s gets %d for an export", name, status)
		}
	}
	var actors []string
	for entry, err := range admin.Of(s.Engine).Store.Log(t.Context(), store.LogQuery{Actions: []store.Action{store.Exported}}) {
		must.Succeed(t, err)
		actors = append(actors, entry.Actor)
	}
	if got := strings.Join(actors, ", "); got != "console ann@example.org (ann+staff+security)" {
		t.Errorf("the audit log names %q", got)
	}

	attempt := func(query string, cookies ...*http.Cookie) *http.Response {
		r, w := httptest.NewRequest(http.MethodGet, query, nil), httptest.NewRecorder()
		for _, cookie := range cookies {
			r.AddCookie(cookie)
		}
		mux.ServeHTTP(w, r)
		return w.Result()
	}
	started := attempt("/console/oidc/start")
	back := callbackPath + "?code=made-up&state=" + must.Get(started.Location()).Query().Get("state")
	if got := attempt(back).StatusCode; got != http.StatusBadRequest {
		t.Errorf("a return to another browser gets %d", got)
	}
	if got := attempt(back, started.Cookies()...).StatusCode; got != http.StatusBadGateway {
		t.Errorf("a wrong code gets %d", got)
	}
}

func TestRolesFromClaims(t *testing.T) {
	for _, c := range []struct {
		claim  string
		claims map[string]any
		want   Role
	}{
		{"role", map[string]any{"role": "support"}, Viewer},
		{"roles", map[string]any{"roles": []any{"support", map[string]any{}, "security"}}, Admin},
		{"https://example.org/roles", map[string]any{"https://example.org/roles": []any{"security"}}, Admin},
		{"a.b", map[string]any{"a": map[string]any{"b": "security team"}, "b": "security"}, anyone},
		{"roles", nil, anyone},
	} {
		p := provider{OIDC: OIDC{RoleClaim: c.claim, Admin: []string{"security"}, Viewer: []string{"support"}}}
		if got := p.userOf(c.claims).role; got != c.want {
			t.Errorf("%s in %v gives %q, want %q", c.claim, c.claims, got, c.want)
		}
	}
}
