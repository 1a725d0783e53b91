// Command tactus recognises people and their devices by the timing of their typing.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tactus-auth/tactus"
)

type cli struct {
	app
	Version kong.VersionFlag `help:"Print the version."`

	Serve    serveCmd    `cmd:"" help:"Run the service."`
	Health   healthCmd   `cmd:"" help:"Ask a running service whether it is ready. Exits 0 if so, else 1."`
	Enroll   enrollCmd   `cmd:"" help:"Add each sample to an account."`
	Verify   verifyCmd   `cmd:"" help:"Judge each sample against an account. Exits 0 if all match, else 1."`
	Identify identifyCmd `cmd:"" help:"Rank the accounts that each sample may belong to."`
	Compare  compareCmd  `cmd:"" help:"Judge two samples against each other, with no store."`
	Accounts accountsCmd `cmd:"" help:"List, show, export and erase accounts."`
	Keys     keysCmd     `cmd:"" help:"List, create and revoke the keys of backends."`
	Embed    embedCmd    `cmd:"" help:"Print each sample's person and device vectors."`
	Convert  convertCmd  `cmd:"" help:"Write the cleaned table, without any key's identity."`
	Eval     evalCmd     `cmd:"" help:"Measure error rates on typing, touches or pointer events from many subjects."`
	FitTouch fitTouchCmd `cmd:"" help:"Fit the touch model's population on the touches of your own users."`
	Inspect  inspectCmd  `cmd:"" help:"Find the clocks behind each sample, such as USB polling."`
	Study    studyCmd    `cmd:"" help:"Run an analysis of the device-fingerprinting paper."`
	Audit    auditCmd    `cmd:"" help:"Measure how trackable typing stays behind each defence."`
	Simulate simulateCmd `cmd:"" help:"Write simulated typists on simulated devices."`
	Card     cardCmd     `cmd:"" name:"model" help:"Show where the model came from."`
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
	unsetEmptyVariables()
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	var c cli
	command := kong.Parse(&c,
		kong.Name("tactus"),
		kong.Description("Tell who is typing, and on which device, from when keys go down and up."),
		kong.Vars{"version": "tactus " + version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(context.Background(), (*context.Context)(nil)),
		kong.Exit(func(code int) { os.Exit(min(code, 1) * exitError) }))

	c.out = newOutput(os.Stdout, os.Stderr, c.JSON)
	err := command.Run(&c.app)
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

// unsetEmptyVariables lets an empty TACTUS_ variable, as from a template with a
// blank in it, stand for the default and not for an empty address or directory.
func unsetEmptyVariables() {
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value == "" && strings.HasPrefix(name, "TACTUS_") {
			_ = os.Unsetenv(name) // fails only for a name that cannot have been set
		}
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
	Database string `env:"TACTUS_DATABASE" hidden:""`
	Model    string `env:"TACTUS_MODEL" default:"default" placeholder:"NAME|FILE" help:"The built-in model, \"default\", or a model file."`
	JSON     bool   `env:"TACTUS_JSON" help:"Print one JSON object a line."`

	TouchPopulation string `env:"TACTUS_TOUCH_POPULATION" placeholder:"FILE" help:"Judge touches against this population, from fit-touch, and not the built-in one."`

	out    *output
	policy tactus.Policy // set by serve
}

// withEngine runs do on the store. Only with create does it make one.
func (a *app) withEngine(ctx context.Context, create bool, do func(*tactus.Engine) error) error {
	// Ignoring the flag would put profiles somewhere that the user did not mean.
	if a.Database != "" {
		return errors.New("--database: this version has only the embedded store; use --data")
	}
	m, err := a.loadModel()
	if err != nil {
		return err
	}
	engine, err := tactus.Open(ctx, tactus.Config{Dir: a.Data, MustExist: !create, EncryptionKey: os.Getenv("TACTUS_ENCRYPTION_KEY"), Model: m, Policy: a.policy})
	if errors.Is(err, tactus.ErrNoStore) {
		return fmt.Errorf("%w; enrol someone first, or name another directory with --data", err)
	} else if err != nil {
		return err
	}
	err = do(engine)
	if closeErr := engine.Close(); closeErr != nil {
		return closeErr
	}
	return err
}
