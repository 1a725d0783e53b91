// Command bundle builds dist from src, in the directory given as its argument.
// It is its own module so that Tactus does not depend on esbuild.
package main

import (
	"bytes"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/tdewolff/minify/v2"
	"github.com/tdewolff/minify/v2/js"
)

var bundles = []struct {
	entry, output string
	format        api.Format
}{
	{"collector/script.ts", "tactus.js", api.FormatIIFE},
	{"collector/module.ts", "tactus.mjs", api.FormatESModule},
	{"collector/debug.ts", "tactus-debug.js", api.FormatIIFE},
	{"react/index.ts", "tactus-react.mjs", api.FormatESModule},
	{"keyboard/element.ts", "tactus-keyboard.mjs", api.FormatESModule},
	{"demo/main.ts", "demo.js", api.FormatIIFE},
	{"demo/keyboard.ts", "demo-keyboard.js", api.FormatIIFE},
	{"demo/demo.css", "demo.css", api.FormatDefault},
	{"console/main.ts", "console.js", api.FormatIIFE},
	{"console/console.css", "console.css", api.FormatDefault},
	{"notes/notes.ts", "../../examples/notes/static/notes.js", api.FormatIIFE},
}

// collectorProperties are shortened in the collector, which has a limit on its size. None may be a
// name that the browser, the wire format, storage or another bundle also uses.
var collectorProperties = []string{
	"addEntry", "addKey", "addPaste", "addStep", "down", "drain", "dropped", "emptied", "endStream", "finish", "hasRoom",
	"heading", "held", "identify", "keystrokes", "latest", "leave", "press", "queued", "refused", "release",
	"reset", "retry", "rush", "seen", "send", "sendProof", "sendSoon",
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: bundle DIR")
	}
	dir, err := filepath.Abs(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	integrity, err := buildWasm(dir)
	if err != nil {
		log.Fatal(err)
	}
	for _, b := range bundles {
		// A script takes a style sheet as text.
		loader := api.LoaderText
		if filepath.Ext(b.entry) == ".css" {
			loader = api.LoaderCSS
		}
		var shorten string
		if strings.HasPrefix(b.entry, "collector/") {
			shorten = "^(" + strings.Join(collectorProperties, "|") + ")$"
		}
		options := api.BuildOptions{
			AbsWorkingDir:     dir,
			EntryPoints:       []string{"src/" + b.entry},
			Outfile:           "dist/" + b.output,
			Format:            b.format,
			Target:            api.ES2022,
			Loader:            map[string]api.Loader{".css": loader},
			Define:            map[string]string{"WASM_INTEGRITY": strconv.Quote(integrity)},
			External:          []string{"react", "tactus-collector"},
			Bundle:            true,
			MinifyWhitespace:  true,
			MinifyIdentifiers: true,
			MinifySyntax:      true,
			MangleProps:       shorten,
			Write:             true,
			LogLevel:          api.LogLevelWarning,
		}
		result := api.Build(options)
		if len(result.Errors)+len(result.Warnings) > 0 {
			log.Fatalf("cannot bundle %s", b.entry)
		}
		if shorten != "" {
			if err := minifyAgain(result.OutputFiles[0]); err != nil {
				log.Fatalf("cannot minify %s: %v", b.output, err)
			}
		}
	}
}

// minifyAgain passes a bundle through a second minifier, whose choice of names saves 3% after gzip.
func minifyAgain(bundle api.OutputFile) error {
	var smaller bytes.Buffer
	if err := (&js.Minifier{Version: 2022}).Minify(minify.New(), &smaller, bytes.NewReader(bundle.Contents), nil); err != nil {
		return err
	}
	return os.WriteFile(bundle.Path, append(smaller.Bytes(), '\n'), 0o644)
}
