package console

import (
	"net/http"

	"github.com/tactus-auth/tactus/internal/http/ui"
)

func (c *console) authorship(r request) error {
	aliases, err := c.aliases()
	if err != nil {
		return err
	}
	id, err := aliases.resolve(r.PathValue("alias"))
	if err != nil {
		return err
	}
	found, err := c.Engine.SessionAuthorship(r.Context(), id)
	if err != nil {
		return err
	}
	return r.show(http.StatusOK, "authorship", "Who typed which part", map[string]any{"Alias": r.PathValue("alias"), "Writing": ui.Writing{Authorship: found}})
}
