package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/browsertest"
)

// builder returns a function that builds a command, once, and gives the binary's path.
func builder(dir string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		// Looking at the sources makes the test cache depend on them.
		if err := filepath.WalkDir(dir, func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return "", err
		}
		binary := filepath.Join(scratch, filepath.Base(dir)+".exe")
		if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, dir).CombinedOutput(); err != nil {
			return "", fmt.Errorf("%w: %s", err, output)
		}
		return binary, nil
	})
}

// A process is a program that runs until its test ends.
type process struct {
	*os.Process
	t      *testing.T
	log    string
	exited chan struct{}
}

func run(t *testing.T, cmd *exec.Cmd) *process {
	p := &process{t: t, log: filepath.Join(t.TempDir(), "log"), exited: make(chan struct{})}
	log := must.Have(os.Create(p.log))(t)
	cmd.Stdout, cmd.Stderr = log, log
	must.Succeed(t, cmd.Start())
	p.Process = cmd.Process
	must.Succeed(t, log.Close())
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // it ends by being killed
	}()
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			t.Logf("%s printed:\n%s", filepath.Base(cmd.Path), p.output())
		}
	})
	return p
}

// kill sends SIGKILL, and waits for it to work.
func (p *process) kill() {
	_ = p.Kill() // it may have exited
	<-p.exited
}

func (p *process) output() string { return string(must.Have(os.ReadFile(p.log))(p.t)) }

// await waits for a pattern in the output, and returns the group of its last match.
func (p *process) await(pattern string) string {
	p.t.Helper()
	var matches [][]string
	browsertest.Wait(p.t, pattern, func() bool {
		select {
		case <-p.exited:
			p.t.Fatal("the program has exited")
		default:
		}
		matches = regexp.MustCompile(pattern).FindAllStringSubmatch(p.output(), -1)
		return len(matches) > 0
	})
	return matches[len(matches)-1][1]
}
