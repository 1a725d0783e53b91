package rig

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"strings"

	"github.com/tactus-auth/tactus/bench/internal/meter"
	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

// Connections is far more than are ever busy while a server keeps up.
const Connections = 256

// Main runs a benchmark with a fresh build of tactus.
func Main(name string, run func(context.Context, meter.Program) error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := meter.WithProgram(func(p meter.Program) error { return run(ctx, p) })
	if stop(); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		os.Exit(1)
	}
}

// A Server is "tactus serve" on loopback. It is a process of its own, so that its
// processor time and memory can be told from the generator's.
type Server struct {
	*client.Client
	Address string

	key     string
	process *exec.Cmd
}

// Serve starts a server on the store.
func (s Store) Serve(p meter.Program) (*Server, error) {
	c := &Server{key: rand.Text()}
	c.process = p.Command(append(s.Variables(), "TACTUS_API_KEY="+c.key), "serve", "--json", "--listen=127.0.0.1:0", "--log-level=warn")
	c.process.Stderr = os.Stderr
	output, err := c.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := c.process.Start(); err != nil {
		return nil, err
	}
	var started struct{ URL string }
	if err := json.NewDecoder(output).Decode(&started); err != nil {
		c.Stop()
		return nil, errors.New("the server did not start")
	}
	c.Client, c.Address = client.New(started.URL, c.key), strings.TrimPrefix(started.URL, "http://")
	c.HTTP.Transport = &http.Transport{MaxIdleConnsPerHost: Connections}
	return c, nil
}

// Stop kills the server, which loses nothing that it has acknowledged.
func (c *Server) Stop() {
	_ = c.process.Process.Kill() // it may have ended already
	_ = c.process.Wait()         // which reports the killing
}

// Request returns a POST as it is written to a connection.
func (c *Server) Request(path string, body any) []byte {
	text := must.Get(json.Marshal(body))
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: text/plain\r\nContent-Length: %d\r\n\r\n%s",
		path, c.Address, c.key, len(text), text)
}

// Usage is what a server has taken so far.
type Usage struct{ CPUSeconds, AllocatedBytes, ResidentBytes float64 }

// Usage reads the server's own metrics.
func (c *Server) Usage() (u Usage, _ error) {
	request, err := http.NewRequest(http.MethodGet, "http://"+c.Address+"/metrics", nil)
	if err != nil {
		return u, err
	}
	request.Header.Set("Authorization", "Bearer "+c.key)
	response, err := c.HTTP.Do(request)
	if err != nil {
		return u, err
	}
	defer func() { _ = response.Body.Close() }()
	wanted := map[string]*float64{
		"process_cpu_seconds_total": &u.CPUSeconds, "go_memstats_alloc_bytes_total": &u.AllocatedBytes, "process_resident_memory_bytes": &u.ResidentBytes,
	}
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		if name, value, _ := strings.Cut(lines.Text(), " "); wanted[name] != nil {
			if _, err := fmt.Sscan(value, wanted[name]); err != nil {
				return u, err
			}
		}
	}
	return u, lines.Err()
}
