package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/http/console"
	"github.com/tactus-auth/tactus/internal/http/demo"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/http/webhook"
)

type serveCmd struct {
	Listen  string        `group:"Network:" env:"TACTUS_LISTEN" default:"127.0.0.1:8080" placeholder:"ADDR" help:"Address to listen on (default: ${default})."`
	Origin  []string      `group:"Network:" env:"TACTUS_ORIGIN" placeholder:"URL" help:"Another origin whose pages may send typing, such as https://shop.example. Repeatable."`
	Cookie  string        `group:"Network:" env:"TACTUS_COOKIE" default:"tactus_session" placeholder:"NAME" help:"Cookie in which /v1/auth finds the session's ID (default: ${default})."`
	TLSCert string        `group:"Network:" name:"tls-cert" env:"TACTUS_TLS_CERT" placeholder:"FILE" help:"Serve HTTPS with this certificate chain, in PEM. Renewals need no restart."`
	TLSKey  string        `group:"Network:" name:"tls-key" env:"TACTUS_TLS_KEY" placeholder:"FILE" help:"The certificate's private key, in PEM."`
	Drain   time.Duration `group:"Network:" env:"TACTUS_DRAIN" default:"0s" help:"When told to stop, fail /readyz but go on serving for this long, so that a load balancer can notice."`

	Demo                  bool   `group:"Demo and console:" env:"TACTUS_DEMO" help:"Also serve a demo, with a throwaway store. The console then shows that store."`
	ConsoleAdminPassword  string `group:"Demo and console:" env:"TACTUS_CONSOLE_ADMIN_PASSWORD" placeholder:"TEXT" help:"Turn on /console for \"admin\". Prefer the variable: other users can see flags."`
	ConsoleViewerPassword string `group:"Demo and console:" env:"TACTUS_CONSOLE_VIEWER_PASSWORD" placeholder:"TEXT" help:"Turn on /console for \"viewer\", who can only read."`

	OIDC oidcFlags `embed:"" prefix:"oidc-" envprefix:"TACTUS_OIDC_" group:"Console sign-in through OpenID Connect:"`

	Fresh        time.Duration    `group:"Actions:" env:"TACTUS_FRESH" default:"15m" help:"How long a match, a confirm or a trusted start allows a session."`
	Allow        []tactus.Verdict `group:"Actions:" env:"TACTUS_ALLOW" placeholder:"VERDICT" help:"Also allow sessions that are learning, or insufficient. Repeatable."`
	DenyMismatch bool             `group:"Actions:" env:"TACTUS_DENY_MISMATCH" help:"Deny a mismatch instead of challenging it."`
	Observe      bool             `group:"Actions:" env:"TACTUS_OBSERVE" help:"Allow everything, and only record what would have been challenged."`
	TestMode     bool             `group:"Actions:" env:"TACTUS_TEST_MODE" help:"Let backends force a session's verdict. Never use it in production."`

	LowThreshold    float64       `group:"Levels:" env:"TACTUS_LOW_THRESHOLD" placeholder:"SCORE" help:"The score that the level low asks for (default: as normal)."`
	NormalThreshold float64       `group:"Levels:" env:"TACTUS_NORMAL_THRESHOLD" placeholder:"SCORE" help:"The same for normal (default: 2.3). The console's Tuning page shows what to expect."`
	HighThreshold   float64       `group:"Levels:" env:"TACTUS_HIGH_THRESHOLD" placeholder:"SCORE" help:"The same for high (default: 5)."`
	LowFresh        time.Duration `group:"Levels:" env:"TACTUS_LOW_FRESH" placeholder:"TIME" help:"How long evidence allows at low (default: as --fresh, which is for normal)."`
	HighFresh       time.Duration `group:"Levels:" env:"TACTUS_HIGH_FRESH" placeholder:"TIME" help:"The same for high (default: 2m)."`

	SessionIdle      time.Duration `group:"What is kept:" env:"TACTUS_SESSION_IDLE" default:"2h" help:"End a session that goes unused for this long."`
	SessionLifetime  time.Duration `group:"What is kept:" env:"TACTUS_SESSION_LIFETIME" default:"24h" help:"End any session after this long."`
	Retention        days          `group:"What is kept:" env:"TACTUS_RETENTION" placeholder:"TIME" help:"Erase an account that goes unused for this long, such as 400d, and at least 2d. Without it, accounts are kept."`
	LogRetention     days          `group:"What is kept:" env:"TACTUS_LOG_RETENTION" placeholder:"TIME" help:"Keep the audit log's entries for this long (default: 400d)."`
	HistoryRetention days          `group:"What is kept:" env:"TACTUS_HISTORY_RETENTION" placeholder:"TIME" help:"Keep a session's history for this long after its start (default: 90d)."`
	CollectPresses   bool          `group:"What is kept:" env:"TACTUS_COLLECT_PRESSES" help:"Let drawn keyboards upload shuffled presses with their keys, for training."`

	WebhookURL    string             `group:"Reporting:" env:"TACTUS_WEBHOOK_URL" placeholder:"URL" help:"Post each change of verdict here, signed with TACTUS_WEBHOOK_SECRET."`
	WebhookEvents []tactus.EventType `group:"Reporting:" env:"TACTUS_WEBHOOK_EVENTS" default:"verdict" enum:"verdict,check,reject" placeholder:"TYPE" help:"What to post: any of ${enum} (default: ${default})."`
	LogLevel      slog.Level         `group:"Reporting:" env:"TACTUS_LOG_LEVEL" default:"info" help:"debug, info, warn or error."`
}

// oidcFlags have the fields of [console.OIDC].
type oidcFlags struct {
	Issuer       string   `env:"ISSUER" placeholder:"URL" help:"Turn on /console for people who sign in at this provider."`
	ClientID     string   `env:"CLIENT_ID" placeholder:"ID" help:"The console's ID at the provider."`
	ClientSecret string   `env:"CLIENT_SECRET" placeholder:"TEXT" help:"Its secret, if it has one. Prefer the variable."`
	RedirectURL  string   `env:"REDIRECT_URL" placeholder:"URL" help:"Where browsers reach /console/oidc/callback, as registered at the provider."`
	Scope        []string `env:"SCOPE" default:"email,profile" placeholder:"LIST" help:"Scopes to ask for beside openid (default: ${default})."`
	RoleClaim    string   `env:"ROLE_CLAIM" default:"roles" placeholder:"NAME" help:"The claim that holds the roles, such as groups or realm_access.roles (default: ${default})."`
	Admin        []string `env:"ADMIN" default:"tactus-admin" placeholder:"LIST" help:"Its values that make an admin (default: ${default})."`
	Viewer       []string `env:"VIEWER" default:"tactus-viewer" placeholder:"LIST" help:"Its values that make a viewer (default: ${default})."`
}

// minAPIKey is the least length of TACTUS_API_KEY. The server never delays a right
// key, so it cannot limit guesses, and only a key's length protects it.
const minAPIKey = 20

// config returns all of the server's settings but its engine.
func (c *serveCmd) config(log *slog.Logger) (cfg server.Config, err error) {
	cfg = server.Config{APIKey: os.Getenv("TACTUS_API_KEY"), Origins: c.Origin, Cookie: c.Cookie, CollectPresses: c.CollectPresses, Drain: c.Drain, Log: log}
	switch {
	case min(c.Fresh, c.SessionIdle, c.SessionLifetime) <= 0:
		err = errors.New("--fresh, --session-idle and --session-lifetime must be above zero")
	case cfg.APIKey != "" && len(cfg.APIKey) < minAPIKey:
		err = fmt.Errorf("TACTUS_API_KEY could be guessed; it must have at least %d characters (make one with: openssl rand -base64 32)", minAPIKey)
	case c.Drain < 0:
		err = errors.New("--drain cannot be negative")
	case (c.TLSCert == "") != (c.TLSKey == ""):
		err = errors.New("--tls-cert and --tls-key go together; give both or neither")
	case c.TLSCert != "":
		cfg.Certificate, err = server.LoadCertificate(c.TLSCert, c.TLSKey)
	}
	if err == nil && c.WebhookURL != "" {
		cfg.Webhook, err = webhook.New(c.WebhookURL, os.Getenv("TACTUS_WEBHOOK_SECRET"))
	}
	return cfg, err
}

func (c *serveCmd) Run(ctx context.Context, a *app) error {
	cfg, err := c.config(c.logger(a.JSON))
	if err != nil {
		return err
	}
	a.log, a.policy = cfg.Log, tactus.Policy{
		Fresh: c.Fresh, Idle: c.SessionIdle, Lifetime: c.SessionLifetime,
		LowThreshold: c.LowThreshold, NormalThreshold: c.NormalThreshold, HighThreshold: c.HighThreshold, LowFresh: c.LowFresh, HighFresh: c.HighFresh,
		Retention: time.Duration(c.Retention), LogRetention: time.Duration(c.LogRetention), HistoryRetention: time.Duration(c.HistoryRetention),
		Allow: c.Allow, DenyMismatch: c.DenyMismatch, Observe: c.Observe, TestMode: c.TestMode,
	}
	if cfg.Webhook != nil {
		a.policy.NotifyOf = c.WebhookEvents
	}

	ctx, stop := interruptible(ctx)
	defer stop()
	go limitGarbage(ctx)
	return a.withEngine(ctx, true, func(engine *tactus.Engine) error {
		cfg.Engine = engine
		s, err := server.New(cfg)
		if err != nil {
			return err
		}
		if c.Demo {
			return c.serveWithDemo(ctx, a, s)
		}
		return c.serve(ctx, a, s, engine)
	})
}

func (c *serveCmd) serveWithDemo(ctx context.Context, a *app, s *server.Server) error {
	model, err := a.loadModel()
	if err != nil {
		return err
	}
	d, err := demo.Open(ctx, demo.Config{Model: model, Log: s.Log})
	if err != nil {
		return err
	}
	s.Handle(demo.Path, d)
	s.Handle("GET /{$}", http.RedirectHandler(demo.Path, http.StatusFound))

	ctx, stop := context.WithCancel(ctx)
	var wg sync.WaitGroup
	wg.Go(func() { d.Maintain(ctx) })
	err = c.serve(ctx, a, s, d.Engine())
	stop()
	wg.Wait()
	return errors.Join(err, d.Close())
}

// serve runs s, with a console that shows the watched engine.
func (c *serveCmd) serve(ctx context.Context, a *app, s *server.Server, watched *tactus.Engine) error {
	started := announcement{Data: a.storeName()}
	for _, password := range []string{c.ConsoleAdminPassword, c.ConsoleViewerPassword} {
		_, stored, err := admin.Of(s.Engine).CheckAPIKey(ctx, password)
		if err != nil {
			return err
		}
		if password != "" && (stored || password == s.APIKey) {
			return errors.New("a console password is also a backend's key; choose another")
		}
	}
	if c.Demo && c.ConsoleAdminPassword == "" {
		started.AdminPassword = rand.Text()
	}
	if c.Demo && c.ConsoleViewerPassword == "" {
		started.ViewerPassword = rand.Text()
	}
	cfg := console.Config{
		Engine: watched, Demo: c.Demo, Log: s.Log, OIDC: console.OIDC(c.OIDC),
		AdminPassword:  cmp.Or(c.ConsoleAdminPassword, started.AdminPassword),
		ViewerPassword: cmp.Or(c.ConsoleViewerPassword, started.ViewerPassword),
	}
	pages, err := console.New(cfg)
	if err != nil {
		return err
	}
	s.Handle(console.Path, pages)

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Listen)
	if err != nil {
		return err
	}
	started.URL = "http://" + listener.Addr().String()
	if s.Certificate != nil {
		started.URL = "https://" + listener.Addr().String()
	}
	if cfg.AdminPassword != "" || cfg.ViewerPassword != "" || cfg.OIDC.Issuer != "" {
		started.ConsoleURL = started.URL + console.Path
	}
	if c.Demo {
		started.DemoURL = started.URL + demo.Path
	}
	if err := c.announce(ctx, a.out, s.Config, started); err != nil {
		return errors.Join(err, listener.Close())
	}
	return s.Serve(ctx, listener)
}

func (c *serveCmd) logger(asJSON bool) *slog.Logger {
	options := &slog.HandlerOptions{Level: c.LogLevel}
	if asJSON {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
