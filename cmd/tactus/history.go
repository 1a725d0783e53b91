package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tactus-auth/tactus"
)

type historyCmd struct {
	Account string             `placeholder:"NAME" help:"Only this account's events."`
	Session string             `placeholder:"ID" help:"Only this session's."`
	Since   moment             `placeholder:"TIME" help:"Only from this time on: a UTC day such as 2030-01-15, an RFC 3339 time, or how long ago, such as 36h or 7d."`
	Until   moment             `placeholder:"TIME" help:"Only before this time."`
	Type    []tactus.EventType `placeholder:"TYPE" enum:"start,verdict,check,confirm,reject,end,fraud,paste" help:"Only these: ${enum}."`
	Verdict []tactus.Verdict   `placeholder:"VERDICT" enum:"match,uncertain,mismatch,insufficient,learning" help:"Only these: ${enum}."`
	Action  []tactus.Action    `placeholder:"ACTION" enum:"allow,challenge,deny" help:"Only these, as recommended: ${enum}."`
	Cursor  string             `placeholder:"CURSOR" help:"Continue after the event that has this cursor, which --json prints."`
	Limit   uint               `placeholder:"N" help:"Stop after this many events."`
	Follow  bool               `short:"f" help:"Go on printing new events until interrupted."`
}

func (c *historyCmd) Run(ctx context.Context, a *app) error {
	if c.Follow {
		var stop func()
		ctx, stop = interruptible(ctx)
		defer stop()
	}
	q := tactus.HistoryQuery{
		Account: c.Account, Session: c.Session, Since: time.Time(c.Since), Until: time.Time(c.Until),
		Types: c.Type, Verdicts: c.Verdict, Actions: c.Action, Cursor: c.Cursor,
	}
	return a.withEngine(ctx, false, func(engine *tactus.Engine) error {
		a.out.columns("time", "account", "session", "type", "verdict", "action", "details")
		for printed := uint(0); c.Limit == 0 || printed < c.Limit; {
			q.Limit = int(min(c.Limit-min(printed, c.Limit), tactus.MaxHistoryPage))
			page, err := engine.History(ctx, q)
			if c.Follow && ctx.Err() != nil {
				return nil
			} else if err != nil {
				return err
			}
			for _, e := range page.Events {
				a.out.record(e, e.Time.Format(time.RFC3339), e.Account, e.Session, e.Type, e.Verdict, e.Recommended, details(e))
			}
			if err := a.out.close(); err != nil || !page.More && !c.Follow { // A table is aligned a page at a time.
				return err
			}
			if printed, q.Cursor = printed+uint(len(page.Events)), page.Next; !page.More {
				select {
				case <-time.After(time.Second):
				case <-ctx.Done():
				}
			}
		}
		return nil
	})
}

// details quotes the site's own strings, so that none can pass for more than one.
func details(e tactus.HistoryEvent) string {
	var words []string
	if e.Label != "" {
		words = append(words, fmt.Sprintf("%q", e.Label))
	}
	if word := cmp.Or(string(e.Level), e.Cause); word != "" {
		words = append(words, word)
	}
	if e.Characters > 0 {
		words = append(words, counted(e.Characters, "character"))
	}
	for _, reason := range e.Reasons {
		words = append(words, string(reason))
	}
	for _, name := range slices.Sorted(maps.Keys(e.Context)) {
		words = append(words, fmt.Sprintf("%q=%q", name, e.Context[name]))
	}
	return strings.Join(words, " ")
}

// A moment is a time that may also be written as a day, or as how long ago it was.
type moment time.Time

func (m *moment) UnmarshalText(text []byte) error {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, string(text)); err == nil {
			*m = moment(t)
			return nil
		}
	}
	var ago days
	if ago.UnmarshalText(text) != nil {
		return fmt.Errorf("%q is not a time, such as 2030-01-15, 2030-01-15T09:30:00Z or 36h", text)
	}
	*m = moment(time.Now().Add(-time.Duration(ago)))
	return nil
}
