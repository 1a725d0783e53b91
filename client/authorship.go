package client

import (
	"context"
	"net/http"
	"time"
)

// Authorship says which stretches of some typing an account's owner typed. Positions
// count keystrokes, and times seconds, from the start.
type Authorship struct {
	Account    string     `json:"account"`
	Keystrokes int        `json:"keystrokes"`
	OtherShare float64    `json:"other_share"` // of the keystrokes, in stretches that mismatch
	Stretches  []Stretch  `json:"stretches"`
	Reasons    []string   `json:"reasons"`
	Pastes     []Paste    `json:"pastes"`
	Progress   []Progress `json:"progress"`
}

// A Stretch is the keystrokes from one position up to, but not including, another.
type Stretch struct {
	From    int     `json:"from"`
	To      int     `json:"to"`
	Verdict Verdict `json:"verdict"`
	Score   float64 `json:"score"`
	Start   float64 `json:"start_s"`
	End     float64 `json:"end_s"`
}

// Progress is how far the typing had come at some time.
type Progress struct {
	Keystrokes int      `json:"keystrokes"`
	Seconds    float64  `json:"at_s"`
	Score      *float64 `json:"score"` // nil if the keystrokes since the last point were not judged
}

// A Paste is text that arrived without typing, after some keystrokes.
type Paste struct {
	After      int     `json:"after"`
	Seconds    float64 `json:"at_s"`
	Characters int     `json:"characters"`
}

// An Essay is a recording of some writing.
type Essay struct {
	Keys    []Keystroke  `json:"keys"`
	Touches []Touch      `json:"touches,omitempty"` // none, or one for each of Keys
	Pastes  []EssayPaste `json:"pastes,omitempty"`
}

// An EssayPaste came at a time in milliseconds, by the clock of the keys.
type EssayPaste struct {
	Time       float64 `json:"time_ms"`
	Characters int     `json:"characters"`
}

// Authorship finds who typed which part of an essay. It must not decide who gets into an account.
func (c *Client) Authorship(ctx context.Context, account string, essay Essay) (Authorship, error) {
	essay.Keys = orEmpty(essay.Keys)
	return call[Authorship](ctx, c, http.MethodPost, accountPath(account)+"/authorship", essay)
}

// SessionAuthorship is [Client.Authorship] for a session, live or ended. It needs the scope history.
func (c *Client) SessionAuthorship(ctx context.Context, id string) (Authorship, error) {
	return call[Authorship](ctx, c, http.MethodGet, sessionPath(id)+"/authorship", nil)
}

// Duplicates are the pairs of accounts that are probably one person, best first.
type Duplicates struct {
	Time     time.Time       `json:"searched_at"`
	Compared int             `json:"compared"`
	Pairs    []DuplicatePair `json:"pairs"`
}

// A DuplicatePair is two accounts that type alike.
type DuplicatePair struct {
	Accounts [2]string `json:"accounts"`
	Score    float64   `json:"score"`
	ByChance float64   `json:"by_chance"` // how many of all the pairs would be as alike if all were strangers
}

// Duplicates needs the scope export. On a large store it takes minutes, and waits for as
// long as ctx allows.
func (c *Client) Duplicates(ctx context.Context) (Duplicates, error) {
	for {
		// The service answers null only after it has waited a while for the search.
		found, err := call[*Duplicates](ctx, c, http.MethodGet, "/v1/duplicates", nil)
		if err != nil {
			return Duplicates{}, err
		} else if found != nil {
			return *found, nil
		}
	}
}
