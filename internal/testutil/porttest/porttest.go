// Package porttest finds ports for programs that cannot pick one themselves.
package porttest

import (
	"math/rand/v2"
	"net"
	"testing"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

// Free returns a local address that nothing uses. Its port is below those that the system
// hands out, so no connection can take it before the program starts, or while it is stopped.
func Free(tb testing.TB) *net.TCPAddr {
	tb.Helper()
	const first, firstEphemeral, tries = 16384, 32768, 100
	for try := 1; ; try++ {
		address := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: first + rand.IntN(firstEphemeral-first)}
		if listener, err := net.ListenTCP("tcp", address); err == nil || try == tries {
			must.Succeed(tb, must.Have(listener, err)(tb).Close())
			return address
		}
	}
}
