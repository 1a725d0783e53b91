package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/history"
	"github.com/tactus-auth/tactus/internal/store"
)

// A sessionRow is a session, live or ended, as a list shows it. It has no ID.
type sessionRow struct {
	Alias, Account, Tried   string
	Started, Alarmed, Ended time.Time
	Live                    bool
	Verdict                 tactus.Verdict
	Keystrokes              int
	Marks                   []shownMark
	Learnt                  []history.Span
}

// row brings a live session's summary up to date.
func (c *console) row(ctx context.Context, aliases aliases, s account.Summary) (sessionRow, error) {
	row := sessionRow{
		Alias: aliases.of(s.ID), Account: s.Account, Tried: s.Tried, Started: s.Started, Alarmed: s.Alarmed, Ended: s.Ended,
		Verdict: tactus.Verdict(s.Verdict), Keystrokes: s.Keystrokes, Marks: shownMarks(s.Marks), Learnt: s.Learnt,
	}
	if !s.Marks.Has(history.Live) {
		return row, nil
	}
	status, err := admin.Of(c.Engine).Accounts.Status(ctx, s.ID)
	if err == nil {
		row.Live, row.Verdict, row.Keystrokes = true, tactus.Verdict(status.Verdict), status.Keystrokes
	} else if errors.Is(err, tactus.ErrNoSession) { // It has expired, and the next sweep ends it.
		err = nil
	}
	return row, admin.Of(c.Engine).Store.SkipDamage(err)
}

// A sessionList is one page of sessions, the latest first.
type sessionList struct {
	Rows      []sessionRow
	summaries []account.Summary
	next      store.SummaryCursor
	after     store.SummaryCursor
	Pages     pageLinks
}

// pageLinks are the addresses of a list's first page and its next, or empty.
type pageLinks struct{ First, Next string }

// linkPages keeps all of a request's query but its cursor.
func linkPages(r request, next string) (links pageLinks) {
	query := r.URL.Query()
	address := func() string { return (&url.URL{Path: r.URL.Path, RawQuery: query.Encode()}).String() }
	if query.Has("cursor") {
		query.Del("cursor")
		links.First = address()
	}
	if query.Set("cursor", next); next != "" {
		links.Next = address()
	}
	return links
}

func wrongAddress(format string, args ...any) error {
	return account.KindError{Err: fmt.Errorf(format, args...), Kind: tactus.ErrInvalid}
}

// cursorFormat is that of the place in a list that is ordered by time and then by ID.
const cursorFormat = "%d_%d"

func (r request) cursor() (at int64, id store.ID, _ error) {
	if text := r.FormValue("cursor"); text != "" {
		if _, err := fmt.Sscanf(strings.Replace(text, "_", " ", 1), "%d %d", &at, &id); err != nil {
			return 0, 0, wrongAddress("the cursor is not one that a page gave")
		}
	}
	return at, id, nil
}

// days returns the start of the UTC day "from", and the end of the day "to". Either may be zero.
func (r request) days() (since, until time.Time, _ error) {
	for field, bound := range map[string]*time.Time{"from": &since, "to": &until} {
		var err error
		if text := r.FormValue(field); text == "" {
			continue
		} else if *bound, err = time.Parse(time.DateOnly, text); err != nil {
			return since, until, wrongAddress("%q is not a day, such as 2030-01-15", text)
		}
	}
	if !until.IsZero() {
		until = until.Add(oneDay)
	}
	return since, until, nil
}

func (c *console) listSessions(r request, filter store.HistoryFilter) (list sessionList, err error) {
	if list.after.Started, list.after.Session, err = r.cursor(); err != nil {
		return list, err
	}
	aliases, err := c.aliases()
	if err != nil {
		return list, err
	}
	query := store.SummaryQuery{HistoryFilter: filter, After: list.after, Limit: pageSize}
	if list.summaries, list.next, err = admin.Of(c.Engine).Accounts.Summaries(r.Context(), query); err != nil {
		return list, err
	}
	for _, s := range list.summaries {
		row, err := c.row(r.Context(), aliases, s)
		if err != nil {
			return list, err
		}
		list.Rows = append(list.Rows, row)
	}
	var next string
	if list.next != (store.SummaryCursor{}) {
		next = fmt.Sprintf(cursorFormat, list.next.Started, list.next.Session)
	}
	list.Pages = linkPages(r, next)
	return list, nil
}

// queue lists the sessions that need a look, unless it is asked for others.
func (c *console) queue(r request) (err error) {
	show, onlyLive := history.Mark(cmp.Or(r.FormValue("show"), string(history.NeedsLook))), r.FormValue("live") != ""
	filter := store.HistoryFilter{Account: r.FormValue("name"), Tags: []store.Tags{store.Tags(history.SetOf(show))}}
	if filter.Since, filter.Until, err = r.days(); err != nil {
		return err
	}
	switch {
	case !history.AllMarks.Has(show):
		return wrongAddress("no session is marked as %q", show)
	case history.SetOf(history.Alarms...).Has(show):
		filter.Tags = append(filter.Tags, store.Notable) // which has an index
	}
	if onlyLive {
		filter.Tags = append(filter.Tags, store.Live)
		if oldest := c.Engine.Now().Add(-c.Engine.Policy().Lifetime); oldest.After(filter.Since) {
			filter.Since = oldest
		}
	}
	list, err := c.listSessions(r, filter)
	if err != nil {
		return err
	}
	var similar []string
	if len(list.Rows) == 0 && filter.Account != "" {
		found, err := admin.Of(c.Engine).Accounts.Search.Find(r.Context(), strings.TrimSpace(filter.Account), "", maxSimilar)
		if err != nil {
			return err
		}
		similar = slices.DeleteFunc(found.Names, func(name string) bool { return name == filter.Account })
	}
	return r.show(http.StatusOK, "sessions", "Sessions", map[string]any{
		"List": list, "Groups": markGroups, "Similar": similar,
		"Show": show, "Live": onlyLive, "Name": filter.Account, "From": r.FormValue("from"), "To": r.FormValue("to"),
	})
}

// maxSimilar is how many accounts are suggested in the place of one that has no sessions.
const maxSimilar = 10
