package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"
)

type healthCmd struct {
	URL    string `arg:"" optional:"" help:"The service, such as https://tactus.example. Without it, the one at --listen."`
	Listen string `env:"TACTUS_LISTEN" default:"127.0.0.1:8080" placeholder:"ADDR" help:"Address that the service listens on (default: ${default})."`
	Live   bool   `help:"Ask only whether the process answers, and not whether its store can be written."`
}

func (c *healthCmd) Run(ctx context.Context, a *app) error {
	target, err := c.target()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	status, err := c.ask(ctx, target)
	if status == http.StatusBadRequest && c.URL == "" { // how a port with TLS answers plain HTTP
		target.Scheme = "https"
		status, err = c.ask(ctx, target)
	}
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("%s answered %d %s", target.Redacted(), status, http.StatusText(status))
	}
	if err != nil {
		a.out.note("%v", err)
		return errNoMatch // container runtimes take 1 for unhealthy, and reserve 2
	}
	a.out.record(map[string]string{"status": "ok"}, "ok")
	return nil
}

func (c *healthCmd) target() (*url.URL, error) {
	path := "/readyz"
	if c.Live {
		path = "/healthz"
	}
	if c.URL != "" {
		u, err := url.Parse(c.URL)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return nil, fmt.Errorf("%q is not a URL that starts with http:// or https://", c.URL)
		}
		if u.Path == "/readyz" || u.Path == "/healthz" {
			return u, nil
		}
		return u.JoinPath(path), nil
	}
	host, port, err := net.SplitHostPort(c.Listen)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
	}
	if net.ParseIP(host).IsUnspecified() {
		host = ""
	}
	return &url.URL{Scheme: "http", Host: net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), Path: path}, nil
}

func (c *healthCmd) ask(ctx context.Context, target *url.URL) (status int, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return 0, err
	}
	// A certificate names the public host, not this machine, and the request holds no secret.
	local := c.URL == "" || target.Hostname() == "localhost" || net.ParseIP(target.Hostname()).IsLoopback()
	transport := http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: local}, DisableKeepAlives: true}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", target.Redacted(), err)
	}
	return response.StatusCode, response.Body.Close()
}
