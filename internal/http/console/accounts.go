package console

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/admin"
)

var modes = map[string]string{
	"full":                  "Physical keyboard",
	"no_holds":              "On-screen keyboard",
	"coarse_timer":          "Physical keyboard, coarse timer",
	"coarse_timer_no_holds": "On-screen keyboard, coarse timer",
	"touch":                 "Drawn keyboard, with touches",
	"entry":                 "Repeated field",
	"entry_no_holds":        "Repeated field, on-screen keyboard",
	"pointer":               "Mouse or trackpad",
}

func (c *console) accounts(r request) error {
	search, after := strings.TrimSpace(r.FormValue("search")), r.FormValue("after")
	page, err := admin.Of(c.Engine).Accounts.Search.Find(r.Context(), search, after, pageSize)
	if err != nil {
		return err
	}
	var accounts []tactus.Account
	for _, name := range page.Names {
		if account, err := c.Engine.Account(r.Context(), name); err == nil {
			accounts = append(accounts, account)
		} else if !errors.Is(err, tactus.ErrNotFound) {
			return err
		}
	}
	return r.show(http.StatusOK, "accounts", "Accounts", map[string]any{
		"Accounts": accounts, "Total": page.Total, "Next": page.Next, "Search": search, "Later": after != "",
	})
}

// account also shows a name that has no profile, since it may have sessions to erase.
func (c *console) account(r request) error {
	name := r.FormValue("name")
	account, err := c.Engine.Account(r.Context(), name)
	if name == "" || err != nil && !errors.Is(err, tactus.ErrNotFound) {
		return cmp.Or(err, tactus.ErrNotFound)
	}
	account.Name = name
	rows, pages, err := c.timeline(r, account)
	if err != nil {
		return err
	}
	status := http.StatusOK
	if account.Created.IsZero() && len(rows) == 0 {
		status = http.StatusNotFound
	}
	return r.show(status, "account", "Account", struct {
		tactus.Account
		Timeline []timelineRow
		Pages    pageLinks
	}{account, rows, pages})
}

func (c *console) export(r request) error {
	export, err := c.Engine.Export(r.Context(), r.FormValue("name"))
	if err != nil {
		return err
	}
	c.Log.Info("exported an account from the console", "address", r.RemoteAddr)
	r.w.Header().Set("Content-Type", "application/json")
	r.w.Header().Set("Content-Disposition", `attachment; filename="tactus-account.json"`)
	return json.NewEncoder(r.w).Encode(export)
}

func (c *console) askToErase(r request) error {
	return r.show(http.StatusOK, "erase", "Erase an account", map[string]any{"Name": r.FormValue("name")})
}

func (c *console) erase(r request) error {
	name := r.FormValue("name")
	if r.PostFormValue("confirm") != "erase" {
		return r.show(http.StatusUnprocessableEntity, "erase", "Erase an account", map[string]any{"Name": name, "Unconfirmed": true})
	}
	// The second of a double click finds nothing, and its answer is the one that shows.
	if err := c.Engine.Erase(r.Context(), name); err == nil {
		c.Log.Info("erased an account from the console", "address", r.RemoteAddr)
	} else if !errors.Is(err, tactus.ErrNotFound) {
		return err
	}
	return r.show(http.StatusOK, "message", "Erased", "The store holds no profile, sessions or history under that name.")
}

// A removal names a device or a browser of an account.
type removal struct {
	Name, Kind string
	ID         int
}

func (c *console) removal(r request) (removal, error) {
	id, _ := strconv.Atoi(r.FormValue("device")) // None has the ID zero.
	switch account, err := c.Engine.Account(r.Context(), r.FormValue("name")); {
	case err != nil:
		return removal{}, err
	case slices.ContainsFunc(account.Devices, func(d tactus.Device) bool { return d.ID == id }):
		return removal{account.Name, "device", id}, nil
	case slices.ContainsFunc(account.Browsers, func(b tactus.Browser) bool { return b.ID == id }):
		return removal{account.Name, "browser", id}, nil
	}
	return removal{}, tactus.ErrNotFound
}

func (c *console) askToRemoveDevice(r request) error {
	unwanted, err := c.removal(r)
	if err != nil {
		return err
	}
	return r.show(http.StatusOK, "remove-device", "Remove a "+unwanted.Kind, unwanted)
}

func (c *console) removeDevice(r request) error {
	unwanted, err := c.removal(r)
	if err == nil {
		err = c.Engine.RemoveDevice(r.Context(), unwanted.Name, unwanted.ID)
	}
	if err == nil {
		c.Log.Info("removed a "+unwanted.Kind+" from the console", "address", r.RemoteAddr)
	} else if !errors.Is(err, tactus.ErrNotFound) { // which follows a double click
		return err
	}
	return r.redirect("account?name=" + url.QueryEscape(r.FormValue("name")))
}
