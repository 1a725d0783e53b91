package console

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/store"
)

type auditAction struct {
	Action store.Action
	Words  string
}

var auditActions = []auditAction{
	{store.FraudMarked, "Marked a session as fraud"},
	{store.SessionEnded, "Ended a session"},
	{store.Rejected, "Rejected a session"},
	{store.LockedOut, "Too many failed attempts"},
	{store.DeviceRemoved, "Removed a device or browser"},
	{store.Enrolled, "Enrolled"},
	{store.Exported, "Exported"},
	{store.Erased, "Erased"},
	{store.Searched, "Searched for duplicates"},
	{store.KeyCreated, "Created a key"},
	{store.KeyRevoked, "Revoked a key"},
	{store.BackedUp, "Backed up"},
	{store.Restored, "Restored"},
	{store.Rotated, "Rotated the encryption key"},
	{store.DamageRemoved, "Removed damaged rows"},
}

// An auditRow is an entry, and the alias of its session if the history still has that.
type auditRow struct {
	store.Entry
	Words, Alias string
}

func (c *console) audit(r request) (err error) {
	q := store.LogQuery{Account: r.FormValue("name"), Latest: true}
	if action := store.Action(r.FormValue("action")); action != "" {
		q.Actions = []store.Action{action}
	}
	if q.Since, q.Before.Time, err = r.days(); err != nil {
		return err
	}
	at, id, err := r.cursor()
	if err != nil {
		return err
	} else if id != 0 {
		q.Before = store.Entry{Time: time.UnixMicro(at), ID: id}
	}

	var rows []auditRow
	var next string
	for entry, err := range admin.Of(c.Engine).Store.Log(r.Context(), q) {
		if err != nil {
			return err
		}
		if len(rows) == pageSize {
			next = fmt.Sprintf(cursorFormat, rows[pageSize-1].Time.UnixMicro(), rows[pageSize-1].ID)
			break
		}
		entry.Account = cmp.Or(entry.Account, q.Account)
		row, err := c.auditRow(r, entry)
		if err != nil {
			return err
		}
		rows = append(rows, row)
	}
	return r.show(http.StatusOK, "audit", "Audit log", map[string]any{
		"Rows": rows, "Pages": linkPages(r, next), "Actions": auditActions,
		"Action": r.FormValue("action"), "Name": q.Account, "From": r.FormValue("from"), "To": r.FormValue("to"),
	})
}

func (c *console) auditRow(r request, entry store.Entry) (auditRow, error) {
	row := auditRow{Entry: entry, Words: string(entry.Action)}
	for _, known := range auditActions {
		if known.Action == entry.Action {
			row.Words = known.Words
		}
	}
	if entry.Session == 0 {
		return row, nil
	}
	service := admin.Of(c.Engine)
	found, _, err := service.Accounts.Summaries(r.Context(), store.SummaryQuery{HistoryFilter: store.HistoryFilter{Session: entry.Session}, Limit: 1})
	if len(found) == 0 {
		return row, service.Store.SkipDamage(err)
	}
	aliases, err := c.aliases()
	if err == nil {
		row.Alias, row.Account = aliases.of(found[0].ID), found[0].Account
	}
	return row, err
}
