package console

import (
	"net/http"
	"slices"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/http/ui"
)

func (c *console) sessions(r request) error {
	cursor := r.FormValue("cursor")
	page, err := c.Engine.Sessions(r.Context(), cursor, pageSize)
	if err != nil {
		return err
	}
	aliases, err := c.aliases()
	if err != nil {
		return err
	}
	for i, s := range page.Sessions {
		page.Sessions[i].ID = aliases.of(s.ID)
	}
	return r.show(http.StatusOK, "sessions", "Live sessions", map[string]any{"Sessions": page.Sessions, "Next": page.Next, "Later": cursor != ""})
}

func (c *console) session(r request) error {
	aliases, err := c.aliases()
	if err != nil {
		return err
	}
	id, err := aliases.resolve(r.PathValue("alias"))
	if err != nil {
		return err
	}
	state, windows, err := c.Engine.SessionHistory(r.Context(), id)
	if err != nil {
		return err
	}
	changes := slices.CompactFunc(slices.Clone(windows), func(a, b tactus.Window) bool {
		return a.Verdict == b.Verdict && slices.Equal(a.Reasons, b.Reasons)
	})
	slices.Reverse(changes)
	return r.show(http.StatusOK, "session", "Session", map[string]any{"Alias": r.PathValue("alias"), "State": state, "Chart": ui.Evidence(windows, tactus.MinProfile, 0), "Changes": changes})
}
