package e2e

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

// nginxMain runs the recipe in one process, with all its files under the prefix.
const nginxMain = `daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    include tactus.conf;
}`

// A proxiedApp is the example app behind nginx. What nginx lets through is
// counted between the two.
type proxiedApp struct {
	*app
	passed   atomic.Int32 // requests for sensitive paths
	careless atomic.Bool  // makes the app answer 200 to anything
}

func newProxiedApp(t *testing.T, policy tactus.Policy) *proxiedApp {
	nginx := findNginx(t)
	p := &proxiedApp{app: startApp(newService(t, policy), "/tactus/tactus.js", "-behind-nginx")}
	forward := httputil.NewSingleHostReverseProxy(must.Have(url.Parse(p.address))(t))
	between := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path := strings.ToLower(r.URL.Path); strings.Contains(path, "sensitive") && !strings.HasPrefix(path, "/challenge/") {
			p.passed.Add(1)
		}
		if !p.careless.Load() {
			forward.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(between.Close)

	front := freeAddress(t)
	startNginx(t, nginx, map[string]string{
		"tactus.conf": recipe(t, "tactus.conf", map[string]string{
			"127.0.0.1:3000": between.Listener.Addr().String(), "127.0.0.1:8080": p.listening.Listener.Addr().String(), "127.0.0.1:8000": front,
		}),
		"tactus-key.conf": `proxy_set_header Authorization "Bearer ` + apiKey + `";`,
	})
	p.address = "http://" + front
	return p
}

// recipe returns one of the examples, with other addresses in it.
func recipe(t *testing.T, name string, addresses map[string]string) string {
	text := string(must.Have(os.ReadFile(examples + "/nginx/" + name))(t))
	var pairs []string
	for fixed, address := range addresses {
		if strings.Count(text, fixed) != 1 {
			t.Fatalf("%s does not name %s once", name, fixed)
		}
		pairs = append(pairs, fixed, address)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// startNginx serves the files, of which nginxMain includes tactus.conf.
func startNginx(t *testing.T, nginx string, files map[string]string) {
	prefix := t.TempDir()
	files["nginx.conf"] = nginxMain
	for name, text := range files {
		must.Succeed(t, os.WriteFile(filepath.Join(prefix, name), []byte(text), 0o600))
	}
	run(t, exec.Command(nginx, "-p", prefix, "-c", "nginx.conf", "-e", "stderr"))
	browsertest.Wait(t, "nginx", func() bool {
		_, err := os.Stat(filepath.Join(prefix, "nginx.pid")) // written once it listens
		return err == nil
	})
}

func findNginx(t *testing.T) string {
	onPath, _ := exec.LookPath("nginx")
	inSbin, _ := exec.LookPath("/usr/sbin/nginx")
	if path := cmp.Or(onPath, inSbin); path != "" {
		return path
	}
	must.HaveInCI(t, "no nginx on PATH")
	return ""
}

func (p *proxiedApp) wantPassed(n int32) {
	p.t.Helper()
	if got := p.passed.Swap(0); got != n {
		p.t.Errorf("%d sensitive requests reached the app, want %d", got, n)
	}
}

func TestNginxFollowsTheAction(t *testing.T) {
	t.Parallel()
	p := newProxiedApp(t, tactus.Policy{TestMode: true, DenyMismatch: true})
	(&visitor{app: p.app}).wantPublishing(signedOut)
	v, declined := p.signIn("ann", "keys"), p.signIn("bob")
	v.wantPublishing(askedForCode)
	declined.wantPublishing(askedForCode)
	declined.passChallenge()
	declined.wantPublishing(done)
	v.force(client.Mismatch)
	v.wantPublishing("403")
	p.wantPassed(0)

	v.force(client.Match)
	v.wantPublishing(done)
	v.want(askedForCode, "POST /sensitive/publish", "") // with no proof
	v.cookies["tactus_proof"] = v.proof()
	v.want(done, "POST /sensitive/publish", "")
	v.want(askedForCode, "POST /sensitive/publish", "") // with the same one
	p.wantPassed(2)
}

func TestNginxChecksEachActionAtItsLevel(t *testing.T) {
	t.Parallel()
	wantLevels(t, newProxiedApp(t, tactus.Policy{}).app)
}

func TestNginxCannotBeTalkedPast(t *testing.T) {
	t.Parallel()
	p := newProxiedApp(t, tactus.Policy{TestMode: true})
	// The thief has the password of ann, and an allowed session as bob.
	thief, own := p.signIn("ann", "keys"), p.signIn("bob", "keys")
	own.force(client.Match)
	claims := []string{"X-Tactus-Account", own.account, "X-Account", own.account, "Authorization", "Bearer " + apiKey}

	for _, path := range []string{"//sensitive/export", "/%73ensitive/export", "/static/../sensitive/export", "/sensitive%2Fexport", "/challenge/../sensitive/export"} {
		thief.wantProved(askedForCode, "POST "+path, "")
	}
	for _, path := range []string{"/sensitive", "/SENSITIVE/export", "/sensitive;a/export", "/_tactus", "/_whoami", "/tactus/v1/sessions", "/tactus/v1/auth", "/tactus/v1/events/../sessions"} {
		thief.wantProved("404", "GET "+path, "", claims...)
	}
	thief.want("200 Write", "GET /sensitive/%2e%2e/", "")
	thief.cookies[sessionCookie] = own.cookies[sessionCookie]
	for _, headers := range [][]string{nil, claims} {
		thief.want(askedForCode, "POST /sensitive/publish", "", append(headers, "X-Tactus-Proof", own.proof())...)
	}
	(&visitor{app: p.app, cookies: map[string]string{sessionCookie: own.cookies[sessionCookie]}}).wantPublishing(signedOut, claims...)
	p.wantPassed(0)

	own.wantPublishing(done, "X-Tactus-Account", thief.account, "Authorization", "Bearer wrong")
	own.wantProved("200 Archive", "POST /sensitive/export/%2e%2e/archive", "") // the app gets the path that was checked
	p.wantPassed(2)
}

func TestNginxFailsClosed(t *testing.T) {
	t.Parallel()
	p := newProxiedApp(t, tactus.Policy{TestMode: true})
	v := p.signIn("ann", "keys")
	v.force(client.Match)

	p.careless.Store(true) // so /whoami names nobody
	v.wantPublishing("200", "X-Tactus-Account", v.account)
	p.wantPassed(0)
	p.careless.Store(false)
	p.listening.Close()
	v.wantPublishing("503")
	v.want("200 Write", "GET /", "")
	p.wantPassed(0)
}
