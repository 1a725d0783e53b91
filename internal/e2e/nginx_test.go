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

// A proxiedApp is the example app behind nginx. The app guards itself too, so
// what nginx lets through is counted between the two.
type proxiedApp struct {
	*app
	passed   atomic.Int32 // requests for sensitive paths
	careless atomic.Bool  // makes the app answer 200 to anything
}

func newProxiedApp(t *testing.T, policy tactus.Policy) *proxiedApp {
	nginx := findNginx(t)
	p := &proxiedApp{app: startApp(newService(t, policy), "/tactus/tactus.js")}
	forward := httputil.NewSingleHostReverseProxy(must.Have(url.Parse(p.address))(t))
	between := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(strings.ToLower(r.URL.Path), "sensitive") {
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
	(&visitor{app: p.app}).wantPublishing("303 /login")
	v, declined := p.signIn("ann", "yes"), p.signIn("bob", "")
	v.wantPublishing("303 /challenge")
	declined.wantPublishing("303 /challenge")
	v.force(client.Mismatch)
	v.wantPublishing("403")
	p.wantPassed(0)

	v.force(client.Match)
	v.wantPublishing("303 /")
	declined.passChallenge()
	declined.wantPublishing("303 /")
	p.wantPassed(2)

	// An expired session is replaced at the next challenge.
	must.Succeed(t, p.EndSession(t.Context(), v.cookies[sessionCookie]))
	v.wantPublishing("303 /challenge")
	v.passChallenge()
	v.wantPublishing("303 /")
	p.wantPassed(1)
}

func TestNginxCannotBeTalkedPast(t *testing.T) {
	t.Parallel()
	p := newProxiedApp(t, tactus.Policy{TestMode: true})
	// The thief has the password of ann, and an allowed session as bob.
	thief, own := p.signIn("ann", "yes"), p.signIn("bob", "yes")
	own.force(client.Match)
	claims := []string{"X-Tactus-Account", "bob", "X-Account", "bob", "Authorization", "Bearer " + apiKey}

	for _, path := range []string{"/sensitive", "//sensitive/export", "/SENSITIVE/export", "/%73ensitive/export", "/static/../sensitive/export", "/sensitive%2Fexport", "/sensitive;a/export"} {
		thief.want("303 /challenge", "GET "+path, "")
	}
	thief.want("200", "GET /sensitive/%2e%2e/login", "")
	for _, path := range []string{"/_tactus", "/_whoami", "/tactus/v1/sessions", "/tactus/v1/auth", "/tactus/v1/events/../sessions"} {
		thief.want("404", "GET "+path, "", claims...)
	}
	thief.cookies[sessionCookie] = own.cookies[sessionCookie]
	thief.wantPublishing("303 /challenge")
	thief.wantPublishing("303 /challenge", claims...)
	(&visitor{app: p.app, cookies: map[string]string{sessionCookie: own.cookies[sessionCookie]}}).wantPublishing("303 /login", claims...)
	p.wantPassed(0)

	own.wantPublishing("303 /", "X-Tactus-Account", "ann", "Authorization", "Bearer wrong")
	p.wantPassed(1)
}

func TestNginxFailsClosed(t *testing.T) {
	t.Parallel()
	p := newProxiedApp(t, tactus.Policy{TestMode: true})
	v := p.signIn("ann", "yes")
	v.force(client.Match)

	p.careless.Store(true) // so /whoami names nobody
	v.wantPublishing("303 /challenge", "X-Tactus-Account", "ann")
	p.careless.Store(false)
	p.listening.Close()
	v.wantPublishing("503")
	v.want("200", "GET /", "")
	p.wantPassed(0)
}
