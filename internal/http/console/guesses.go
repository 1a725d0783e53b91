package console

import (
	"hash/maphash"
	"net"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/http/ui"
)

const (
	guessBurst    = 10
	guessInterval = 5 * time.Second

	browserTokenLifetime = 90 * 24 * time.Hour
)

// guessLimits slow down wrong passwords, without letting a guesser hold up others.
type guessLimits struct {
	// Addresses share a few limiters, which bounds a guesser who has many.
	seed      maphash.Seed
	byAddress [64]*rate.Limiter

	// Behind a proxy all addresses are one, so a browser that has signed in gets a
	// token for its role. Those with the token use a limiter that strangers cannot drain.
	byBrowserToken map[Role]*rate.Limiter
}

func newGuessLimits() *guessLimits {
	limiter := func() *rate.Limiter { return rate.NewLimiter(rate.Every(guessInterval), guessBurst) }
	g := &guessLimits{seed: maphash.MakeSeed(), byBrowserToken: map[Role]*rate.Limiter{Admin: limiter(), Viewer: limiter()}}
	for i := range g.byAddress {
		g.byAddress[i] = limiter()
	}
	return g
}

func browserTokenCookie(role Role) string { return cookieName + "_badge_" + string(role) }

// of returns the limiter of an attempt to sign in to a role, given the role's browser token.
func (g *guessLimits) of(r *http.Request, role Role, token string) *rate.Limiter {
	if own, known := g.byBrowserToken[role]; known && digestOf(server.CookieValue(r, browserTokenCookie(role))).equals(digestOf(token)) {
		return own
	}
	host, _, _ := net.SplitHostPort(r.RemoteAddr) // those without a host share a limiter
	return g.byAddress[maphash.String(g.seed, host)%uint64(len(g.byAddress))]
}

func (l *login) browserToken(role Role) string { return l.derive("badge", role) }

// rememberBrowser gives the role's token to a browser that has just signed in.
func (l *login) rememberBrowser(r request, role Role) {
	ui.SetCookie(r.w, r.Request, browserTokenCookie(role), Path+"sign-in", l.browserToken(role), int(browserTokenLifetime.Seconds()))
}
