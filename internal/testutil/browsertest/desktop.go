package browsertest

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

// A Desktop is an X server without a screen. Its keys reach a browser as a real
// keyboard's do, through the layout and the toolkit, and take real time.
type Desktop struct {
	tb  testing.TB
	ctx context.Context
	env []string
}

// NewDesktop starts a desktop that lasts until the test ends.
func NewDesktop(tb testing.TB) *Desktop {
	tb.Helper()
	ctx, cancel := context.WithTimeout(tb.Context(), 5*patience)
	tb.Cleanup(cancel)
	d := &Desktop{tb: tb, ctx: ctx, env: []string{"HOME=" + tb.TempDir(), "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8"}}
	server := d.command("Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "800x600x24")
	output := bufio.NewReader(must.Have(server.StdoutPipe())(tb))
	d.start(server)
	d.env = append(d.env, "DISPLAY=:"+strings.TrimSpace(must.Have(output.ReadString('\n'))(tb)))
	return d
}

// Firefox shows url in a Firefox with a new profile, in which the named preferences are true.
func (d *Desktop) Firefox(url string, enabled ...string) {
	d.tb.Helper()
	// These keep welcome pages from taking the focus, and Firefox from calling its makers.
	preferences := []byte(`user_pref("termsofuse.bypassNotification", true);
		user_pref("browser.preonboarding.enabled", false);
		user_pref("browser.aboutwelcome.enabled", false);
		user_pref("browser.startup.homepage_override.mstone", "ignore");
		user_pref("datareporting.policy.dataSubmissionEnabled", false);
		user_pref("network.dns.disabled", true);`)
	for _, name := range enabled {
		preferences = fmt.Appendf(preferences, "user_pref(%q, true);", name)
	}
	profile := d.tb.TempDir()
	must.Succeed(d.tb, os.WriteFile(filepath.Join(profile, "user.js"), preferences, 0o600))
	d.start(d.command("firefox-esr", "--no-remote", "--profile", profile, "--width", "800", "--height", "600", url))
	// With no window manager, nothing else gives it the focus.
	d.run("xdotool", "search", "--sync", "--onlyvisible", "--class", "firefox", "windowfocus", "--sync")
}

// Click clicks at a point of the screen.
func (d *Desktop) Click(x, y int) {
	d.tb.Helper()
	d.run("xdotool", "mousemove", strconv.Itoa(x), strconv.Itoa(y), "click", "1")
}

// Layout changes the keyboard's layout to one of XKB's, such as "fr".
func (d *Desktop) Layout(name string) {
	d.tb.Helper()
	d.run("setxkbmap", name)
}

// Roll types the keys with the given X key codes, each of which goes down before the last comes up.
func (d *Desktop) Roll(codes ...int) {
	d.tb.Helper()
	var script []string
	step := func(action string, code int) { script = append(script, action, strconv.Itoa(code), "sleep", "0.03") }
	for i, code := range codes {
		if step("keydown", code); i > 0 {
			step("keyup", codes[i-1])
		}
	}
	step("keyup", codes[len(codes)-1])
	d.run("xdotool", script...)
}

func (d *Desktop) command(name string, args ...string) *exec.Cmd {
	d.tb.Helper()
	if _, err := exec.LookPath(name); err != nil {
		must.HaveInCI(d.tb, "no "+name+" on PATH")
	}
	cmd := exec.CommandContext(d.ctx, name, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = patience
	cmd.Env = d.env
	return cmd
}

func (d *Desktop) run(name string, args ...string) {
	d.tb.Helper()
	if output, err := d.command(name, args...).CombinedOutput(); err != nil {
		d.tb.Fatalf("%s: %v: %s", name, err, output)
	}
}

// start runs a program until the test ends.
func (d *Desktop) start(cmd *exec.Cmd) {
	d.tb.Helper()
	must.Succeed(d.tb, cmd.Start())
	d.tb.Cleanup(func() { _ = cmd.Wait() })
}
