package console

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/history"
)

// findSession returns the session, live or ended, that a request's path names.
func (c *console) findSession(r request) (account.Summary, sessionRow, error) {
	aliases, err := c.aliases()
	if err != nil {
		return account.Summary{}, sessionRow{}, err
	}
	id, err := aliases.resolve(r.PathValue("alias"))
	if err != nil {
		return account.Summary{}, sessionRow{}, err
	}
	summary, err := admin.Of(c.Engine).Accounts.Summary(r.Context(), id)
	if err != nil {
		return summary, sessionRow{}, err
	}
	row, err := c.row(r.Context(), aliases, summary)
	return summary, row, err
}

// A sessionPage is all that is shown of one session.
type sessionPage struct {
	sessionRow
	Fraud  bool
	State  tactus.HistoryEvent  // as it is now, or was last
	Alarm  *tactus.HistoryEvent // that made it need a look
	Start  tactus.HistoryEvent
	Charts []namedChart
	Events []eventRun
	Pages  pageLinks
}

func (c *console) session(r request) error {
	ctx := r.Context()
	summary, row, err := c.findSession(r)
	if err != nil {
		return err
	}
	page := sessionPage{sessionRow: row, Fraud: summary.Marks.Has(history.Fraudulent)}
	var failures error
	read := func(q tactus.HistoryQuery) tactus.HistoryPage {
		q.Session = summary.ID
		found, err := c.Engine.History(ctx, q)
		failures = errors.Join(failures, err)
		return found
	}
	shown := read(tactus.HistoryQuery{Latest: true, Cursor: r.FormValue("cursor")})
	if page.Events, page.Pages = runsOf(shown.Events), linkPages(r, ""); shown.More {
		page.Pages = linkPages(r, shown.Next)
	}
	for _, e := range read(tactus.HistoryQuery{Types: []tactus.EventType{tactus.EventStart}, Limit: 1}).Events {
		page.Start = e
	}
	if !row.Alarmed.IsZero() {
		raised := read(tactus.HistoryQuery{Since: row.Alarmed, Until: row.Alarmed.Add(time.Millisecond)}).Events
		if i := slices.IndexFunc(raised, raisesAlarm); i >= 0 {
			page.Alarm = &raised[i]
		}
	}
	page.State = lastState(read(tactus.HistoryQuery{Latest: true, Limit: 20}).Events)
	if row.Live {
		now, _, err := c.Engine.SessionHistory(ctx, summary.ID)
		if page.Live = err == nil; page.Live {
			page.State = tactus.HistoryEvent{Result: now.Result, Action: now.Action, Recommended: now.Recommended, Trusted: now.Trusted, LastEvidence: now.LastEvidence}
		} else if !errors.Is(err, tactus.ErrNoSession) {
			return err
		}
	}
	windows, err := c.Engine.SessionWindows(ctx, summary.ID)
	if err = cmp.Or(failures, err); err != nil {
		return err
	}
	page.Charts = evidenceCharts(windows, shown.Events)
	return r.show(http.StatusOK, "session", "Session", page)
}

func raisesAlarm(e tactus.HistoryEvent) bool {
	return e.Type == tactus.EventFraud || e.Verdict == tactus.Mismatch ||
		slices.ContainsFunc(e.Reasons, func(r tactus.Reason) bool { return slices.Contains(history.Alarms, history.Mark(r)) })
}

// lastState returns the latest of some events that says what the input showed. By the
// time that a session expires, its evidence has gone stale.
func lastState(latestFirst []tactus.HistoryEvent) (last tactus.HistoryEvent) {
	for _, last = range latestFirst {
		if last.Type != tactus.EventFraud && !slices.Contains(last.Reasons, tactus.StaleEvidence) {
			break
		}
	}
	return last
}

// An eventRun is an event, or the latest of some checks in a row that were alike.
type eventRun struct {
	tactus.HistoryEvent
	Count int
	Since time.Time
}

func runsOf(latestFirst []tactus.HistoryEvent) (runs []eventRun) {
	for _, e := range latestFirst {
		if n := len(runs); n > 0 && alikeChecks(runs[n-1].HistoryEvent, e) {
			runs[n-1].Count, runs[n-1].Since = runs[n-1].Count+1, e.Time
		} else {
			runs = append(runs, eventRun{e, 1, e.Time})
		}
	}
	return runs
}

func alikeChecks(a, b tactus.HistoryEvent) bool {
	return a.Type == tactus.EventCheck && b.Type == a.Type && a.Label == b.Label && a.Level == b.Level && a.Visitor == b.Visitor &&
		a.Recommended == b.Recommended && a.Verdict == b.Verdict && slices.Equal(a.Reasons, b.Reasons) && maps.Equal(a.Context, b.Context)
}

// askAbout returns the handler of a page that asks before doing something to a session.
func (c *console) askAbout(page, title string) func(request) error {
	return func(r request) error {
		_, row, err := c.findSession(r)
		if err != nil {
			return err
		}
		return r.show(http.StatusOK, page, title, row)
	}
}

// actOn returns the handler that does it. A second click finds it done, which is no error.
func (c *console) actOn(done string, act func(context.Context, string) error) func(request) error {
	return func(r request) error {
		summary, row, err := c.findSession(r)
		if err != nil {
			return err
		}
		if err := act(r.Context(), summary.ID); err == nil {
			c.Log.Info(done+" from the console", "address", r.RemoteAddr)
		} else if !errors.Is(err, tactus.ErrNoSession) {
			return err
		}
		return r.redirect("sessions/" + row.Alias)
	}
}

func (c *console) endSession(ctx context.Context, id string) error {
	return admin.Of(c.Engine).Accounts.EndByAdmin(ctx, id)
}

func (c *console) markFraud(ctx context.Context, id string) error { return c.Engine.MarkFraud(ctx, id) }
