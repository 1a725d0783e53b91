package admin

import (
	"fmt"
	"slices"
	"strings"
)

// A Scope is a family of calls that a key may make.
type Scope string

// The scopes.
const (
	Sessions Scope = "sessions" // start, check, confirm and end sessions
	Accounts Scope = "accounts" // enrol, verify, identify and erase
	Export   Scope = "export"   // read stored input, and find duplicates
	History  Scope = "history"  // read what happened in sessions
	Metrics  Scope = "metrics"
)

// AllScopes are those of a key that was made without any.
var AllScopes = []Scope{Sessions, Accounts, Export, History, Metrics}

// A key's scopes follow the random part of its ID, as in k3x9qz0b-sessions-metrics.
// The ID is part of the secret, so not even a write to the database can widen a key.
const scopeSeparator = "-"

func withScopes(id string, scopes []Scope) (string, error) {
	for _, scope := range scopes {
		if !slices.Contains(AllScopes, scope) {
			return "", fmt.Errorf("%q is not one of the scopes %v", scope, AllScopes)
		}
	}
	for _, scope := range AllScopes {
		if slices.Contains(scopes, scope) {
			id += scopeSeparator + string(scope)
		}
	}
	return id, nil
}

// ScopesOf returns the scopes of the key with an ID.
func ScopesOf(id string) (scopes []Scope) {
	_, list, limited := strings.Cut(id, scopeSeparator)
	if !limited {
		return AllScopes
	}
	for scope := range strings.SplitSeq(list, scopeSeparator) {
		scopes = append(scopes, Scope(scope))
	}
	return scopes
}
