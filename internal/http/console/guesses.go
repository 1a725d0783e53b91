package console

import (
	"hash/maphash"
	"net"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"github.com/tactus-auth/tactus/internal/http/ui"
)

const (
	guessBurst    = 10
	guessInterval = 5 * time.Second

	badgeLifetime = 90 * 24 * time.Hour
)

// guessLimits slow down wrong passwords, without letting a guesser hold up others.
type guessLimits struct {
	// Addresses share a few limiters, which bounds a guesser who has many.
	seed      maphash.Seed
	byAddress [64]*rate.Limiter

	// Behind a proxy all addresses are one, so a browser that has signed in also
	// gets its role's badge, which leads to a limiter that strangers cannot drain.
	byBadge map[Role]*rate.Limiter
}

func newGuessLimits() *guessLimits {
	limiter := func() *rate.Limiter { return rate.NewLimiter(rate.Every(guessInterval), guessBurst) }
	g := &guessLimits{seed: maphash.MakeSeed(), byBadge: map[Role]*rate.Limiter{Admin: limiter(), Viewer: limiter()}}
	for i := range g.byAddress {
		g.byAddress[i] = limiter()
	}
	return g
}

func badgeCookie(role Role) string { return cookieName + "_badge_" + string(role) }

// of returns the limiter of an attempt to sign in to a role that has this badge.
func (g *guessLimits) of(r *http.Request, role Role, badge string) *rate.Limiter {
	if own, known := g.byBadge[role]; known && digestOf(cookieValue(r, badgeCookie(role))).equals(digestOf(badge)) {
		return own
	}
	host, _, _ := net.SplitHostPort(r.RemoteAddr) // those without a host share a limiter
	return g.byAddress[maphash.String(g.seed, host)%uint64(len(g.byAddress))]
}

func (d *door) badge(role Role) string { return d.seal("badge", role) }

// welcome gives the badge to a browser that has just signed in.
func (d *door) welcome(r request, role Role) {
	ui.SetCookie(r.w, r.Request, badgeCookie(role), Path+"sign-in", d.badge(role), int(badgeLifetime.Seconds()))
}
