package main

import (
	"cmp"
	"context"

	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/store"
)

// An announcement says where the service is, and gives the secrets that were
// made up for it. It goes to standard output, apart from the log.
type announcement struct {
	URL            string `json:"url"`
	Data           string `json:"data"`
	APIKey         string `json:"api_key,omitempty"`
	DemoURL        string `json:"demo_url,omitempty"`
	ConsoleURL     string `json:"console_url,omitempty"`
	AdminPassword  string `json:"console_admin_password,omitempty"`
	ViewerPassword string `json:"console_viewer_password,omitempty"`
}

// announce also makes the service's first key if it has none.
func (c *serveCmd) announce(ctx context.Context, out *output, cfg server.Config, started announcement) error {
	keys, err := admin.Of(cfg.Engine).Store.Keys(ctx)
	if err == nil && len(keys) == 0 && cfg.APIKey == "" {
		_, started.APIKey, err = admin.Of(cfg.Engine).CreateAPIKey(store.WithActor(ctx, "first start"), "first start")
	}
	if err != nil {
		return err
	}
	if filled, err := admin.Of(cfg.Engine).Store.HasAccounts(ctx); err == nil && !filled && !c.Demo {
		cfg.Log.Info("the store has no accounts; if it should have, check which store this is, or restore a backup", "store", started.Data)
	}
	if c.TestMode {
		cfg.Log.Warn("test mode is on, so backends can force verdicts")
	}
	kept := "accounts are kept in"
	if c.Demo {
		kept = "the demo keeps nothing; the real API runs beside it, and keeps its key and accounts in"
	}
	out.object(started)
	for _, line := range []struct{ label, value string }{
		{"API key, shown only this once:", started.APIKey},
		{"listening on", started.URL},
		{kept, started.Data},
		{"console:", cmp.Or(started.ConsoleURL, "off; set TACTUS_CONSOLE_ADMIN_PASSWORD to turn it on")},
		{"  sign in as admin with", started.AdminPassword},
		{"  sign in as viewer, to read only, with", started.ViewerPassword},
		{"open the demo at", started.DemoURL},
	} {
		if line.value != "" {
			out.line("%s %s", line.label, line.value)
		}
	}
	return out.close()
}
