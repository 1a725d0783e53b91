package tactus_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/timeline"
)

// splice joins typing on one clock, so that no break shows where the typist changes.
func splice(parts ...timeline.Timeline) timeline.Timeline {
	var keys timeline.Segment
	for _, segment := range timeline.Join(parts...).Segments {
		shift := 0.0
		if len(keys) > 0 {
			shift = math.Round(keys[len(keys)-1].Press + 1500 - segment[0].Press)
		}
		for _, k := range segment {
			keys = append(keys, timeline.Keystroke{Press: k.Press + shift, Release: k.Release + shift})
		}
	}
	return timeline.Timeline{Segments: []timeline.Segment{keys}}
}

// keystrokesIn counts those between two positions that are in stretches with a verdict.
func keystrokesIn(a tactus.Authorship, verdict tactus.Verdict, from, to int) (n int) {
	for _, s := range a.Stretches {
		if s.Verdict == verdict {
			n += max(min(s.To, to)-max(s.From, from), 0)
		}
	}
	return n
}

// The strangers use the owner's keyboard, which is the hard case.
func TestAuthorshipOfACrowd(t *testing.T) {
	const subjects = 12
	engine := openIn(t, tactus.Config{})
	var honest, flagged, found, flaggedOnNewDevice int
	for i := range subjects {
		must.Have(engine.Enroll(t.Context(), nameOf(i), crowd.SessionOn(usbKeyboard, i, 0, 900)))(t)
		judge := func(parts ...timeline.Timeline) tactus.Authorship {
			return must.Have(engine.Authorship(t.Context(), tactus.Sample{Account: nameOf(i), Typing: splice(parts...)}))(t)
		}
		own := crowd.SessionOn(usbKeyboard, i, 1, 810)
		mixed := judge(own.Head(410), crowd.SessionOn(usbKeyboard, subjects+i, 1, 300), own.Tail(400))
		found += keystrokesIn(mixed, tactus.Mismatch, 410, 710)
		flagged += keystrokesIn(mixed, tactus.Mismatch, 0, 335) + keystrokesIn(mixed, tactus.Mismatch, 785, 1110)
		honest += keystrokesIn(judge(own), tactus.Match, 0, 810)
		flaggedOnNewDevice += keystrokesIn(judge(crowd.SessionOn(laptopKeyboard, i, 2, 800)), tactus.Mismatch, 0, 800)
		if last := mixed.Stretches[len(mixed.Stretches)-1]; last.To != 1110 || mixed.Keystrokes != 1110 || last.End <= last.Start ||
			mixed.OtherShare != float64(keystrokesIn(mixed, tactus.Mismatch, 0, 1110))/1110 {
			t.Errorf("the stretches do not add up: %+v", mixed)
		}
	}
	if honest < 600*subjects || flagged+flaggedOnNewDevice > 0 || found < 120*subjects {
		t.Errorf("%d of the owners' keystrokes match and %d mismatch, %d on a new device; %d of the strangers' mismatch", honest, flagged, flaggedOnNewDevice, found)
	}
}

func TestAuthorshipWithoutEvidenceIsUncertain(t *testing.T) {
	engine, own := openIn(t, tactus.Config{}), crowd.Session(0, 1, 400)
	must.Have(engine.Enroll(t.Context(), "ann", crowd.Session(0, 0, 900)))(t)
	must.Have(engine.Enroll(t.Context(), "thin", crowd.Session(0, 0, 100)))(t)
	coarse := own
	coarse.TimerStep = 100
	for reason, sample := range map[tactus.Reason]tactus.Sample{
		tactus.NoTyping:         {Account: "ann"},
		tactus.TooFewKeystrokes: {Account: "ann", Typing: own.Head(10)},
		tactus.TooShortToMatch:  {Account: "ann", Typing: own.Head(49)},
		tactus.ThinProfile:      {Account: "thin", Typing: own},
		tactus.NewInputMode:     {Account: "ann", Typing: own.WithoutHolds()},
		tactus.TimerTooCoarse:   {Account: "ann", Typing: coarse},
	} {
		a := must.Have(engine.Authorship(t.Context(), sample))(t)
		if n := sample.Typing.Len(); keystrokesIn(a, tactus.Uncertain, 0, n) != n || !slices.Contains(a.Reasons, reason) {
			t.Errorf("%s: got %+v for %v", reason, a.Stretches, a.Reasons)
		}
	}

	var scripted timeline.Segment
	for i := range 300 {
		scripted = append(scripted, timeline.Keystroke{Press: float64(121 * i), Release: float64(121*i + 60)})
	}
	a := must.Have(engine.Authorship(t.Context(), tactus.Sample{Account: "ann", Typing: splice(own, timeline.Timeline{Segments: []timeline.Segment{scripted}})}))(t)
	if !slices.Contains(a.Reasons, tactus.Automation) || keystrokesIn(a, tactus.Match, 450, 700) > 0 {
		t.Errorf("a program's typing got %+v for %v", a.Stretches, a.Reasons)
	}
	if _, err := engine.Authorship(t.Context(), tactus.Sample{Account: "nobody", Typing: own}); !errors.Is(err, tactus.ErrNotFound) {
		t.Errorf("an unknown account gave %v", err)
	}
}

func TestASessionHasTheAuthorshipOfItsRecordingEvenAfterItEnds(t *testing.T) {
	engine, ctx := openIn(t, tactus.Config{}), t.Context()
	must.Have(engine.Enroll(ctx, "ann", crowd.Session(0, 0, 900)))(t)
	// It is long enough for its first windows to be in the history while it is live.
	essay := splice(crowd.Session(0, 1, 500), crowd.Session(1, 1, 400), crowd.Session(0, 2, 2100))
	want := must.Have(engine.Authorship(ctx, tactus.Sample{Account: "ann", Typing: essay}))(t)
	if keystrokesIn(want, tactus.Match, 550, 850) > 0 || keystrokesIn(want, tactus.Match, 900, 3000) < 1500 {
		t.Fatalf("the recording has %+v", want.Stretches)
	}

	s, keys := must.Have(engine.StartSession(ctx, "ann", false))(t), essay.Segments[0]
	pasted := tactus.Batch{Keys: keys[:1010], Pasted: 1200}
	for _, batch := range []tactus.Batch{pasted, pasted, {Seq: 1, Keys: keys[1010:]}} {
		must.Succeed(t, engine.AddBatch(ctx, s.Token, batch))
	}
	for _, when := range []string{"live", "ended"} {
		got := must.Have(engine.SessionAuthorship(ctx, s.ID))(t)
		same := slices.EqualFunc(got.Stretches, want.Stretches, func(a, b tactus.Stretch) bool {
			return a.To == b.To && a.Verdict == b.Verdict && math.Abs(a.Score-b.Score) < 0.1
		})
		if !same || got.Account != "ann" || len(got.Pastes) != 1 || got.Pastes[0].After != 1010 || got.Pastes[0].Characters != 1200 {
			t.Errorf("%s, it has %+v and %+v; want %+v", when, got.Stretches, got.Pastes, want.Stretches)
		}
		_ = engine.EndSession(ctx, s.ID)
	}
	must.Succeed(t, engine.Erase(ctx, "ann"))
	_, err := engine.SessionAuthorship(ctx, s.ID)
	wantErr(t, err, tactus.ErrNoSession)
}

func TestASessionIsNotTheOwnersForBeingLikeItselfOrARecording(t *testing.T) {
	engine, ctx, keys := openIn(t, tactus.Config{}), t.Context(), splice(crowd.Session(0, 0, 810)).Segments[0]
	for _, reason := range []tactus.Reason{tactus.ThinProfile, tactus.Replay} {
		s := must.Have(engine.StartSession(ctx, "ann", true))(t)
		must.Succeed(t, engine.AddBatch(ctx, s.Token, tactus.Batch{Keys: keys}))
		a := must.Have(engine.SessionAuthorship(ctx, s.ID))(t)
		if keystrokesIn(a, tactus.Uncertain, 0, 810) != 810 || !slices.Contains(a.Reasons, reason) {
			t.Errorf("want only doubt, for %s; got %+v for %v", reason, a.Stretches, a.Reasons)
		}
		must.Succeed(t, engine.EndSession(ctx, s.ID))
	}
}

func TestPastesAreTimedFromTheFirstInput(t *testing.T) {
	engine := openIn(t, tactus.Config{})
	must.Have(engine.Enroll(t.Context(), "ann", crowd.Session(0, 0, 300)))(t)
	typing := timeline.Timeline{Segments: []timeline.Segment{{{Press: 5000, Release: 5080}, {Press: 9000, Release: 9080}}}}
	for _, c := range []struct {
		typing timeline.Timeline
		want   []tactus.Paste
	}{
		{typing, []tactus.Paste{{After: 0, Seconds: 0, Characters: 7}, {After: 1, Seconds: 6, Characters: 40}}},
		{timeline.Timeline{}, []tactus.Paste{{After: 0, Seconds: 0, Characters: 7}, {After: 0, Seconds: 6, Characters: 40}}},
	} {
		sample := tactus.Sample{Account: "ann", Typing: c.typing, Pastes: []timeline.Paste{c.typing.PasteAt(8000, 40), c.typing.PasteAt(2000, 7)}}
		if got := must.Have(engine.Authorship(t.Context(), sample))(t).Pastes; !slices.Equal(got, c.want) {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
	}
	for _, bad := range []timeline.Paste{{}, {Time: math.NaN(), Characters: 1}, {After: 3, Characters: 1}, {After: -1, Characters: 1}} {
		_, err := engine.Authorship(t.Context(), tactus.Sample{Account: "ann", Typing: typing, Pastes: []timeline.Paste{bad}})
		wantErr(t, err, tactus.ErrInvalid)
	}
}
