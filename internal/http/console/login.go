package console

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/http/ui"
)

// A Role says what someone who has signed in may do.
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

// A login signs people in. The sessions that it starts are in the store, so every replica knows them.
type login struct {
	engine    *tactus.Engine
	passwords map[Role]digest
	provider  *provider // or nil

	mu      sync.Mutex
	guesses *guessLimits
}

func newLogin(cfg Config) (*login, error) {
	if cfg.AdminPassword != "" && cfg.AdminPassword == cfg.ViewerPassword {
		return nil, errors.New("the console's two passwords must differ")
	}
	l := &login{engine: cfg.Engine, passwords: map[Role]digest{}, guesses: newGuessLimits()}
	for role, password := range map[Role]string{Admin: cfg.AdminPassword, Viewer: cfg.ViewerPassword} {
		if password == "" {
			continue
		}
		if utf8.RuneCountInString(password) < minPassword {
			return nil, fmt.Errorf("the console's %s password must have at least %d characters (make one with: openssl rand -base64 24)", role, minPassword)
		}
		l.passwords[role] = digestOf(password)
	}
	var err error
	l.provider, err = newProvider(cfg.OIDC)
	return l, err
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

// A user is someone who has signed in. The name is what the audit log shows.
type user struct {
	role Role
	name string
}

// user returns who made a request, or the zero user.
func (l *login) user(r *http.Request) (user, error) {
	token := server.CookieValue(r, cookieName)
	if token == "" {
		return user{}, nil
	}
	stored, err := admin.Of(l.engine).ConsoleIdentity(r.Context(), token)
	identity, name, _ := strings.Cut(stored, " ")
	for _, role := range []Role{Admin, Viewer} {
		if _, known := l.passwords[role]; known && identity == l.identity(role) || l.provider != nil && identity == l.provider.identity(role) {
			return user{role, cmp.Or(name, string(role))}, nil
		}
	}
	return user{}, err
}

// endSession ends the request's session, if it has one.
func (l *login) endSession(r request) error {
	if r.role == anyone {
		return nil
	}
	return admin.Of(l.engine).EndConsoleSession(r.Context(), server.CookieValue(r.Request, cookieName))
}

func (c *console) askToSignIn(r request, status int, problem string) error {
	return r.show(status, "sign-in", "Sign in", struct {
		Problem, Next       string
		Passwords, Provider bool
	}{problem, r.FormValue("next"), len(c.login.passwords) > 0, c.login.provider != nil})
}

// signInPage returns the page to which a request goes when nobody has signed in. It
// keeps the request's destination, unless that was the action of a form.
func signInPage(r request) string {
	next := url.Values{"next": {""}}
	if r.Method == http.MethodGet {
		next.Set("next", strings.TrimPrefix(r.URL.RequestURI(), Path))
	}
	return "sign-in?" + next.Encode()
}

func (c *console) signIn(r request) error {
	role := Role(r.PostFormValue("name"))
	switch err := c.login.check(r.Request, role, r.PostFormValue("password")); {
	case errors.Is(err, errTooManyGuesses):
		r.w.Header().Set("Retry-After", fmt.Sprint(guessInterval.Seconds()))
		return c.askToSignIn(r, http.StatusTooManyRequests, "There have been too many wrong passwords. Wait a few seconds.")
	case err != nil:
		c.Log.Warn("a sign-in to the console failed", "address", r.RemoteAddr)
		return c.askToSignIn(r, http.StatusForbidden, "That name or password is wrong.")
	}
	if err := c.startSession(r, user{role, string(role)}, c.login.identity(role)); err != nil {
		return err
	}
	c.login.rememberBrowser(r, role)
	return r.redirectWithin(r.FormValue("next"))
}

func (c *console) startSession(r request, u user, identity string) error {
	if err := c.login.endSession(r); err != nil {
		return err
	}
	token, err := admin.Of(c.Engine).StartConsoleSession(r.Context(), identity+" "+u.name, signInLifetime)
	if err != nil {
		return err
	}
	c.Log.Info("signed in to the console", "role", u.role, "user", u.name, "address", r.RemoteAddr)
	ui.SetCookie(r.w, r.Request, cookieName, Path, token, int(signInLifetime.Seconds()))
	return nil
}

// redirectWithin takes a page that a link has named, and so may lead anywhere.
func (r request) redirectWithin(page string) error {
	if !consolePage.MatchString(page) {
		page = ""
	}
	return r.redirect(page)
}

var consolePage = regexp.MustCompile(`^[\w/-]*(\?[!-~]*)?$`)

func (c *console) signOut(r request) error {
	if err := c.login.endSession(r); err != nil {
		return err
	}
	ui.SetCookie(r.w, r.Request, cookieName, Path, "", -1)
	return r.redirect("sign-in")
}
