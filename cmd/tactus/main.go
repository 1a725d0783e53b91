// Command tactus recognises people and their devices by the timing of their typing.
package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"github.com/tactus-auth/tactus"
)

type cli struct {
	app
	Version kong.VersionFlag `help:"Print the version."`

	Serve     serveCmd     `cmd:"" help:"Run the service."`
	Health    healthCmd    `cmd:"" help:"Ask a running service whether it is ready. Exits 0 if so, else 1."`
	Enroll    enrollCmd    `cmd:"" help:"Add each sample to an account."`
	Verify    verifyCmd    `cmd:"" help:"Judge each sample against an account. Exits 0 if all match, else 1."`
	Identify  identifyCmd  `cmd:"" help:"Rank the accounts that each sample may belong to."`
	Compare   compareCmd   `cmd:"" help:"Judge two samples against each other, with no store."`
	Accounts  accountsCmd  `cmd:"" help:"List, show, export and erase accounts."`
	Keys      keysCmd      `cmd:"" help:"List, create and revoke the keys of backends."`
	Log       logCmd       `cmd:"" help:"Print the audit log of enrolments, exports and erasures."`
	Backup    backupCmd    `cmd:"" help:"Write an encrypted copy of the store, even while it is in use."`
	Restore   restoreCmd   `cmd:"" help:"Fill a store of either kind from a backup."`
	RotateKey rotateKeyCmd `cmd:"" help:"Change the encryption key, and encrypt the store anew."`
	Embed     embedCmd     `cmd:"" help:"Print each sample's person and device vectors."`
	Convert   convertCmd   `cmd:"" help:"Write the cleaned table, without any key's identity."`
	Eval      evalCmd      `cmd:"" help:"Measure error rates on typing, touches or pointer events from many subjects."`
	FitTouch  fitTouchCmd  `cmd:"" help:"Fit the touch model's population on the touches of your own users."`
	Inspect   inspectCmd   `cmd:"" help:"Find the clocks behind each sample, such as USB polling."`
	Study     studyCmd     `cmd:"" help:"Run an analysis of the device-fingerprinting paper."`
	Audit     auditCmd     `cmd:"" help:"Measure how trackable typing stays behind each defence."`
	Simulate  simulateCmd  `cmd:"" help:"Write simulated typists on simulated devices."`
	Card      cardCmd      `cmd:"" name:"model" help:"Show where the model came from."`
	completionCmds
}

// Exit codes.
const (
	exitNoMatch = 1
	exitError   = 2
)

// errNoMatch sets the exit code once the verdicts have been printed.
var errNoMatch = errors.New("not every sample matched")

func main() {
	environmentErr := prepareEnvironment()
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	var c cli
	command := kong.Parse(&c,
		kong.Name("tactus"),
		kong.Description("Tell who is typing, and on which device, from when keys go down and up."),
		kong.Vars{"version": "tactus " + version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(tactus.WithActor(context.Background(), actor()), (*context.Context)(nil)),
		kong.Exit(func(code int) { os.Exit(min(code, 1) * exitError) }))

	c.out = newOutput(os.Stdout, os.Stderr, c.JSON)
	err := cmp.Or(environmentErr, c.checkOneStore(command))
	if err == nil {
		err = command.Run(&c.app)
	}
	if flushErr := c.out.close(); flushErr != nil && (err == nil || errors.Is(err, errNoMatch)) {
		err = flushErr
	}
	switch {
	case errors.Is(err, errNoMatch):
		os.Exit(exitNoMatch)
	case err != nil:
		c.out.note("%v", err)
		os.Exit(exitError)
	}
}

// version is the module's, which the go command takes from its tag or commit.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return build.Main.Version
	}
	return "unknown"
}

// app holds the flags that every command takes, and where it prints.
type app struct {
	Data     string `env:"TACTUS_DATA" default:"tactus-data" placeholder:"DIR" help:"Directory of the embedded store (default: ${default})."`
	Database string `env:"TACTUS_DATABASE" placeholder:"URL" help:"Use this PostgreSQL database instead. It needs TACTUS_ENCRYPTION_KEY."`
	Model    string `env:"TACTUS_MODEL" default:"default" placeholder:"NAME|FILE" help:"The built-in model, \"default\", or a model file."`
	JSON     bool   `env:"TACTUS_JSON" help:"Print one JSON object a line."`

	TouchPopulation string `env:"TACTUS_TOUCH_POPULATION" placeholder:"FILE" help:"Judge touches against this population, from fit-touch, and not the built-in one."`

	out    *output
	policy tactus.Policy // set by serve
}
