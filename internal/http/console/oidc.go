package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/tactus-auth/tactus/internal/http/server"
	"github.com/tactus-auth/tactus/internal/http/ui"
)

// OIDC sets up sign-in through an OpenID Connect provider. It is off without an Issuer.
type OIDC struct {
	Issuer, ClientID, ClientSecret, RedirectURL string
	Scope                                       []string // beside openid

	// RoleClaim names a claim, with dots if it is nested. Someone has a role if the
	// claim has any of that role's values.
	RoleClaim     string
	Admin, Viewer []string
}

const (
	callbackPath = Path + "oidc/callback"

	// Each attempt has a cookie of its own, named by its state, so that two tabs can sign in at once.
	attemptCookie  = cookieName + "_attempt_"
	attemptSeconds = 10 * 60
)

type provider struct {
	OIDC
	discovered atomic.Pointer[oidc.Provider]
}

func newProvider(cfg OIDC) (*provider, error) {
	switch u, err := url.Parse(cfg.RedirectURL); {
	case cfg.Issuer == "" && cfg.ClientID == "":
		return nil, nil
	case cfg.Issuer == "" || cfg.ClientID == "":
		return nil, errors.New("OpenID Connect needs both an issuer and a client ID")
	case err != nil || u.Host == "" || u.Path != callbackPath:
		return nil, fmt.Errorf("OpenID Connect needs a redirect URL such as https://tactus.example%s", callbackPath)
	}
	return &provider{OIDC: cfg}, nil
}

// identity is what a session stores of its role, so changing who has a role ends its sessions.
func (p *provider) identity(role Role) string {
	return fmt.Sprintf("%x", digestOf(fmt.Sprintf("%q", []any{role, p.Issuer, p.ClientID, p.RoleClaim, p.Admin, p.Viewer})))
}

// discover waits for the first sign-in, so that the service starts while the provider is down.
func (p *provider) discover(ctx context.Context) (*oauth2.Config, error) {
	if p.discovered.Load() == nil {
		found, err := oidc.NewProvider(ctx, p.Issuer)
		if err != nil {
			return nil, err
		}
		p.discovered.Store(found)
	}
	return &oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, RedirectURL: p.RedirectURL,
		Endpoint: p.discovered.Load().Endpoint(), Scopes: append([]string{oidc.ScopeOpenID}, p.Scope...),
	}, nil
}

func (c *console) withProvider(serve func(request, *oauth2.Config) error) func(request) error {
	return func(r request) error {
		if c.login.provider == nil {
			return r.refuse(http.StatusNotFound, "Not found", "This console has no OpenID Connect provider.")
		}
		client, err := c.login.provider.discover(r.Context())
		if err != nil {
			return c.providerFailed(r, err)
		}
		if strings.HasPrefix(client.RedirectURL, "https://") {
			r.Header.Set("X-Forwarded-Proto", "https") // for the cookies' sake, if a proxy has not said so
		}
		return serve(r, client)
	}
}

func (c *console) providerFailed(r request, err error) error {
	c.Log.Warn("a sign-in to the console failed at the provider", "error", err, "address", r.RemoteAddr)
	return c.askToSignIn(r, http.StatusBadGateway, "Your provider did not complete the sign-in. The server's log says why.")
}

func (c *console) goToProvider(r request, client *oauth2.Config) error {
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	attempt := url.Values{"nonce": {nonce}, "verifier": {verifier}, "next": {r.FormValue("next")}}
	ui.SetCookie(r.w, r.Request, attemptCookie+state, callbackPath, attempt.Encode(), attemptSeconds)
	http.Redirect(r.w, r.Request, client.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)), http.StatusSeeOther)
	return nil
}

func (c *console) returnFromProvider(r request, client *oauth2.Config) error {
	p, cookie := c.login.provider, attemptCookie+r.FormValue("state")
	attempt, err := url.ParseQuery(server.CookieValue(r.Request, cookie))
	if err != nil || !attempt.Has("nonce") {
		return c.askToSignIn(r, http.StatusBadRequest, "That sign-in has expired, or began in another browser. Try again.")
	}
	ui.SetCookie(r.w, r.Request, cookie, callbackPath, "", -1)
	r.Form.Set("next", attempt.Get("next"))
	if refusal := r.FormValue("error"); refusal != "" {
		return c.providerFailed(r, fmt.Errorf("it answered %.100q", refusal))
	}
	claims, err := p.claims(r.Context(), client, r.FormValue("code"), attempt)
	if err != nil {
		return c.providerFailed(r, err)
	}
	u := p.userOf(claims)
	if u.role == anyone {
		c.Log.Warn("someone without a role tried the console", "user", u.name, "address", r.RemoteAddr)
		roles := strings.Join(slices.Concat(p.Viewer, p.Admin), "” or “")
		return c.askToSignIn(r, http.StatusForbidden, fmt.Sprintf("%s has no role here. Ask for “%s” in the claim “%s”.", u.name, roles, p.RoleClaim))
	}
	if err := c.startSession(r, u, p.identity(u.role)); err != nil {
		return err
	}
	return r.redirectWithin(attempt.Get("next"))
}

// claims exchanges a code for what the provider says of the person.
func (p *provider) claims(ctx context.Context, client *oauth2.Config, code string, attempt url.Values) (claims map[string]any, _ error) {
	token, err := client.Exchange(ctx, code, oauth2.VerifierOption(attempt.Get("verifier")))
	if err != nil {
		return nil, err
	}
	raw, _ := token.Extra("id_token").(string)
	id, err := p.discovered.Load().Verifier(&oidc.Config{ClientID: p.ClientID}).Verify(ctx, raw)
	if err != nil {
		return nil, err
	}
	if id.Nonce != attempt.Get("nonce") {
		return nil, errors.New("the ID token belongs to another sign-in")
	}
	if err := id.Claims(&claims); err != nil || claimAt(claims, p.RoleClaim) != nil || p.discovered.Load().UserInfoEndpoint() == "" {
		return claims, err
	}
	// The standard lets a provider give such claims only here.
	info, err := p.discovered.Load().UserInfo(ctx, oauth2.StaticTokenSource(token))
	if err != nil {
		return nil, err
	}
	if info.Subject != id.Subject {
		return nil, errors.New("the user info is of another person than the ID token")
	}
	err = info.Claims(&claims)
	return claims, err
}

// claimAt follows dots into nested claims. A claim's own name may have dots too, as a URL does.
func claimAt(claims map[string]any, path string) any {
	name, rest, _ := strings.Cut(path, ".")
	if inner, ok := claims[name].(map[string]any); ok && claims[path] == nil {
		return claimAt(inner, rest)
	}
	return claims[path]
}

func (p *provider) userOf(claims map[string]any) (u user) {
	// People can often change their address, so the name also has the provider's own ID.
	text := func(claim string) string { s, _ := claims[claim].(string); return s }
	u.name = fmt.Sprintf("%s (%s)", cmp.Or(text("email"), text("preferred_username"), text("name"), "someone"), text("sub"))

	claim := claimAt(claims, p.RoleClaim)
	values, isList := claim.([]any)
	if !isList {
		values = []any{claim}
	}
	has := func(value string) bool { return slices.Contains(values, any(value)) }
	if slices.ContainsFunc(p.Admin, has) {
		u.role = Admin
	} else if slices.ContainsFunc(p.Viewer, has) {
		u.role = Viewer
	}
	return u
}
