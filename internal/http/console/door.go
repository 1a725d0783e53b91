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

// A door checks passwords. Sign-ins are passes in the store, so every replica knows them.
type door struct {
	engine    *tactus.Engine
	passwords map[Role]digest

	mu      sync.Mutex
	guesses *guessLimits
}

func newDoor(adminPassword, viewerPassword string, engine *tactus.Engine) (*door, error) {
	if adminPassword != "" && adminPassword == viewerPassword {
		return nil, errors.New("the console's two passwords must differ")
	}
	d := &door{engine: engine, passwords: map[Role]digest{}, guesses: newGuessLimits()}
	for role, password := range map[Role]string{Admin: adminPassword, Viewer: viewerPassword} {
		if password == "" {
			continue
		}
		if utf8.RuneCountInString(password) < minPassword {
			return nil, fmt.Errorf("the console's %s password must have at least %d characters (make one with: openssl rand -base64 24)", role, minPassword)
		}
		d.passwords[role] = digestOf(password)
	}
	return d, nil
}

// seal returns a value that is the same in every replica, changes with the
// role's password, and does not help to guess it.
func (d *door) seal(purpose string, role Role) string {
	mac, password := hmac.New(sha256.New, admin.Of(d.engine).Secret("console "+purpose+" "+string(role))), d.passwords[role]
	mac.Write(password[:])
	return hex.EncodeToString(mac.Sum(nil))
}

func (d *door) identity(role Role) string { return d.seal("sign-in", role) }

// check does not look at the password past the limit, or the answer would still
// tell a guesser when they were right.
func (d *door) check(r *http.Request, role Role, password string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	now, guesses := d.engine.Now(), d.guesses.of(r, role, d.badge(role))
	if guesses.TokensAt(now) < 1 {
		return errTooManyGuesses
	}
	if want, known := d.passwords[role]; !digestOf(password).equals(want) || !known {
		guesses.AllowN(now, 1)
		return errWrongPassword
	}
	return nil
}

func (d *door) role(r *http.Request) (Role, error) {
	token := cookieValue(r, cookieName)
	if token == "" || len(d.passwords) == 0 {
		return anyone, nil
	}
	identity, err := admin.Of(d.engine).ConsoleIdentity(r.Context(), token)
	if err != nil {
		return anyone, err
	}
	for role := range d.passwords {
		if hmac.Equal([]byte(identity), []byte(d.identity(role))) {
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

// close ends the request's sign-in, if it has one.
func (d *door) close(r request) error {
	if r.role == anyone {
		return nil
	}
	return admin.Of(d.engine).EndConsoleSession(r.Context(), cookieValue(r.Request, cookieName))
}

func (c *console) signIn(r request) error {
	role := Role(r.PostFormValue("name"))
	switch err := c.door.check(r.Request, role, r.PostFormValue("password")); {
	case errors.Is(err, errTooManyGuesses):
		r.w.Header().Set("Retry-After", fmt.Sprint(guessInterval.Seconds()))
		return r.show(http.StatusTooManyRequests, "sign-in", "Sign in", "There have been too many wrong passwords. Wait a few seconds.")
	case err != nil:
		c.Log.Warn("a sign-in to the console failed", "address", r.RemoteAddr)
		return r.show(http.StatusForbidden, "sign-in", "Sign in", "That name or password is wrong.")
	}
	if err := c.door.close(r); err != nil {
		return err
	}
	token, err := admin.Of(c.Engine).StartConsoleSession(r.Context(), c.door.identity(role), signInLifetime)
	if err != nil {
		return err
	}
	c.Log.Info("signed in to the console", "role", role, "address", r.RemoteAddr)
	ui.SetCookie(r.w, r.Request, cookieName, Path, token, int(signInLifetime.Seconds()))
	c.door.welcome(r, role)
	return r.redirect("")
}

func (c *console) signOut(r request) error {
	if err := c.door.close(r); err != nil {
		return err
	}
	ui.SetCookie(r.w, r.Request, cookieName, Path, "", -1)
	return r.redirect("sign-in")
}
