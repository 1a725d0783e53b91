package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/security"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/internal/testutil/porttest"
)

// A proxiedApp is the example app behind a proxy. What the proxy lets through is
// counted between the two.
type proxiedApp struct {
	*app
	passed   atomic.Int32 // requests for sensitive paths
	careless atomic.Bool  // makes the app answer 200 to anything
}

func newProxiedApp(t *testing.T, proxy string, policy tactus.Policy) *proxiedApp {
	p := &proxiedApp{app: startApp(newService(t, policy), "/tactus/tactus.js", "-behind-proxy")}
	forward := httputil.NewSingleHostReverseProxy(must.Have(url.Parse(p.address))(t))
	between := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(fmt.Sprint(r.Header), apiKey) {
			t.Errorf("the app was given the key, at %s", r.URL)
		}
		if path := strings.ToLower(r.URL.Path); strings.Contains(path, "sensitive") && !strings.HasPrefix(path, "/challenge/sensitive") {
			p.passed.Add(1)
		}
		if !p.careless.Load() {
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(between.Close)

	front := porttest.Free(t).String()
	proxies[proxy](t, map[string]string{recipeApp: between.Listener.Addr().String(), recipeTactus: p.listening.Listener.Addr().String(), recipeFront: front})
	p.address = "http://" + front
	return p
}

func (p *proxiedApp) wantPassed(n int32) {
	p.t.Helper()
	if got := p.passed.Swap(0); got != n {
		p.t.Errorf("%d sensitive requests reached the app, want %d", got, n)
	}
}

func TestProxies(t *testing.T) {
	t.Parallel()
	for proxy := range proxies {
		t.Run(proxy, func(t *testing.T) {
			p := newProxiedApp(t, proxy, tactus.Policy{TestMode: true, DenyMismatch: true})
			wantLevels(p.app)
			p.passed.Store(0)
			p.wantActionsFollowed()
			p.wantNoWayPast()
			p.wantFailingClosed(map[string]string{"nginx": "503", "caddy": "502", "traefik": "502"}[proxy])
		})
	}
}

func (p *proxiedApp) wantActionsFollowed() {
	(&visitor{app: p.app}).wantPublishing(signInAgain)
	v, declined := p.signIn("bob", "keys"), p.signIn("cat")
	if page := v.wantProved(askedForCode, "POST /sensitive/publish", "text=my+note"); !strings.Contains(page, "my note") {
		p.t.Error("the challenge lost the form")
	}
	declined.wantPublishing(askedForCode)
	declined.passChallenge()
	v.force(client.Mismatch)
	v.wantPublishing("403")
	p.wantPassed(0)

	v.force(client.Match)
	v.wantProved(published, "POST /sensitive/publish?fresh=true&level=top", "")
	v.want(askedForCode, "POST /sensitive/publish", "") // with no proof
	v.cookies["tactus_proof"] = v.proof()
	v.want(published, "POST /sensitive/publish", "")
	v.want(askedForCode, "POST /sensitive/publish", "") // with the same one
	p.wantPassed(2)
}

func (p *proxiedApp) wantNoWayPast() {
	// The thief has the password of dan, and an allowed session as eve.
	thief, own := p.signIn("dan", "keys"), p.signIn("eve", "keys")
	own.force(client.Match)
	claims := []string{"X-Tactus-Account", own.account, "Authorization", "Bearer wrong", "X-Forwarded-Uri", "/"}

	// Proxies differ in which of these they refuse, challenge or clean.
	for _, path := range []string{
		"//sensitive/export", "/%73ensitive/export", "/static/../sensitive/export", "/sensitive%2Fexport", "/challenge/../sensitive/export",
		"/sensitive", "/SENSITIVE/export", "/sensitive;a/export", "/sensitive/%2e%2e/", "/sensitive/..%2F", "/static/..%2Fsensitive/export",
	} {
		thief.send("POST "+path, "", append(claims, "X-Tactus-Proof", thief.proof())...)
		if p.passed.Swap(0) > 0 {
			p.t.Errorf("%s reached the app", path)
		}
	}
	for _, path := range []string{"/_tactus", "/tactus/v1/sessions", "/tactus/v1/auth/low", "/v1/auth/low", "/tactus/v1/events/../sessions"} {
		if got, _ := thief.send("GET "+path, ""); !strings.HasPrefix(got, "404") && got != "400" {
			p.t.Errorf("%s gave %s", path, got)
		}
	}
	thief.cookies[sessionCookie] = own.cookies[sessionCookie]
	for _, headers := range [][]string{nil, claims} {
		thief.want(askedForCode, "POST /sensitive/publish", "", append(headers, "X-Tactus-Proof", own.proof())...)
	}
	signedOut := &visitor{app: p.app, cookies: map[string]string{sessionCookie: own.cookies[sessionCookie]}, token: own.token}
	signedOut.wantPublishing(signInAgain, claims...)
	p.wantPassed(0)

	own.wantPublishing(published, "X-Tactus-Account", thief.account, "Authorization", "Bearer wrong")
	p.wantPassed(1)
}

func (p *proxiedApp) wantFailingClosed(unavailable string) {
	v := p.signIn("fay", "keys")
	v.force(client.Match)
	p.careless.Store(true) // so /whoami/ names nobody
	v.wantPublishing("200", "X-Tactus-Account", v.account)
	p.careless.Store(false)

	proof := v.proof()
	p.down.Store(true)
	v.want(unavailable, "POST /sensitive/publish", "", "X-Tactus-Proof", proof)
	v.want("200 Write", "GET /", "")
	p.wantPassed(0)
}

// Envoy is not run. These are the requests that its ext_authz filter makes with the
// recipe's prefixes: the visitor's method, their path appended, and no body.
func TestEnvoysRequests(t *testing.T) {
	t.Parallel()
	config := string(must.Have(os.ReadFile(examples + "/envoy/envoy.yaml"))(t))
	a := newApp(t, tactus.Policy{})
	v := a.signIn("ann", "keys")
	ask := func(server, filter, account string) *http.Response {
		prefix := find(`(?s)- name: `+filter+`\n.*?path_prefix: ([\w/]+)`, config)
		request := must.Have(http.NewRequestWithContext(t.Context(), http.MethodPost, server+prefix+"/sensitive/publish?fresh=true", nil))(t)
		request.Host = "site.example"
		for pair := range slices.Chunk([]string{"Authorization", "Bearer " + apiKey, "X-Tactus-Challenge", "/challenge", "X-Tactus-Account", account, "X-Tactus-Proof", v.proof()}, 2) {
			request.Header.Set(pair[0], pair[1])
		}
		v.addCookies(request)
		response := must.Have(http.DefaultTransport.RoundTrip(request))(t)
		must.Succeed(t, response.Body.Close())
		return response
	}
	whoami := ask(a.address, "whoami", "")
	if whoami.StatusCode != http.StatusOK || whoami.Header.Get("X-Tactus-Account") != v.account {
		t.Fatalf("the app answered %+v", whoami)
	}
	for _, want := range []string{"307 /challenge/sensitive/publish?fresh=true", "200 "} {
		for _, level := range []string{"low", "normal", "high"} {
			if got := ask(a.url, level, v.account); fmt.Sprint(got.StatusCode, " ", got.Header.Get("Location")) != want {
				t.Errorf("at %s: got %+v, want %s", level, got, want)
			}
		}
		v.passChallenge()
	}
}

func TestTheConsoleBehindTLS(t *testing.T) {
	t.Parallel()
	const password = "the console's password"
	d := deploy(t, "")
	d.env = append(d.env, "TACTUS_CONSOLE_ADMIN_PASSWORD="+password)
	service, front := d.serve(), porttest.Free(t).String()
	must.Have(service.Enroll(t.Context(), "ann", typed(0, 0, tactus.MinProfile)))(t)

	source := httptest.NewTLSServer(nil) // for its certificate
	source.Close()
	pair := source.TLS.Certificates[0]
	startCaddy(t, front, map[string]string{
		"recipe":        recipe(t, "caddy/console.Caddyfile", map[string]string{"127.0.0.1:8443": front, recipeTactus: service.address}),
		"fullchain.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})),
		"key.pem":       string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must.Have(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))(t)})),
	})

	tab := browsertest.NewBrowser(t).Open("about:blank")
	tab.Do(browsertest.Call(security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true}))
	tab.Go("https://" + front + "/console/")
	tab.Run(fmt.Sprintf(`const {name, password} = document.querySelector("[type=password]").form.elements; name.value = "admin"; password.value = %q`, password))
	navigate(tab, "[action$=sign-in] button")
	cookies := cookiesOf(tab)
	for _, cookie := range cookies {
		if !cookie.Secure {
			t.Errorf("%s is not Secure", cookie.Name)
		}
	}
	tab.Go("https://" + front + "/console/account/erase?name=ann")
	tab.Run(`document.querySelector("[name=confirm]").value = "erase"`)
	navigate(tab, "button.danger")
	if _, err := service.Account(t.Context(), "ann"); len(cookies) == 0 || !errors.Is(err, client.ErrNotFound) {
		t.Errorf("with %d cookies, erasing gave %v", len(cookies), err)
	}
	if status := browsertest.Eval[int](tab, `fetch("/openapi.json").then((answer) => answer.status)`); status != http.StatusNotFound {
		t.Errorf("the API gave %d", status)
	}
}
