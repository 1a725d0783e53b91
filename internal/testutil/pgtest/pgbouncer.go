package pgtest

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/testutil/porttest"
)

// Pooled returns a URL that leads to a database through a PgBouncer of the test's own,
// which shares some sessions among its clients in transaction mode.
func Pooled(tb testing.TB, database string, sessions int) string {
	tb.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		must.HaveInCI(tb, "pgbouncer is not on the PATH")
	}
	address, u := porttest.Free(tb), must.Have(url.Parse(database))(tb)
	password, _ := u.User.Password()
	settings := fmt.Sprintf(`
[databases]
* = host=%s port=%s user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = %d
server_round_robin = 1
log_connections = 0
log_disconnections = 0
`, u.Hostname(), u.Port(), u.User.Username(), password, address.Port, sessions)
	if os.Geteuid() == 0 {
		settings += "user = nobody\n" // It refuses to run as root.
	}
	path := filepath.Join(tb.TempDir(), "pgbouncer.ini")
	must.Succeed(tb, os.WriteFile(path, []byte(settings), 0o600))

	cmd, exited := exec.CommandContext(tb.Context(), program, path), make(chan struct{})
	cmd.Stderr = tb.Output()
	must.Succeed(tb, cmd.Start())
	go func() {
		defer close(exited)
		_ = cmd.Wait() // It is killed when the test ends.
	}()
	tb.Cleanup(func() { <-exited })
	for {
		if conn, err := net.DialTCP("tcp", nil, address); err == nil {
			must.Succeed(tb, conn.Close())
			u.Host = address.String()
			return u.String()
		}
		select {
		case <-exited:
			tb.Fatal("pgbouncer has exited")
		case <-time.After(5 * time.Millisecond):
		}
	}
}
