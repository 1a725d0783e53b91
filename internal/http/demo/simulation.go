package demo

import (
	"context"
	"crypto/ecdh"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/simulate"
	"github.com/tactus-auth/tactus/timeline"
)

// A simulation is the demo as two made-up people would go through it. It is judged once,
// by an engine of its own: its pointer is fitted to a made-up site, and that fit would
// be nearly useless on real visitors.
type simulation struct {
	frames  []view
	example view // for the first screen
}

const (
	siteAccounts, siteEvents = 16, 3000 // to which the pointer is fitted

	firstVisits            = 5
	visitEvents, visitKeys = 1200, 30
	writtenKeys, batchKeys = 200, 25

	maxPairs = 30
)

var people = simulate.Population{Seed: 1}

// newSimulation takes the first pair of people whom the model tells apart clearly,
// or failing that the last. The owner's keyboard must have a clock to show.
func newSimulation(ctx context.Context, dir string, model *tactus.Model) (s simulation, err error) {
	now := time.Now()
	engine, err := openEngine(ctx, dir, Config{Model: model, Now: func() time.Time { return now }})
	if err != nil {
		return s, err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	if err := fitPointer(ctx, engine); err != nil {
		return s, err
	}
	for pair := range maxPairs {
		owner := siteAccounts + 2*pair
		if len(spectrumOf(people.Session(owner, 0, writtenKeys)).Clocks) == 0 {
			continue
		}
		p := player{visitor: newVisitor(engine)}
		isClear := p.play(ctx, owner, owner+1)
		if s = p.simulation; isClear || p.err != nil {
			return s, p.err
		}
	}
	return s, nil
}

func fitPointer(ctx context.Context, engine *tactus.Engine) error {
	samples := make([]tactus.Sample, siteAccounts)
	for i := range samples {
		samples[i] = tactus.Sample{Account: fmt.Sprint(i), Input: tactus.Input{}.WithPointer(people.Pointer(i, 0, siteEvents))}
	}
	_, err := engine.EnrollAll(ctx, samples)
	if err == nil {
		_, err = engine.Fit(ctx)
	}
	return err
}

// A player gives a visitor simulated input, and keeps a frame of each batch. After an
// error it does nothing more.
type player struct {
	*visitor
	simulation
	err error

	browser        string
	sittings, sent int
}

// play reports whether the owner matched and the stranger did not, by every channel.
func (p *player) play(ctx context.Context, owner, stranger int) (isClear bool) {
	home := newBrowserKey()
	p.browser = home
	for range firstVisits {
		p.visit(ctx, ownerVisits, true, owner, visitEvents/2, enrollKeys/firstVisits)
	}
	p.wait()
	p.visit(ctx, ownerVisits, false, owner, visitEvents, visitKeys)
	isClear = p.wait().agrees(tactus.Match, 3)
	p.browser = newBrowserKey()
	p.visit(ctx, friendVisits, false, stranger, visitEvents, visitKeys)
	p.example = p.wait()
	isClear = isClear && p.example.agrees(tactus.Mismatch, 3)

	p.browser, p.goal = home, enrollKeys
	p.do(func() error { return p.begin(ctx, ownerWrites, false, "") })
	p.types(ctx, owner, owner, writtenKeys, batchKeys)
	isClear = p.wait().agrees(tactus.Match, 1) && isClear
	p.do(func() error { return p.handOver(ctx) })
	p.types(ctx, stranger, owner, writtenKeys, batchKeys)
	last := p.wait()
	last.Phase, last.Next = finished, ""
	p.frames = append(p.frames, last)
	return isClear && last.agrees(tactus.Mismatch, 1)
}

// agrees reports whether a view has a verdict, to which so many channels point.
func (v view) agrees(verdict tactus.Verdict, channels int) bool {
	for _, part := range v.State.Evidence {
		if verdict == tactus.Match && part.Score > 1 || verdict == tactus.Mismatch && part.Score < -1 {
			channels--
		}
	}
	return v.State.Verdict == verdict && channels == 0
}

func newBrowserKey() string {
	key, _ := ecdh.P256().GenerateKey(rand.Reader) // it never fails
	return base64.RawURLEncoding.EncodeToString(key.PublicKey().Bytes())
}

// visit plays a sign-in, some pointing and a few words, all on the subject's own computer.
func (p *player) visit(ctx context.Context, ph phase, vouched bool, subject, events, keys int) {
	p.do(func() error { return p.begin(ctx, ph, vouched, "") })
	p.sittings++
	typed := people.Entries(subject, p.sittings, "email", "ann.martin@example.com", 1)[0]
	p.entry = typed.Keys
	p.send(ctx, tactus.Batch{Input: tactus.Input{}.WithEntries(typed)}, func(v *view) {
		v.showKeys(typed.Timeline(), "The sign-in, as it is sent: when keys were down.")
	})
	for some := range slices.Chunk(people.Pointer(subject, p.sittings, events), visitEvents/2) {
		p.send(ctx, tactus.Batch{Input: tactus.Input{}.WithPointer(some)}, func(v *view) {
			v.Caption = "The mouse, as it is sent: steps, but no positions."
		})
	}
	if p.types(ctx, subject, subject, keys, keys); vouched {
		p.enrollment = timeline.Join(p.enrollment, p.typing)
	}
}

// types plays a subject's free typing at someone's keyboard.
func (p *player) types(ctx context.Context, subject, keyboard, keys, perBatch int) {
	p.sittings++
	typing := people.SessionOn(people.Device(keyboard), subject, p.sittings, keys)
	for some := range slices.Chunk(slices.Concat(typing.Segments...), perBatch) {
		p.send(ctx, tactus.Batch{Keys: some}, func(v *view) {
			v.showKeys(p.typing, "Typing, as it is sent: when keys were down.")
		})
	}
}

func (p *player) send(ctx context.Context, batch tactus.Batch, illustrate func(*view)) {
	batch.Stream, batch.Seq, batch.Browser = fmt.Sprint(p.sittings), p.sent, p.browser
	p.sent++
	p.do(func() error { return p.engine.AddBatch(ctx, p.session.Token, batch) })
	p.record(batch)
	var frame view
	p.do(func() (err error) {
		frame, err = p.view(ctx)
		return err
	})
	frame.Token, frame.Simulated, frame.Playing = "", true, true
	frame.Next = fmt.Sprint(Path, "simulation?frame=", len(p.frames)+1)
	illustrate(&frame)
	p.frames = append(p.frames, frame)
}

// wait ends a scene, and returns its last frame.
func (p *player) wait() view {
	last := &p.frames[len(p.frames)-1]
	last.Playing = false
	return *last
}

func (p *player) do(action func() error) {
	if p.err == nil {
		p.err = action()
	}
}
