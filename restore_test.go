package tactus_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"slices"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/account"
	"github.com/tactus-auth/tactus/internal/admin"
	"github.com/tactus-auth/tactus/internal/evidence/channels"
	"github.com/tactus-auth/tactus/internal/lib/must"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/timeline"
)

func backUp(t *testing.T, engine *tactus.Engine) []byte {
	var backup bytes.Buffer
	must.Have(admin.Of(engine).Store.Backup(t.Context(), &backup, store.BackupOptions{}))(t)
	return backup.Bytes()
}

// restore does what "tactus restore --replace" does.
func restore(t *testing.T, cfg tactus.Config, backup []byte, log ...store.Entry) store.Restoration {
	into := must.Have(admin.StoreOptions(cfg.Dir, cfg.Database, cfg.EncryptionKey, cfg.NewEncryptionKey))(t)
	into.Now = cfg.Now
	nets, b := must.Have(model.Load(model.DefaultName))(t), must.Have(store.OpenBackup(bytes.NewReader(backup), nil, into))(t)
	all := must.Have(channels.New(channels.Models{Nets: nets}))(t)
	return must.Have(account.Restore(t.Context(), all, nets.Hash, into, b, store.RestoreOptions{Replace: true, Log: log}))(t)
}

// restore leaves the engine running, with whatever it has cached.
func (s *site) restore(backup []byte, log ...store.Entry) store.Restoration {
	return restore(s.t, withStore(s.t, s.cfg), backup, log...)
}

func (s *site) entries() (log []store.Entry) {
	for entry, err := range admin.Of(s).Store.Log(s.t.Context(), store.LogQuery{}) {
		log = append(log, must.Have(entry, err)(s.t))
	}
	return log
}

func TestNoRestoredSessionIsAllowedWithoutNewEvidence(t *testing.T) {
	s := enrolledSite(t, tactus.Policy{Allow: []tactus.Verdict{tactus.Insufficient}, TestMode: true})
	trusted, matched, confirmed, forced := s.visit(true), s.visit(false).sends(owner(40)), s.visit(false), s.visit(false)
	flagged, proof := s.visit(false).sends(stranger(40)), rand.Text()
	confirmed.confirm()
	must.Have(s.ForceVerdict(t.Context(), forced.ID, tactus.Match))(t)
	matched.addFromNewPage(tactus.Batch{Proof: proof})
	visits := []*visit{trusted, matched, confirmed, forced, s.visit(false)}
	for _, v := range visits {
		if v.state().Action != tactus.Allow {
			t.Fatalf("before the backup: %+v", v.state())
		}
	}

	s.restore(backUp(t, s.Engine))
	if got := must.Have(s.Check(t.Context(), matched.ID, tactus.Check{Proof: &proof}))(t); !gives(got.Result, tactus.BadProof) {
		t.Errorf("a restored proof gives %+v", got)
	}
	for i, v := range visits {
		if got := v.state(); got.Action != tactus.Challenge || got.Trusted || got.LastEvidence != nil {
			t.Errorf("session %d is restored as %+v", i, got)
		}
		v.sends(owner(5)).want(tactus.Uncertain, tactus.Challenge).sends(owner(20)).want(tactus.Match, tactus.Allow)
	}
	flagged.sends(owner(60)).want(tactus.Mismatch, tactus.Challenge)
}

func TestARunningEngineTakesUpTheKeysOfAnotherStoresBackup(t *testing.T) {
	backup := backUp(t, newSite(t, tactus.Policy{}).Engine)
	t.Run("for replays", func(t *testing.T) {
		s, sample := newSite(t, tactus.Policy{}), typed(0, 1, 400)
		s.restore(backup)
		must.Have(s.EnrollScreened(t.Context(), tactus.Sample{Account: s.account, Typing: timeline.New(typed(0, 0, 1500))}))(t)
		s.verifyTypingScreened(sample)
		s.restart()
		if r := s.verifyTypingScreened(sample); !gives(r, tactus.Replay) {
			t.Errorf("a replay got %+v", r)
		}
	})
	t.Run("for enrolments longer than a profile", func(t *testing.T) {
		s, enrolled := newSite(t, tactus.Policy{}), typed(0, 0, 6000)
		s.restore(backup)
		s.enrollTyping(enrolled).restart()
		if r := s.verifyTypingScreened(enrolled[:400]); !gives(r, tactus.Replay) {
			t.Errorf("a replay got %+v", r)
		}
	})
	t.Run("for sessions", func(t *testing.T) {
		s := newSite(t, tactus.Policy{})
		must.Have(s.StartSession(t.Context(), "bob", false))(t) // so that the next needs no write before its own
		s.restore(backup)
		started := must.Have(s.StartSession(t.Context(), s.account, false))(t)
		must.Succeed(t, s.AddBatch(t.Context(), started.Token, tactus.Batch{Stream: "page"}))
	})
}

func TestARunningEngineFindsWhatAnotherStoresBackupHolds(t *testing.T) {
	ctx, from := t.Context(), enrolledSite(t, tactus.Policy{}).enrollTyping(typed(0, 0, 1500))
	v, sample := from.visit(false), timeline.New(typed(0, 1, 400))
	_, secret, err := admin.Of(from).CreateAPIKey(ctx, "backend")
	must.Succeed(t, err)
	backup := backUp(t, from.Engine)
	for what, finds := range map[string]func(*testing.T, *site) bool{
		"an account": func(_ *testing.T, s *site) bool { return len(s.profile().Devices) > 0 },
		"a typist": func(t *testing.T, s *site) bool {
			return len(must.Have(s.Identify(ctx, sample, 1))(t).Candidates) == 1
		},
		"a session": func(t *testing.T, s *site) bool {
			return must.Have(s.CheckSession(ctx, v.ID, 0))(t).Account == s.account
		},
		"a state": func(t *testing.T, s *site) bool {
			return must.Have(admin.Of(s).Store.Version(ctx, s.account))(t) != store.Version{}
		},
		"a key": func(t *testing.T, s *site) bool { return must.Have(admin.Of(s).Store.HasKey(ctx, secret))(t) },
		"an account's log": func(t *testing.T, s *site) bool {
			for entry, err := range admin.Of(s).Store.Log(ctx, store.LogQuery{Account: s.account}) {
				return must.Have(entry, err)(t).Action == store.Enrolled
			}
			return false
		},
	} {
		t.Run(what, func(t *testing.T) {
			s := newSite(t, tactus.Policy{})
			if s.restore(backup); !finds(t, s) {
				t.Error("it is not found")
			}
		})
	}
}

func TestARestoreKeepsWhatATrustedSessionHadGiven(t *testing.T) {
	s := enrolledSite(t, tactus.Policy{})
	v := s.visit(true).sends(owner(33))
	s.restore(backUp(t, s.Engine))
	v.sends(owner(4)).end()
	s.wantLearnt(133)
}

func TestARestoreRepeatsRemovalsAndRejects(t *testing.T) {
	for _, lost := range []bool{false, true} {
		s := enrolledSite(t, tactus.Policy{})
		thief := func(n int) events { return repeat(n, event{Score: ownerScore, Device: 7}) }
		key := must.Have(must.Have(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t).PublicKey.Bytes())(t)
		s.enroll(thief(50)).visit(true).addFromNewPage(tactus.Batch{Browser: base64.RawURLEncoding.EncodeToString(key)}).end()
		rejected := s.visit(true).sends(owner(30))
		before := s.profile()
		s.visit(true).sends(thief(30)) // which has not reached the profile
		backup := backUp(t, s.Engine)
		must.Succeed(t, s.RemoveDevice(t.Context(), "ann", before.Devices[1].ID))
		must.Succeed(t, s.RemoveDevice(t.Context(), "ann", before.Browsers[0].ID))
		rejected.reject()

		var log []store.Entry
		if lost {
			log, s.cfg.Dir = s.entries(), t.TempDir()
		}
		if got := s.restore(backup, log...); got.Devices != 2 || got.Rejected != 1 || got.NoLog || len(got.NotRepeated) > 0 {
			t.Errorf("restored %+v", got)
		}
		if lost {
			s.restart()
		}
		if got := s.profile(); len(got.Devices) != 1 || len(got.Browsers) != 0 || s.verify(thief(40)).Verdict == tactus.Match {
			t.Errorf("the account has %d devices and %d browsers, or the thief matches", len(got.Devices), len(got.Browsers))
		}
		rejected.sends(owner(40)).want(tactus.Uncertain, tactus.Challenge, tactus.Rejected).end()
		s.wantLearnt(100)

		// The next device takes the removed one's ID, and a later backup keeps it.
		s.enroll(repeat(50, event{Score: ownerScore, Device: 3}))
		if s.restore(backUp(t, s.Engine)); len(s.profile().Devices) != 2 {
			t.Error("an earlier removal was repeated")
		}
	}
}

func TestARestoreSaysWhatItCouldNotRepeat(t *testing.T) {
	s := enrolledSite(t, tactus.Policy{})
	backup := backUp(t, s.Engine)
	must.Succeed(t, s.RemoveDevice(t.Context(), "ann", 1))
	log := slices.DeleteFunc(s.entries(), func(e store.Entry) bool { return e.Action != store.DeviceRemoved })
	log[0].Device = 0 // as the first release logged it
	if s.cfg.Dir = t.TempDir(); !s.restore(backup).NoLog {
		t.Error("a new store claims to have had a log")
	}
	if got := s.restore(backup, log...); len(got.NotRepeated) != 1 || got.NotRepeated[0].Account != "ann" || got.Devices != 0 {
		t.Errorf("restored %+v", got)
	}
}

func TestARestoreDropsAFitThatRestsOnAnErasedAccount(t *testing.T) {
	s := enrolledSite(t, tactus.Policy{})
	must.Have(s.Fit(t.Context()))(t)
	backup, hasFit := backUp(t, s.Engine), func() bool { return must.Have(admin.Of(s).Store.Fit(t.Context()))(t) != nil }
	if s.restore(backup).FitDropped || !hasFit() {
		t.Error("the fit was dropped for no reason")
	}
	must.Succeed(t, s.Erase(t.Context(), "ann"))
	if !s.restore(backup).FitDropped || hasFit() || must.Have(admin.Of(s).Accounts.Fit(t.Context()))(t).Accounts != 0 {
		t.Error("the fit is back")
	}
}
