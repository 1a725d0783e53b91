module github.com/tactus-auth/tactus/web/bundle

go 1.26.0

require (
	github.com/evanw/esbuild v0.28.2
	github.com/tdewolff/minify/v2 v2.25.0
)

require (
	github.com/tdewolff/parse/v2 v2.25.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
)
