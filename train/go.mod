module github.com/tactus-auth/tactus/train

go 1.27.0

toolchain go1.27.3

require (
	github.com/alecthomas/kong v1.17.0
	github.com/gomlx/compute v0.1.47
	github.com/gomlx/compute-cuda v0.1.10
	github.com/gomlx/gomlx v0.28.52
	github.com/nlpodyssey/safetensors v0.0.0-20250209183917-bfb01cc25f7c
	github.com/tactus-auth/tactus v0.0.0
	golang.org/x/sync v0.25.0
	gonum.org/v1/gonum v0.17.0
)

require (
	github.com/andybalholm/brotli v1.3.0 // indirect
	github.com/boyter/go-string v1.0.5 // indirect
	github.com/ebitengine/purego v0.11.3 // indirect
	github.com/go-logr/logr v1.4.3 // indirect
	github.com/google/uuid v1.6.0 // indirect
	github.com/klauspost/compress v1.20.4 // indirect
	github.com/medama-io/go-useragent v1.2.5 // indirect
	github.com/parquet-go/bitpack v1.0.3 // indirect
	github.com/parquet-go/jsonlite v1.5.5 // indirect
	github.com/parquet-go/parquet-go v0.32.1 // indirect
	github.com/pierrec/lz4/v4 v4.1.33 // indirect
	github.com/pkg/errors v0.9.1 // indirect
	github.com/twpayne/go-geom v1.6.1 // indirect
	github.com/x448/float16 v0.8.4 // indirect
	golang.org/x/exp v0.0.0-20260908205506-85c1c2202aba // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
	golang.org/x/tools v0.53.0 // indirect
	google.golang.org/protobuf v1.36.12 // indirect
	k8s.io/klog/v2 v2.140.0 // indirect
)

replace github.com/tactus-auth/tactus => ../

// Later versions do not compile on Go 1.27 with GOEXPERIMENT=simd, which GoMLX needs to be quick.
replace (
	github.com/parquet-go/bitpack => github.com/parquet-go/bitpack v1.0.0
	github.com/parquet-go/jsonlite => github.com/parquet-go/jsonlite v1.0.0
	github.com/parquet-go/parquet-go => github.com/parquet-go/parquet-go v0.32.0
)
