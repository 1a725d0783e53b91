// Command history measures the console and the API on a long history, in a store that
// it deletes afterwards.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/bench/internal/rig"
	"github.com/tactus-auth/tactus/internal/http/console"
	"github.com/tactus-auth/tactus/internal/http/server"
)

type options struct {
	events, accounts int
	dir, database    string
}

func main() {
	var o options
	flag.IntVar(&o.events, "events", 10_000_000, "events, ten to a session, over 90 days")
	flag.IntVar(&o.accounts, "accounts", 50_000, "accounts, of which the first has one session in a hundred")
	flag.StringVar(&o.dir, "dir", "", "where to put the store, if not among temporary files")
	flag.StringVar(&o.database, "database", "", "put the store in a new database on the PostgreSQL server at this URL")
	flag.Parse()
	if err := o.run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "history:", err)
		os.Exit(1)
	}
}

func (o options) run(ctx context.Context) (err error) {
	if o.accounts < 2 || o.events < 10_000 {
		return errors.New("it takes at least 2 accounts and 10,000 events")
	}
	scratch, remove, err := rig.Scratch(ctx, o.dir, o.database)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, remove()) }()

	var accounts []account
	var sizes []int64
	for _, step := range []func(*tactus.Engine) error{
		func(*tactus.Engine) error { return nil },
		func(e *tactus.Engine) (err error) { accounts, err = addAccounts(ctx, e, o.accounts); return err },
		func(e *tactus.Engine) error { return addSessions(ctx, e, accounts, o.events/eventsPerSession) },
	} {
		err := withEngine(ctx, scratch, step)
		size, sizeErr := scratch.Bytes(ctx)
		if sizes = append(sizes, size); err != nil || sizeErr != nil {
			return errors.Join(err, sizeErr)
		}
	}
	fmt.Printf("%d events: %d bytes each, with their indexes and their sessions' summaries; and %d bytes an account\n",
		o.events, (sizes[2]-sizes[1])/int64(o.events), (sizes[1]-sizes[0])/int64(o.accounts))
	return withEngine(ctx, scratch, timePages)
}

func withEngine(ctx context.Context, s rig.Store, do func(*tactus.Engine) error) error {
	engine, err := s.Open(ctx)
	if err != nil {
		return err
	}
	return errors.Join(do(engine), engine.Close())
}

func timePages(engine *tactus.Engine) error {
	secret, log := rand.Text(), slog.New(slog.DiscardHandler)
	service, err := server.New(server.Config{Engine: engine, APIKey: secret, Log: log})
	if err != nil {
		return err
	}
	pages, err := console.New(console.Config{Engine: engine, ViewerPassword: secret, Log: log})
	if err != nil {
		return err
	}
	service.Handle(console.Path, pages)
	var cookies []*http.Cookie
	send := func(method, path, form string) *httptest.ResponseRecorder {
		r, w := httptest.NewRequest(method, path, strings.NewReader(form)), httptest.NewRecorder()
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		r.Header.Set("Authorization", "Bearer "+secret)
		for _, cookie := range cookies {
			r.AddCookie(cookie)
		}
		service.ServeHTTP(w, r)
		return w
	}
	cookies = send(http.MethodPost, "/console/sign-in", "name=viewer&password="+secret).Result().Cookies()

	sessionLink := regexp.MustCompile(`/console/sessions/[\w-]+`)
	past := engine.Now().AddDate(0, 0, -60).UTC()
	old := "from=" + past.AddDate(0, 0, -7).Format(time.DateOnly) + "&to=" + past.Format(time.DateOnly)
	for _, page := range [][2]string{
		{"the queue", "/console/sessions"},
		{"the queue, two months ago", "/console/sessions?" + old},
		{"the queue, for an alarm that no session has", "/console/sessions?show=replay"},
		{"the queue, for a cause that no session has", "/console/sessions?show=challenged_forced"},
		{"an account's timeline", "/console/account?name=" + rig.Name(1)},
		{"the busiest account's timeline", "/console/account?name=" + rig.Name(0)},
		{"an old session of that account", sessionLink.FindString(send(http.MethodGet, "/console/sessions?show=started&name="+rig.Name(0)+"&"+old, "").Body.String())},
		{"the overview", "/console/"},
		{"1,000 events from two months ago, by the API", "/v1/history?limit=1000&since=" + past.Format(time.RFC3339)},
	} {
		var took []time.Duration
		for range 9 {
			start := time.Now()
			if w := send(http.MethodGet, page[1], ""); w.Code != http.StatusOK {
				return fmt.Errorf("%s got %d", page[0], w.Code)
			}
			took = append(took, time.Since(start).Round(100*time.Microsecond))
		}
		fmt.Printf("%s: first %v, median %v, best %v\n", page[0], took[0], rig.Quantile(slices.Clone(took), 0.5), slices.Min(took))
	}
	return nil
}
