package rig

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"runtime/pprof"
	"strings"

	"github.com/tactus-auth/tactus/client"
	"github.com/tactus-auth/tactus/internal/http/server"
)

// Connections is far more than are ever busy while a server keeps up.
const Connections = 256

// A process started with this variable is a server. The value is its serverConfig, in JSON.
const serverVariable = "TACTUS_BENCH_SERVER"

type serverConfig struct {
	Store   Store
	Profile string
}

// Main runs a benchmark, or else the server that one has started.
func Main(name string, run func(context.Context) error) {
	if text := os.Getenv(serverVariable); text != "" {
		run = func(ctx context.Context) error { return serve(ctx, text) }
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	if stop(); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", name, err)
		os.Exit(1)
	}
}

// serve runs the service in a process of its own, so that its CPU time and
// memory can be told from the generator's. It prints its address and key, starts
// any profile at the first line of its input, and stops when the input closes.
func serve(ctx context.Context, text string) (err error) {
	var o serverConfig
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		return err
	}
	engine, err := o.Store.Open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	key, log := rand.Text(), slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	s, err := server.New(server.Config{Engine: engine, APIKey: key, Log: log})
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr(), key)

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		defer stop()
		input := bufio.NewScanner(os.Stdin)
		if input.Scan() && o.Profile != "" {
			if file, err := os.Create(o.Profile); err != nil || pprof.StartCPUProfile(file) != nil {
				fmt.Fprintln(os.Stderr, "cannot write", o.Profile)
			}
			defer pprof.StopCPUProfile()
		}
		_, _ = io.Copy(io.Discard, os.Stdin) // any end of it will do
	}()
	return s.Serve(ctx, listener)
}

// A Server is the service, on loopback, in another process.
type Server struct {
	*client.Client
	Address string

	key     string
	process *exec.Cmd
	input   io.WriteCloser
}

// Serve starts a server, which writes a CPU profile to the named file, if any.
func (s Store) Serve(ctx context.Context, profile string) (*Server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(serverConfig{s, profile})
	if err != nil {
		return nil, err
	}
	c := &Server{process: exec.CommandContext(ctx, self)}
	c.process.Env, c.process.Stderr = append(os.Environ(), serverVariable+"="+string(text)), os.Stderr
	if c.input, err = c.process.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := c.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := c.process.Start(); err != nil {
		return nil, err
	}
	if _, err := fmt.Fscanln(output, &c.Address, &c.key); err != nil {
		return nil, errors.Join(errors.New("the server did not start"), c.Stop())
	}
	c.Client = client.New("http://"+c.Address, c.key)
	c.HTTP.Transport = &http.Transport{MaxIdleConnsPerHost: Connections}
	return c, nil
}

// Stop ends the server.
func (c *Server) Stop() error { return errors.Join(c.input.Close(), c.process.Wait()) }

// Usage is what a server has taken so far.
type Usage struct{ CPUSeconds, ResidentBytes float64 }

// Usage reads the server's own metrics. The first call starts any profile.
func (c *Server) Usage() (u Usage, _ error) {
	if _, err := fmt.Fprintln(c.input); err != nil {
		return u, err
	}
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
	wanted := map[string]*float64{"process_cpu_seconds_total": &u.CPUSeconds, "process_resident_memory_bytes": &u.ResidentBytes}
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
