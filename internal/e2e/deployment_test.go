package e2e

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
	"github.com/tactus-auth/tactus/internal/testutil/porttest"
)

var buildTactus = builder("../../cmd/tactus")

// A deployment is a store, and the settings with which the binary opens it.
type deployment struct {
	t        *testing.T
	database string // empty for the embedded store
	env      []string
}

func deploy(t *testing.T, database string) *deployment {
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "TACTUS_") })
	env = append(env, "TACTUS_API_KEY="+apiKey, "TACTUS_ENCRYPTION_KEY="+pgtest.Key)
	if database == "" {
		return &deployment{t, "", append(env, "TACTUS_DATA="+filepath.Join(t.TempDir(), "data"))}
	}
	return &deployment{t, database, append(env, "TACTUS_DATABASE="+database)}
}

func onEachStore(t *testing.T, test func(*testing.T, *deployment)) {
	together(t, map[string]func(*testing.T){
		"sqlite":   func(t *testing.T) { test(t, deploy(t, "")) },
		"postgres": func(t *testing.T) { test(t, deploy(t, pgtest.URL(t))) },
	})
}

// together runs subtests at once, however few the cores, since they mostly wait.
func together(t *testing.T, tests map[string]func(*testing.T)) {
	var wg sync.WaitGroup
	for name, test := range tests {
		wg.Go(func() { t.Run(name, test) })
	}
	wg.Wait()
}

func (d *deployment) command(args ...string) *exec.Cmd {
	cmd := exec.Command(must.Have(buildTactus())(d.t), args...)
	cmd.Env = d.env
	return cmd
}

// cli runs a command, which must succeed, and returns its output.
func (d *deployment) cli(args ...string) []byte {
	d.t.Helper()
	return output(d.t, d.command(args...))
}

func output(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	printed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", cmd, err, &complaint)
	}
	return printed
}

// A replica is a running "tactus serve", and a client of it.
type replica struct {
	*process
	*client.Client
	address string
}

func (d *deployment) serve() replica {
	p := run(d.t, d.command("serve", "--listen", "127.0.0.1:0"))
	address := p.await(`listening on http://(\S+)\n`)
	return replica{p, newClient(d.t, address), address}
}

// get is for the paths that the client lacks. Headers are pairs of name and value.
func (r replica) get(path string, headers ...string) ([]byte, error) {
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodGet, "http://"+r.address+path, nil)
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(append(headers, "Authorization", "Bearer "+apiKey), 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := r.HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }() // only read
	if response.StatusCode >= http.StatusMultipleChoices {
		wait, _ := time.ParseDuration(response.Header.Get("Retry-After") + "s") // zero if there is none
		return nil, &client.Error{Status: response.StatusCode, RetryAfter: wait}
	}
	return io.ReadAll(response.Body)
}

func (r replica) awaitReady() {
	r.t.Helper()
	browsertest.Wait(r.t, "readiness", func() bool {
		_, err := r.get("/readyz")
		return err == nil
	})
}

// newClient returns one that leaves retries to the test.
func newClient(t *testing.T, address string) *client.Client {
	c, transport := client.New("http://"+address, apiKey), &http.Transport{MaxIdleConnsPerHost: 64}
	c.Patience, c.HTTP.Transport = 0, transport
	t.Cleanup(transport.CloseIdleConnections)
	return c
}

func errorOf[T any](_ T, err error) error { return err }

// status returns that of a refusal, and zero for any other outcome.
func status(err error) int {
	if refusal, refused := errors.AsType[*client.Error](err); refused {
		return refusal.Status
	}
	return 0
}

func isUnavailable(err error) bool {
	refusal, refused := errors.AsType[*client.Error](err)
	return refused && refusal.Status == http.StatusServiceUnavailable && refusal.RetryAfter > 0
}

func isReplay(err error) bool {
	refusal, refused := errors.AsType[*client.Error](err)
	return refused && slices.Contains(refusal.Reasons, "replay")
}

// typed returns one of a simulated person's sessions.
func typed(person, session, keystrokes int) (keys []client.Keystroke) {
	for _, k := range people.Session(person, session, keystrokes).Segments[0] {
		keys = append(keys, client.Keystroke{k.Press, k.Release})
	}
	return keys
}

const batchSize = 20

func batches(token, stream string, keys []client.Keystroke) (all []client.Batch) {
	for part := range slices.Chunk(keys, batchSize) {
		all = append(all, client.Batch{Token: token, Stream: stream, Seq: len(all), Keys: part})
	}
	return all
}

// A postgres is a server that one test may stop and crash.
type postgres struct {
	t         *testing.T
	dir, port string
	url       string
}

func startPostgres(t *testing.T) *postgres {
	pgtest.URL(t) // where tests have a database, they have the programs for another
	p := &postgres{t: t, dir: t.TempDir(), port: strconv.Itoa(porttest.Free(t).Port)}
	p.url = p.do("start")
	t.Cleanup(func() { _ = p.command("crash").Run() }) // a failed test may have left it stopped
	return p
}

func (p *postgres) command(action string) *exec.Cmd {
	cmd := exec.Command("../../deploy/local-postgres", action, p.dir)
	cmd.Env = append(os.Environ(), "PGPORT="+p.port)
	return cmd
}

func (p *postgres) do(action string) string {
	p.t.Helper()
	return strings.TrimSpace(string(output(p.t, p.command(action))))
}
