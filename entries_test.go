package tactus_test

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/timeline"
)

const address = "robin.ashford@example.org"

func annsEntries(entries ...timeline.Entry) tactus.Sample {
	return tactus.Sample{Account: "ann", Input: tactus.Input{}.WithEntries(entries...)}
}

// visits enrols entries one at a time, each from a visit of its own.
type visits struct {
	*testing.T
	engine *tactus.Engine
	count  int
}

func newVisits(t *testing.T) *visits { return &visits{T: t, engine: openIn(t, tactus.Config{})} }

func (v *visits) next(subject int, field, text string) timeline.Entry {
	v.count++
	return crowd.EntriesOn(usbKeyboard, subject, v.count, field, text, 1)[0]
}

func (v *visits) enroll(field, text string, n int) {
	for range n {
		must.Have(v.engine.EnrollAll(v.Context(), []tactus.Sample{annsEntries(v.next(0, field, text))}))(v)
	}
}

func (v *visits) verify(entries ...timeline.Entry) tactus.Result {
	return must.Have(v.engine.VerifySample(v.Context(), annsEntries(entries...)))(v)
}

func (v *visits) judges(field, text string) bool {
	return len(v.verify(v.next(0, field, text)).Evidence) > 0
}

func TestEntriesAreJudgedFromTheThirdVisit(t *testing.T) {
	v := newVisits(t)
	v.enroll("email", address, 1)
	if r := v.verify(v.next(0, "email", address)); r.Verdict != tactus.Learning {
		t.Errorf("the second visit gives %+v", r)
	}
	v.enroll("email", address, 1)
	var owners, strangers int
	for stranger := 1; stranger <= 50; stranger++ {
		if v.verify(v.next(0, "email", address)).Verdict == tactus.Match {
			owners++
		}
		if v.verify(v.next(stranger, "email", address)).Verdict == tactus.Match {
			strangers++
		}
	}
	if owners < 25 || strangers > 2 {
		t.Errorf("of 50 third visits each, %d of the owner's match, and %d of strangers'", owners, strangers)
	}
}

func TestOnlyLikeEntriesAreEvidence(t *testing.T) {
	v := newVisits(t)
	v.enroll("email", address, 5)
	v.enroll("name", "robin ashford", 5)
	email, name := v.next(0, "email", address), v.next(0, "name", "robin ashford")
	unlike := []timeline.Entry{v.next(0, "email", address+"x"), v.next(0, "other", address), email.WithoutHolds()}
	for _, e := range unlike {
		if r := v.verify(e); r.Verdict != tactus.Learning {
			t.Errorf("%d keys of %s give %+v", len(e.Keys), e.Field, r)
		}
	}
	both, sum := v.verify(append(unlike, email, name)...), v.verify(email).Score+v.verify(name).Score
	if math.Abs(both.Score-sum) > 1e-9 {
		t.Errorf("two fields score %v together, and %v apart", both.Score, sum)
	}
}

func TestARunOfAnotherLengthReplacesTheText(t *testing.T) {
	const other = "robin@example.org"
	v := newVisits(t)
	v.enroll("email", address, 5)
	v.enroll("email", other, 2)
	v.enroll("email", address, 1)
	if v.judges("email", other) || !v.judges("email", address) {
		t.Error("a broken run still counts")
	}
	if v.enroll("email", other, 3); !v.judges("email", other) || v.judges("email", address) {
		t.Error("three in a row did not replace the text")
	}
}

func TestNoFieldCrowdsOutAnother(t *testing.T) {
	v := newVisits(t)
	v.enroll("name", "robin ashford", 3)
	v.enroll("email", address, 100)
	for field := range strings.FieldsSeq("a b c d e f g h i j") {
		v.enroll(field, address, 1)
	}
	if !v.judges("name", "robin ashford") || !v.judges("email", address) {
		t.Error("a field can no longer be judged")
	}
}

func TestForgedEntriesNeverMatch(t *testing.T) {
	v := newVisits(t)
	enrolled, unmatched := v.next(0, "email", address), v.next(1, "email", address)
	must.Have(v.engine.EnrollScreened(t.Context(), annsEntries(enrolled)))(t)
	v.enroll("email", address, 4)
	screened := func(e timeline.Entry) tactus.Result {
		return must.Have(v.engine.VerifyScreened(t.Context(), annsEntries(e)))(t)
	}
	if r := screened(unmatched); r.Verdict == tactus.Match || slices.Contains(r.Reasons, tactus.Replay) {
		t.Fatalf("a stranger gives %+v", r)
	}
	forged := func(name string, e timeline.Entry, reason tactus.Reason) {
		if r := screened(e); r.Verdict == tactus.Match || !slices.Contains(r.Reasons, reason) {
			t.Errorf("%s gives %+v", name, r)
		}
	}
	edited := func(e timeline.Entry, edit func(i int, k timeline.Keystroke) timeline.Keystroke) timeline.Entry {
		e.Keys = slices.Clone(e.Keys)
		for i, k := range e.Keys {
			e.Keys[i] = edit(i, k)
		}
		return e
	}
	for _, e := range []timeline.Entry{enrolled, unmatched} {
		forged("a copy", e, tactus.Replay)
		forged("a copy without holds", e.WithoutHolds(), tactus.Replay)
		forged("a shifted and jittered copy", edited(e, func(i int, k timeline.Keystroke) timeline.Keystroke {
			shift := 1e9 + float64(i*i%7)
			return timeline.Keystroke{Press: k.Press + shift, Release: k.Release + shift}
		}), tactus.Replay)
	}
	for _, delay := range []float64{0, 5, 100, 137} {
		forged("a constant delay", edited(enrolled, func(i int, _ timeline.Keystroke) timeline.Keystroke {
			return timeline.Keystroke{Press: delay * float64(i), Release: delay * (float64(i) + 0.5)}
		}), tactus.Automation)
	}
}

func TestARepeatedKeystrokeIsDroppedFromAnEntry(t *testing.T) {
	v := newVisits(t)
	v.enroll("email", address, 3)
	e := v.next(0, "email", address)
	repeated := timeline.Entry{Field: e.Field, Keys: slices.Insert(slices.Clone(e.Keys), 3, e.Keys[3])}
	if got, want := v.verify(repeated).Score, v.verify(e).Score; got != want || want == 0 {
		t.Errorf("it scores %v, and %v without the repeat", got, want)
	}
}

func TestEntriesKeepNoTimeOfDay(t *testing.T) {
	v := newVisits(t)
	e := v.next(0, "email", address)
	e.Keys = e.Timeline().Map(func(k timeline.Keystroke) timeline.Keystroke {
		return timeline.Keystroke{Press: k.Press + 1.8e12, Release: k.Release + 1.8e12}
	}).Segments[0]
	must.Have(v.engine.EnrollAll(t.Context(), []tactus.Sample{annsEntries(e)}))(t)
	exported := must.Have(json.Marshal(must.Have(v.engine.Export(t.Context(), "ann"))(t)))(t)
	if !strings.Contains(string(exported), `{"field":"email","keys":[[0,`) {
		t.Errorf("the export is %s", exported)
	}
}

func TestEntriesOfACoarseTimerAreNotJudged(t *testing.T) {
	v := newVisits(t)
	v.enroll("email", address, 3)
	claimed, evident := annsEntries(v.next(0, "email", address)), v.next(0, "email", address)
	claimed.Typing.TimerStep = 100
	evident.Keys = evident.Timeline().Map(func(k timeline.Keystroke) timeline.Keystroke {
		return timeline.Keystroke{Press: 100 * math.Floor(k.Press/100), Release: 100 * math.Floor(k.Release/100)}
	}).Segments[0]
	for _, s := range []tactus.Sample{claimed, annsEntries(evident)} {
		if r := must.Have(v.engine.VerifyScreened(t.Context(), s))(t); !slices.Equal(r.Reasons, []tactus.Reason{tactus.TimerTooCoarse}) {
			t.Errorf("the result is %+v", r)
		}
	}
}

func TestBadEntriesAreRefused(t *testing.T) {
	v := newVisits(t)
	good := v.next(0, "email", address)
	endless := timeline.Entry{Field: "email", Keys: append(slices.Clone(good.Keys), timeline.Keystroke{Press: math.Inf(1)})}
	session := must.Have(v.engine.StartSession(t.Context(), "ann", false))(t)
	for cause, entries := range map[string][]timeline.Entry{
		"a batch may have 8":     slices.Repeat([]timeline.Entry{good}, 9),
		"entry 2: it has 5 keys": {good, {Field: "email", Keys: good.Keys[:5]}},
		"the field's name":       {{Keys: good.Keys}},
		"key 26 is pressed":      {{Field: "email", Keys: slices.Concat(good.Keys, good.Keys)}},
		"finite":                 {endless},
	} {
		err := v.engine.AddBatch(t.Context(), session.Token, tactus.Batch{Input: tactus.Input{}.WithEntries(entries...)})
		if !errors.Is(err, tactus.ErrInvalid) || !strings.Contains(err.Error(), cause) {
			t.Errorf("the error is %v, and should say %q", err, cause)
		}
	}
}

func TestTrustedSessionsLearnEachField(t *testing.T) {
	v := newVisits(t)
	for range tactus.MinEntries {
		session := must.Have(v.engine.StartSession(t.Context(), "ann", true))(t)
		input := tactus.Input{}.WithEntries(v.next(0, "email", address), v.next(0, "name", "robin ashford"))
		must.Succeed(t, v.engine.AddBatch(t.Context(), session.Token, tactus.Batch{Input: input}))
		must.Succeed(t, v.engine.EndSession(t.Context(), session.ID))
	}
	if !v.judges("name", "robin ashford") || !v.judges("email", address) {
		t.Error("a field cannot be judged on the third visit")
	}
}
