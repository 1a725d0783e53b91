package console

import (
	"net/http"

	"github.com/tactus-auth/tactus/internal/admin"
)

func (c *console) accuracy(r request) error {
	report, err := admin.Of(c.Engine).Accounts.LastFit(r.Context())
	if err != nil {
		return err
	}
	return r.show(http.StatusOK, "accuracy", "Accuracy", report)
}
