// Command tactus recognises people and their devices by the timing of their typing.
package main

import (
	"cmp"
	"context"
	"errors"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/store"
)

type cli struct {
	app
	Version kong.VersionFlag `help:"Print the version."`

	Serve   serveCmd   `cmd:"" group:"Protect a site:" help:"Run the service; --demo adds a page to try it on."`
	Keys    keysCmd    `cmd:"" group:"Protect a site:" help:"List, create and revoke the keys of backends."`
	History historyCmd `cmd:"" group:"Protect a site:" help:"Print what has happened in sessions, oldest first."`
	Health  healthCmd  `cmd:"" group:"Protect a site:" help:"Ask a running service whether it is ready; exit 1 if not."`

	Enroll     enrollCmd     `cmd:"" group:"Recognise typing in files:" help:"Add each sample to an account."`
	Verify     verifyCmd     `cmd:"" group:"Recognise typing in files:" help:"Judge each sample against an account; exit 1 unless all match."`
	Authorship authorshipCmd `cmd:"" group:"Recognise typing in files:" help:"Find which stretches of each sample the account's owner typed."`
	Identify   identifyCmd   `cmd:"" group:"Recognise typing in files:" help:"Rank the accounts that each sample may belong to."`
	Compare    compareCmd    `cmd:"" group:"Recognise typing in files:" help:"Judge two samples against each other, without enrolling them."`

	Accounts  accountsCmd  `cmd:"" group:"Manage the store:" help:"List, show, export and erase accounts."`
	Fit       fitCmd       `cmd:"" group:"Manage the store:" help:"Fit and measure each channel on the store's own accounts."`
	Log       logCmd       `cmd:"" group:"Manage the store:" help:"Print the audit log of enrolments, exports and erasures."`
	Backup    backupCmd    `cmd:"" group:"Manage the store:" help:"Write an encrypted copy of the store, even while it is in use."`
	Restore   restoreCmd   `cmd:"" group:"Manage the store:" help:"Fill a store of either kind from a backup."`
	Scan      scanCmd      `cmd:"" group:"Manage the store:" help:"Find the rows that are damaged, and remove them if asked."`
	RotateKey rotateKeyCmd `cmd:"" group:"Manage the store:" help:"Change the encryption key, and encrypt the store anew."`

	Simulate simulateCmd `cmd:"" group:"Prepare data and models:" help:"Write simulated typists on simulated devices."`
	Convert  convertCmd  `cmd:"" group:"Prepare data and models:" help:"Write the cleaned table. Only touches keep their keys."`
	Embed    embedCmd    `cmd:"" group:"Prepare data and models:" help:"Give the vectors of each sample, or of its windows."`
	FitTouch fitTouchCmd `cmd:"" group:"Prepare data and models:" help:"Write a touch population file, for the on-device keyboard."`
	Card     cardCmd     `cmd:"" group:"Prepare data and models:" name:"model" help:"Show where the model came from."`

	Eval    evalCmd    `cmd:"" group:"Measure:" help:"Measure error rates on typing, touches or pointer events."`
	Inspect inspectCmd `cmd:"" group:"Measure:" help:"Find the clocks behind each sample, such as USB polling."`
	Study   studyCmd   `cmd:"" group:"Measure:" help:"Run an analysis of the device-fingerprinting paper."`
	Audit   auditCmd   `cmd:"" group:"Measure:" help:"Measure how trackable typing stays behind each defence."`

	completionCmds `group:"Set up your shell:"`
}

// Exit codes.
const (
	exitNoMatch = 1
	exitError   = 2
)

// errNoMatch sets the exit code once the verdicts have been printed.
var errNoMatch = errors.New("not every sample matched")

func main() {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		coarsenTimers()
	}
	log.SetFlags(0) // Commands other than serve get the engine's warnings through this logger.
	log.SetPrefix("tactus: ")
	environmentErr := prepareEnvironment()
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	var c cli
	parser := kong.Must(&c,
		kong.Name("tactus"),
		kong.Description("Tell who is typing, and on which device, from when keys go down and up.\n\nTo see it work: tactus serve --demo"),
		kong.Vars{"version": "tactus " + version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true}),
		kong.BindTo(store.WithActor(context.Background(), actor()), (*context.Context)(nil)))
	command, err := parser.Parse(os.Args[1:])

	c.out = newOutput(os.Stdout, os.Stderr, c.JSON)
	if err != nil {
		c.out.note("%v (see %s --help)", err, misused(err))
		os.Exit(exitError)
	}
	err = cmp.Or(environmentErr, c.chooseStore(command))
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

// misused names the command whose arguments could not be parsed.
func misused(err error) string {
	if parse, ok := errors.AsType[*kong.ParseError](err); ok && parse.Context != nil && parse.Context.Selected() != nil {
		return parse.Context.Selected().FullPath()
	}
	return "tactus"
}

// interruptible turns a first signal into the end of ctx, so that work can tidy up.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	return ctx, stop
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

	TouchPopulation string `env:"TACTUS_TOUCH_POPULATION" placeholder:"FILE" help:"Until the store has a fit for touch, judge against this population from fit-touch."`

	out *output
	// These are set by serve.
	policy tactus.Policy
	log    *slog.Logger
}
