package e2e

import (
	"cmp"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/internal/testutil/porttest"
)

// The addresses that the recipes are written for.
const recipeApp, recipeTactus, recipeFront = "127.0.0.1:3000", "127.0.0.1:8080", "127.0.0.1:8000"

// proxies start each proxy with its recipe, in which addresses are replaced.
var proxies = map[string]func(t *testing.T, addresses map[string]string){
	"nginx": func(t *testing.T, addresses map[string]string) {
		startNginx(t, findProgram(t, "nginx"), map[string]string{
			"tactus.conf":     recipe(t, "nginx/tactus.conf", addresses),
			"tactus-key.conf": `proxy_set_header Authorization "Bearer ` + apiKey + `";`,
		})
	},
	"caddy": func(t *testing.T, addresses map[string]string) {
		startCaddy(t, addresses[recipeFront], map[string]string{"recipe": recipe(t, "caddy/Caddyfile", addresses)})
	},
	"traefik": func(t *testing.T, addresses map[string]string) {
		addresses["127.0.0.1:8001"] = porttest.Free(t).String()
		runIn(t, map[string]string{
			"traefik.yml": recipe(t, "traefik/traefik.yml", addresses), "routes.yml": recipe(t, "traefik/routes.yml", addresses),
		}, findProgram(t, "traefik"), "--configFile=traefik.yml")
		browsertest.Wait(t, "Traefik's routes", func() bool { // which it loads after it has begun to listen
			response, err := http.Head("http://" + addresses[recipeFront] + "/tactus/tactus.js")
			return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
		})
	},
}

// recipe returns one of the examples, with other addresses in it.
func recipe(t *testing.T, name string, addresses map[string]string) string {
	var pairs []string
	for fixed, address := range addresses {
		pairs = append(pairs, fixed, address)
	}
	text := string(must.Have(os.ReadFile(examples + "/" + name))(t))
	for _, named := range loopbackAddress.FindAllString(text, -1) {
		if addresses[named] == "" {
			t.Fatalf("%s names %s, which the test does not own", name, named)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

var loopbackAddress = regexp.MustCompile(`127\.0\.0\.1:\d+`)

// runIn runs a program in a new directory, which has some files and is also its home.
func runIn(t *testing.T, files map[string]string, program string, args ...string) (dir string) {
	cmd := exec.Command(program, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir, "TACTUS_API_KEY=" + apiKey}
	for name, text := range files {
		must.Succeed(t, os.WriteFile(filepath.Join(cmd.Dir, name), []byte(text), 0o600))
	}
	run(t, cmd)
	return cmd.Dir
}

// nginxMain runs the recipe in one process, with all its files under the prefix.
const nginxMain = `daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
    include tactus.conf;
}`

// startNginx serves the files, of which nginxMain includes tactus.conf.
func startNginx(t *testing.T, nginx string, files map[string]string) {
	files["nginx.conf"] = nginxMain
	prefix := runIn(t, files, nginx, "-p", ".", "-c", "nginx.conf", "-e", "stderr")
	browsertest.Wait(t, "nginx", func() bool {
		_, err := os.Stat(filepath.Join(prefix, "nginx.pid")) // written once it listens
		return err == nil
	})
}

// startCaddy serves the file named recipe, and opens no port but the recipe's.
func startCaddy(t *testing.T, address string, files map[string]string) {
	files["Caddyfile"] = "{\n\tadmin off\n\tauto_https off\n}\nimport recipe\n"
	runIn(t, files, findProgram(t, "caddy"), "run")
	browsertest.Wait(t, "Caddy", func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
}

func findProgram(t *testing.T, name string) string {
	onPath, _ := exec.LookPath(name)
	inSbin, _ := exec.LookPath("/usr/sbin/" + name)
	if path := cmp.Or(onPath, inSbin); path != "" {
		return path
	}
	must.HaveInCI(t, "no "+name+" on PATH")
	return ""
}
