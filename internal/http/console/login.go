package console

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/http/ui"
)

// A Role is the name under which someone signs in.
type Role string

// The roles.
const (
	anyone Role = ""
	Viewer Role = "viewer" // may only read
	Admin  Role = "admin"  // may also export, erase and remove devices
)

const (
	cookieName     = "tactus_console"
	minPassword    = 12
	signInLifetime = 8 * time.Hour
)

var (
	errWrongPassword  = errors.New("wrong name or password")
	errTooManyGuesses = errors.New("too many wrong passwords")
)

type digest [sha256.Size]byte

func digestOf(secret string) digest { return sha256.Sum256([]byte(secret)) }

func (d digest) equals(other digest) bool { return subtle.ConstantTimeCompare(d[:], other[:]) == 1 }

// A login checks passwords. The sessions that it starts are in the store, so every replica knows them.
type login struct {
	engine    *tactus.Engine
	passwords map[Role]digest

	mu      sync.Mutex
	guesses *guessLimits
}

func newLogin(adminPassword, viewerPassword string, engine *tactus.Engine) (*login, error) {
	if adminPassword != "" && adminPassword == viewerPassword {
		return nil, errors.New("the console's two passwords must differ")
	}
	l := &login{engine: engine, passwords: map[Role]digest{}, guesses: newGuessLimits()}
	for role, password := range map[Role]string{Admin: adminPassword, Viewer: viewerPassword} {
		if password == "" {
			continue
		}
		if utf8.RuneCountInString(password) < minPassword {
			return nil, fmt.Errorf("the console's %s password must have at least %d characters (make one with: openssl rand -base64 24)", role, minPassword)
		}
		l.passwords[role] = digestOf(password)
	}
	return l, nil
}

// derive returns a keyed hash of a role's password. It is the same in every
// replica, and does not help to guess the password.
func (l *login) derive(purpose string, role Role) string {
	mac, password := hmac.New(sha256.New, admin.Of(l.engine).Secret("console "+purpose+" "+string(role))), l.passwords[role]
	mac.Write(password[:])
	return hex.EncodeToString(mac.Sum(nil))
}

// identity is what a session stores of its role, so changing a password ends its sessions.
func (l *login) identity(role Role) string { return l.derive("sign-in", role) }

// check does not compare the password once the limit on guesses is reached, or
// its answer would still tell a guesser when they were right.
func (l *login) check(r *http.Request, role Role, password string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	now, guesses := l.engine.Now(), l.guesses.of(r, role, l.browserToken(role))
	if guesses.TokensAt(now) < 1 {
		return errTooManyGuesses
	}
	if want, known := l.passwords[role]; !digestOf(password).equals(want) || !known {
		guesses.AllowN(now, 1)
		return errWrongPassword
	}
	return nil
}

func (l *login) role(r *http.Request) (Role, error) {
	token := cookieValue(r, cookieName)
	if token == "" || len(l.passwords) == 0 {
		return anyone, nil
	}
	identity, err := admin.Of(l.engine).ConsoleIdentity(r.Context(), token)
	if err != nil {
		return anyone, err
	}
	for role := range l.passwords {
		if hmac.Equal([]byte(identity), []byte(l.identity(role))) {
			return role, nil
		}
	}
	return anyone, nil
}

func cookieValue(r *http.Request, name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// endSession ends the request's session, if it has one.
func (l *login) endSession(r request) error {
	if r.role == anyone {
		return nil
	}
	return admin.Of(l.engine).EndConsoleSession(r.Context(), cookieValue(r.Request, cookieName))
}

func (c *console) signIn(r request) error {
	role := Role(r.PostFormValue("name"))
	switch err := c.login.check(r.Request, role, r.PostFormValue("password")); {
	case errors.Is(err, errTooManyGuesses):
		r.w.Header().Set("Retry-After", fmt.Sprint(guessInterval.Seconds()))
		return r.show(http.StatusTooManyRequests, "sign-in", "Sign in", "There have been too many wrong passwords. Wait a few seconds.")
	case err != nil:
		c.Log.Warn("a sign-in to the console failed", "address", r.RemoteAddr)
		return r.show(http.StatusForbidden, "sign-in", "Sign in", "That name or password is wrong.")
	}
	if err := c.login.endSession(r); err != nil {
		return err
	}
	token, err := admin.Of(c.Engine).StartConsoleSession(r.Context(), c.login.identity(role), signInLifetime)
	if err != nil {
		return err
	}
	c.Log.Info("signed in to the console", "role", role, "address", r.RemoteAddr)
	ui.SetCookie(r.w, r.Request, cookieName, Path, token, int(signInLifetime.Seconds()))
	c.login.rememberBrowser(r, role)
	return r.redirect("")
}

func (c *console) signOut(r request) error {
	if err := c.login.endSession(r); err != nil {
		return err
	}
	ui.SetCookie(r.w, r.Request, cookieName, Path, "", -1)
	return r.redirect("sign-in")
}
