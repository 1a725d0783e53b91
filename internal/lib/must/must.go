// Package must handles errors that only a bug can cause, and those that should end a test.
package must

import "os"

// Get returns value, or panics with err.
func Get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A Test is the part of a [testing.TB] that this package needs.
type Test interface {
	Helper()
	Fatal(args ...any)
	Skip(args ...any)
}

// Succeed ends the test if there is an error.
func Succeed(t Test, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Have is [Succeed] for a call that also returns a value:
//
//	file := must.Have(os.Open(path))(t)
func Have[T any](value T, err error) func(Test) T {
	return func(t Test) T {
		t.Helper()
		Succeed(t, err)
		return value
	}
}

// HaveInCI skips a test that lacks a program or a service, or fails it if CI is set.
func HaveInCI(t Test, missing string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(missing)
	}
	t.Skip(missing)
}
