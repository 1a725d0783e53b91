package main

import (
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/timeline"
)

type simulateCmd struct {
	Subjects     int       `default:"20" help:"How many typists."`
	Sessions     *int      `placeholder:"N" help:"Sessions for each (default: 1, or 2 with --entries, --pointer or --touch)."`
	Keystrokes   int       `default:"1000" help:"Keystrokes in each session."`
	Pointer      bool      `xor:"kind" help:"Write mouse events instead of keystrokes."`
	Touch        bool      `xor:"kind,device,holds" help:"Write touches on a drawn keyboard, and the moves of each finger."`
	Entries      int       `xor:"kind" placeholder:"N" help:"Write this many entries of --text in each session instead of keystrokes."`
	Text         string    `default:"robin.ashford@example.org" help:"What everyone types, with --entries."`
	Events       int       `default:"3000" help:"Mouse events in each session, with --pointer."`
	FirstSubject int       `default:"1" help:"Number of the first typist."`
	FirstSession int       `default:"1" help:"Number of the first session; each has other text."`
	Device       int       `xor:"device" placeholder:"SUBJECT" help:"Put everyone on this typist's device, instead of each on their own."`
	NoHolds      bool      `xor:"holds" help:"Leave out hold times, as a phone's own keyboard does."`
	Seed         uint64    `default:"1" help:"Seed of the population; the same seed gives the same people."`
	Output       tableFile `short:"o" default:"-" placeholder:"FILE" help:"A .csv, .tsv, .jsonl or .parquet file; by default, CSV on standard output."`
}

const mostSimulated, mostEntries = 10_000_000, 1000

func (c *simulateCmd) Validate() error {
	counts := []int{c.Subjects, c.sessions(), c.Keystrokes, c.Events, c.FirstSubject, c.FirstSession}
	for i, flag := range []string{"subjects", "sessions", "keystrokes", "events", "first-subject", "first-session"} {
		if counts[i] < 1 || counts[i] > mostSimulated {
			return fmt.Errorf("--%s must be from 1 to %d", flag, mostSimulated)
		}
	}
	if c.Entries < 0 || c.Entries > mostEntries {
		return fmt.Errorf("--entries must be from 1 to %d", mostEntries)
	}
	if n := utf8.RuneCountInString(c.Text); n < timeline.MinEntryKeys || n > timeline.MaxEntryKeys {
		return fmt.Errorf("--text must have %d to %d characters", timeline.MinEntryKeys, timeline.MaxEntryKeys)
	}
	return nil
}

func (c *simulateCmd) sessions() int {
	switch {
	case c.Sessions != nil:
		return *c.Sessions
	case c.Pointer, c.Touch, c.Entries > 0:
		return 2 // One enrols, and the other is judged.
	}
	return 1
}

func (c *simulateCmd) Run(a *app) error {
	return a.writeTable(c.Output, func(yield func(table.Sample) bool) {
		for subject := range c.Subjects {
			for session := range c.sessions() {
				if !yield(c.sample(c.FirstSubject+subject, c.FirstSession+session)) {
					return
				}
			}
		}
	})
}

func (c *simulateCmd) sample(subject, session int) table.Sample {
	people, deviceOwner := simulate.Population{Seed: c.Seed}, subject
	if c.Device != 0 {
		deviceOwner = c.Device
	}
	s := table.Sample{Subject: "typist-" + strconv.Itoa(subject), Session: strconv.Itoa(session)}
	if c.Touch {
		s.SetTaps(people.Taps(subject, session, c.Keystrokes))
		return s
	}
	if c.Pointer {
		s.Pointer = people.PointerOn(people.Mouse(deviceOwner), subject, session, c.Events)
		return s
	}
	if c.Entries > 0 {
		s.Entries = people.EntriesOn(people.Device(deviceOwner), subject, session, "email", c.Text, c.Entries)
		for i := 0; c.NoHolds && i < c.Entries; i++ {
			s.Entries[i] = s.Entries[i].WithoutHolds()
		}
		return s
	}
	s.Timeline = people.SessionOn(people.Device(deviceOwner), subject, session, c.Keystrokes)
	if c.NoHolds {
		s.Timeline = s.Timeline.WithoutHolds()
	}
	return s
}
