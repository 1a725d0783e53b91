package console

import (
	"context"
	"net/http"
	"time"

	"github.com/tactus-auth/tactus"
)

const (
	// searchWait is how long the page waits for the search, before it says that it goes on.
	searchWait = 3 * time.Second

	mostPairsShown = 500
)

func (c *console) duplicates(r request) error {
	waiting, cancel := context.WithTimeout(r.Context(), searchWait)
	defer cancel()
	found, err := c.Engine.Duplicates(waiting)
	switch {
	case err != nil && waiting.Err() != nil:
		r.w.Header().Set("Refresh", "2")
		return r.show(http.StatusAccepted, "duplicates", "Duplicate accounts", nil)
	case err != nil:
		return err
	}
	return r.show(http.StatusOK, "duplicates", "Duplicate accounts", struct {
		tactus.Duplicates
		Shown []tactus.DuplicatePair
	}{found, found.Pairs[:min(len(found.Pairs), mostPairsShown)]})
}
