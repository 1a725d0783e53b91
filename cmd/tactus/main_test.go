package main

import (
	"database/sql"
	"errors"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tactus-auth/tactus/internal/testutil/pgtest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tactus": main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "database": database, "sql": execute},
		Setup: func(env *testscript.Env) error {
			env.Values[scriptTest{}] = env.T()
			return nil
		},
	})
}

type scriptTest struct{}

// database sets a variable to the URL of an empty database: database VARIABLE
func database(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], pgtest.URL(ts.Value(scriptTest{}).(testing.TB)))
}

// execute runs a statement on the embedded store: sql STATEMENT
func execute(ts *testscript.TestScript, _ bool, args []string) {
	db, err := sql.Open("sqlite", ts.MkAbs("tactus-data/tactus.db"))
	ts.Check(err)
	_, err = db.Exec(args[0])
	ts.Check(errors.Join(err, db.Close()))
}

// exits runs a command and checks its exit code: exits CODE COMMAND...
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code is %d, want %s", code, args[0])
	}
}
