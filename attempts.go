package tactus

import (
	"encoding/json"
	"slices"

	"github.com/tactus-auth/tactus/internal/store"
)

// maxFailures is the number of failed attempts in a row after which nothing matches.
const maxFailures = 5

// attempt counts a judged session, or with an ID of zero a sample, and reports
// whether the account may still match it.
func (c *change) attempt(id store.ID, matched bool) bool {
	if len(c.failed) <= maxFailures && (id == 0 || !slices.Contains(c.failed, id)) {
		c.setFailed(append(c.failed, id))
	}
	if len(c.failed) > maxFailures {
		return false
	}
	if matched {
		c.setFailed(nil)
	}
	return true
}

func (c *change) setFailed(failed []store.ID) {
	if len(failed)+len(c.failed) == 0 {
		return
	}
	if c.failed = failed; c.failedID == 0 {
		c.failedID = c.newID()
	}
	data, err := json.Marshal(append([]store.ID{}, failed...))
	c.fail(err)
	c.edit.Put = append(c.edit.Put, store.Record{ID: c.failedID, Kind: store.Screening, Data: data})
}

func (p sessionProfile) Attempt(matched bool) bool { return p.attempt(p.s.id, matched) }
