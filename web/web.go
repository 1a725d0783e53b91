// Package web holds what Tactus serves to browsers. The bundles in dist are
// made from src and committed, so that building Tactus needs only Go.
package web

import _ "embed" // For the bundles.

//go:generate go run -C bundle . ..

// Collector is the collector as a classic script, served as /tactus.js.
//
//go:embed dist/tactus.js
var Collector []byte

// CollectorModule is the collector as an ES module, served as /tactus.mjs.
//
//go:embed dist/tactus.mjs
var CollectorModule []byte

// CollectorTypes declares the collector for TypeScript, served as /tactus.d.ts.
//
//go:embed dist/tactus.d.ts
var CollectorTypes []byte

// CollectorDebug explains the collector in a browser's console, and is served as /tactus-debug.js.
//
//go:embed dist/tactus-debug.js
var CollectorDebug []byte

// Keyboard is the ES module that defines <tactus-keyboard>, served as /tactus-keyboard.mjs.
//
//go:embed dist/tactus-keyboard.mjs
var Keyboard []byte

// KeyboardWasmGzip is the keyboard's on-device model, compressed with gzip. It
// is served as /tactus-keyboard.wasm.
//
//go:embed dist/tactus-keyboard.wasm.gz
var KeyboardWasmGzip []byte

// The scripts and style sheets of the demo and the console, and their icon.
var (
	//go:embed dist/demo.js
	DemoScript []byte
	//go:embed dist/demo-keyboard.js
	DemoKeyboardScript []byte
	//go:embed dist/demo.css
	DemoStyle []byte
	//go:embed dist/console.js
	ConsoleScript []byte
	//go:embed dist/console.css
	ConsoleStyle []byte
	//go:embed icon.svg
	Icon []byte
)
