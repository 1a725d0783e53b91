// Command generate writes the SDKs' types from the server's OpenAPI document.
package main

//go:generate go run . ../..

import (
	"context"
	"encoding/json"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

const header = `Code generated from /openapi.json by "go generate ./sdk/...". DO NOT EDIT.`

// roots are the schemas that the SDKs' calls take and give.
var roots = []string{"SessionRequest", "NewSession", "CheckRequest", "ConfirmRequest", "SessionState", "HistoryQuery", "HistoryPage", "Event", "ErrorModel"}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: generate DIR")
	}
	api := describe()
	schemas := api.Components.Schemas
	schemas["HistoryQuery"] = api.Paths["/v1/history"]["get"].query()
	names := withDependencies(schemas, roots)
	for file, text := range map[string]string{
		"node/src/types.ts":          typeScript(schemas, names),
		"python/src/tactus/types.py": python(schemas, names),
	} {
		if err := os.WriteFile(filepath.Join(os.Args[1], file), []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// describe asks a server with an empty store for its document.
func describe() (api document) {
	dir := must.Get(os.MkdirTemp("", "tactus-sdk"))
	defer func() { _ = os.RemoveAll(dir) }()
	engine := must.Get(tactus.Open(context.Background(), tactus.Config{Dir: dir}))
	defer func() { _ = engine.Close() }()

	answer := httptest.NewRecorder()
	must.Get(server.New(server.Config{Engine: engine})).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/openapi.json", nil))
	if err := json.Unmarshal(answer.Body.Bytes(), &api); err != nil {
		panic(err)
	}
	return api
}
