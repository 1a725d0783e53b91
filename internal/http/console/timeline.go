package console

import (
	"slices"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/store"
)

// A timelineRow is a session of an account, or else the first sight of a device or a browser.
type timelineRow struct {
	Time    time.Time
	Session *sessionRow
	Context tactus.Context // of the session's start

	Device  *tactus.Device
	Browser *tactus.Browser
}

// timeline returns a page of an account's, the latest first.
func (c *console) timeline(r request, account tactus.Account) (rows []timelineRow, _ pageLinks, _ error) {
	list, err := c.listSessions(r, store.HistoryFilter{Account: account.Name})
	if err != nil {
		return nil, pageLinks{}, err
	}
	// Additions are known to the minute, and go above the sessions that started in it.
	onPage := func(added time.Time) bool {
		end := added.Add(time.Minute).UnixMilli()
		return !added.IsZero() && end > list.next.Started && (list.after.Started == 0 || end <= list.after.Started)
	}
	for _, d := range slices.Backward(account.Devices) {
		if onPage(d.Added) {
			rows = append(rows, timelineRow{Time: d.Added, Device: &d})
		}
	}
	for _, b := range slices.Backward(account.Browsers) {
		if onPage(b.Added) {
			rows = append(rows, timelineRow{Time: b.Added, Browser: &b})
		}
	}
	contexts, err := c.startContexts(r, list)
	for i, s := range list.Rows {
		rows = append(rows, timelineRow{Time: s.Started, Session: &s, Context: contexts[list.summaries[i].ID]})
	}
	slices.SortStableFunc(rows, func(a, b timelineRow) int { return b.Time.Truncate(time.Minute).Compare(a.Time.Truncate(time.Minute)) })
	return rows, list.Pages, err
}

// startContexts returns those of one account's sessions, by ID.
func (c *console) startContexts(r request, list sessionList) (map[string]tactus.Context, error) {
	if len(list.Rows) == 0 {
		return nil, nil
	}
	latest, earliest := list.Rows[0], list.Rows[len(list.Rows)-1]
	starts, err := c.Engine.History(r.Context(), tactus.HistoryQuery{
		Account: latest.Account, Types: []tactus.EventType{tactus.EventStart}, Since: earliest.Started, Until: latest.Started.Add(time.Millisecond),
	})
	contexts := map[string]tactus.Context{}
	for _, e := range starts.Events {
		contexts[e.Session] = e.Context
	}
	return contexts, err
}
