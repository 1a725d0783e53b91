package tactus_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
	"github.com/tactus-auth/tactus/timeline"
)

// A manifest is what the version that wrote a stored fixture said that it held.
// In each, two simulated accounts are enrolled and a third is erased. All but the
// first also have an API key and a live, trusted session.
type manifest struct {
	Written           time.Time         `json:"written"`
	Exports           []json.RawMessage `json:"exports"`
	APIKey            string            `json:"api_key"`
	Session           tactus.NewSession `json:"session"`
	SessionKeystrokes int               `json:"session_keystrokes"`
}

// TestEveryFormatOpens reads testdata/formats, whose files must never change.
// A new version of any stored format adds a fixture.
func TestEveryFormatOpens(t *testing.T) {
	for _, name := range []string{"sqlite-1", "sqlite-2", "sqlite-3", "postgres-1", "backup-1"} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join("testdata", "formats", name)
			var want manifest
			if err := json.Unmarshal(gunzip(t, path+".json.gz"), &want); err != nil {
				t.Fatal(err)
			}
			cfg := unpack(t, path)
			cfg.Now = func() time.Time { return want.Written }
			engine := must.Have(tactus.Open(t.Context(), cfg))(t)
			defer func() { _ = engine.Close() }()
			checkManifest(t, engine, want)

			// The store must also have all that later features rest on.
			var backup bytes.Buffer
			must.Have(engine.RotateKey(t.Context()))(t)
			must.Have(engine.Backup(t.Context(), &backup, tactus.BackupOptions{}))(t)
			must.Have(tactus.Restore(t.Context(), cfg, &backup, tactus.RestoreOptions{Replace: true}))(t)
			checkManifest(t, engine, want)
		})
	}
}

func gunzip(t *testing.T, path string) []byte {
	return must.Have(io.ReadAll(must.Have(gzip.NewReader(bytes.NewReader(must.Have(os.ReadFile(path))(t))))(t)))(t)
}

// unpack makes a store from a fixture.
func unpack(t *testing.T, path string) tactus.Config {
	cfg := tactus.Config{Dir: t.TempDir(), EncryptionKey: pgtest.Key, NewEncryptionKey: strings.Repeat("A", 43) + "="}
	switch kind, _, _ := strings.Cut(filepath.Base(path), "-"); kind {
	case "sqlite":
		if err := os.WriteFile(filepath.Join(cfg.Dir, "tactus.db"), gunzip(t, path+".db.gz"), 0o600); err != nil {
			t.Fatal(err)
		}
	case "postgres":
		cfg.Dir, cfg.Database = "", pgtest.URL(t)
		pgtest.Exec(t, cfg.Database, string(gunzip(t, path+".sql.gz")))
	case "backup":
		must.Have(tactus.Restore(t.Context(), cfg, bytes.NewReader(must.Have(os.ReadFile(path+".age"))(t)), tactus.RestoreOptions{}))(t)
	}
	cfg.MustExist = true
	return cfg
}

func checkManifest(t *testing.T, engine *tactus.Engine, want manifest) {
	t.Helper()
	if page := must.Have(engine.FindAccounts(t.Context(), "", "", 10))(t); page.Total != len(want.Exports) {
		t.Errorf("the accounts are %v", page.Names)
	}
	for _, text := range want.Exports {
		var then tactus.Export
		if err := json.Unmarshal(text, &then); err != nil {
			t.Fatal(err)
		}
		now := must.Have(engine.Export(t.Context(), then.Name))(t)
		if !bytes.Equal(must.Have(json.Marshal(now))(t), must.Have(json.Marshal(then))(t)) {
			t.Errorf("the export of %s has changed", then.Name)
		}
		if found := must.Have(engine.Identify(t.Context(), now.Devices[0].Typing, 1))(t); found.Account != then.Name {
			t.Errorf("the typing of %s is identified as %+v", then.Name, found)
		}
		if want.APIKey == "" {
			continue
		}
		// Its replay memory or its profile must know the typing again.
		run := timeline.New(now.Devices[0].Typing.Segments[0])
		if result := must.Have(engine.VerifyScreened(t.Context(), then.Name, run))(t); !slices.Contains(result.Reasons, tactus.Replay) {
			t.Errorf("a replay of %s gives %+v", then.Name, result)
		}
	}
	if want.APIKey == "" {
		return
	}
	state := must.Have(engine.CheckSession(t.Context(), want.Session.ID, 0))(t)
	_, valid, err := admin.Of(engine).CheckAPIKey(t.Context(), want.APIKey)
	if !valid || err != nil || state.Keystrokes != want.SessionKeystrokes || state.Action != tactus.Allow {
		t.Errorf("the key is refused, or the session is %+v", state)
	}
	other := tactus.Batch{Keys: []timeline.Keystroke{{Press: 1, Release: 2}}}
	if err := engine.AddBatch(t.Context(), want.Session.Token, other); !errors.Is(err, tactus.ErrBatchConflict) {
		t.Errorf("another first batch gave %v", err)
	}
}
