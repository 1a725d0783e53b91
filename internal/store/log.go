package store

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tactus-auth/tactus/internal/lib/must"
)

// An Action is a kind of entry in the audit log. The names are stored.
type Action string

// The actions.
const (
	Enrolled      Action = "enroll"
	Exported      Action = "export"
	Erased        Action = "erase"
	DeviceRemoved Action = "remove_device"
	Rejected      Action = "reject"
	Searched      Action = "find_duplicates"
	LockedOut     Action = "too_many_attempts"
	SessionEnded  Action = "end_session"
	FraudMarked   Action = "mark_fraud"
	KeyCreated    Action = "create_key"
	KeyRevoked    Action = "revoke_key"
	BackedUp      Action = "backup"
	Restored      Action = "restore"
	Rotated       Action = "rotate_key"
	DamageRemoved Action = "remove_damaged"
)

// Removals are the actions that a restore repeats, if they came after its backup.
var Removals = []Action{Erased, DeviceRemoved, Rejected, FraudMarked, KeyRevoked}

// An Item says which part of an account an entry is about, if it is about one. The JSON
// names are stored.
type Item struct {
	Device  int `json:"device,omitzero"` // or browser
	Session ID  `json:"session,string,omitzero"`
}

// An Entry is one line of the audit log.
type Entry struct {
	ID     ID        `json:"id,string"`
	Time   time.Time `json:"time"`
	Action Action    `json:"action"`
	Actor  string    `json:"actor"`

	// Subject is a keyed hash of the account's name, or the ID of an API key.
	Subject string `json:"subject,omitempty"`
	Item

	// Account is not stored. It is looked up, so it is empty once the account is erased.
	Account string `json:"account,omitempty"`
}

// Valid reports whether e has a known action and the fields that the action needs.
func (e Entry) Valid() bool {
	_, aboutAccount := parseSubject(e.Subject)
	switch e.Action {
	case Enrolled, Exported, Erased, DeviceRemoved, Rejected, LockedOut, SessionEnded, FraudMarked:
		return e.ID != 0 && !e.Time.IsZero() && aboutAccount
	case Searched, KeyCreated, KeyRevoked, BackedUp, Restored, Rotated, DamageRemoved:
		return e.ID != 0 && !e.Time.IsZero()
	}
	return false
}

type actorKey struct{}

// WithActor names who is acting, for the entries made under ctx.
func WithActor(ctx context.Context, actor string) context.Context {
	return context.WithValue(ctx, actorKey{}, actor)
}

// ActorOf returns who is acting under ctx, if anyone was named.
func ActorOf(ctx context.Context) string {
	actor, _ := ctx.Value(actorKey{}).(string)
	return actor
}

func (k *keyring) subject(account string) string {
	key := k.lookup(account)
	return hex.EncodeToString(key[:])
}

func parseSubject(subject string) (key lookup, ok bool) {
	raw, _ := hex.DecodeString(subject)
	copy(key[:], raw)
	return key, hex.EncodeToString(key[:]) == subject
}

// audit adds an entry to the log, in the transaction that makes the change.
func (s *Store) audit(ctx context.Context, tx transaction, k *keyring, action Action, subject string) error {
	return k.putEntry(ctx, tx, s.newEntry(ctx, action, subject, Item{}))
}

func (s *Store) newEntry(ctx context.Context, action Action, subject string, item Item) Entry {
	return Entry{ID: ID(newVersion()), Time: s.options.Now(), Action: action, Actor: ActorOf(ctx), Subject: subject, Item: item}
}

// Note adds an entry about an account for an action that changes nothing.
func (s *Store) Note(ctx context.Context, action Action, account string) error {
	return s.write(ctx, nil, func(tx transaction, k *keyring) error { return s.audit(ctx, tx, k, action, k.subject(account)) })
}

// NoteAll is [Store.Note] for an action that concerns every account.
func (s *Store) NoteAll(ctx context.Context, action Action) error {
	return s.write(ctx, nil, func(tx transaction, k *keyring) error { return s.audit(ctx, tx, k, action, "") })
}

type entryBody struct {
	Actor   string `json:"a"`
	Subject string `json:"s"`
	Item
}

// part is authenticated with the ciphertext, so the action and time cannot be
// altered.
func (r logRow) part() string { return fmt.Sprintf("body (%s at %d)", r.action, r.time) }

// putEntry adds an entry to the log, or seals it anew if it is there.
func (k *keyring) putEntry(ctx context.Context, tx transaction, e Entry) error {
	r := logRow{time: e.Time.UnixMicro(), id: e.ID, action: e.Action}
	r.body = k.cipherFor("entry", r.id).seal(r.part(), must.Get(json.Marshal(entryBody{e.Actor, e.Subject, e.Item})))
	return tx.exec(ctx, `INSERT INTO tactus_log VALUES ($1, $2, $3, $4) ON CONFLICT (time, id) DO UPDATE SET body = $4`, r.time, r.id, r.action, r.body)
}

func (k *keyring) openEntry(r logRow) (Entry, error) {
	var body entryBody
	plain, err := k.cipherFor("entry", r.id).open(r.part(), r.body)
	if err == nil {
		err = json.Unmarshal(plain, &body)
	}
	return Entry{ID: r.id, Time: time.UnixMicro(r.time).UTC(), Action: r.action, Actor: body.Actor, Subject: body.Subject, Item: body.Item}, err
}

var startOfLog = logRow{time: math.MinInt64}

func logPages(ctx context.Context, from reader, after logRow, do func([]logRow) error) error {
	next := func(after logRow) ([]logRow, error) {
		return queryAll(ctx, from, (*logRow).fields,
			`SELECT time, id, action, body FROM tactus_log WHERE (time, id) > ($1, $2) ORDER BY time, id LIMIT $3`, after.time, after.id, rowsPerRead)
	}
	return pages(after, next, do)
}

// A LogQuery picks entries. Its zero value picks all.
type LogQuery struct {
	Since   time.Time
	Actions []Action
	Account string // which may have been erased

	// Latest yields the newest first, and then Before is where to begin, unless it is zero.
	// Only its time and its ID count.
	Latest bool
	Before Entry
}

func (q LogQuery) pages(ctx context.Context, from reader, do func([]logRow) error) error {
	if !q.Latest {
		return logPages(ctx, from, logRow{time: q.Since.UnixMicro()}, do)
	}
	first := logRow{time: q.Before.Time.UnixMicro(), id: q.Before.ID}
	if q.Before.Time.IsZero() {
		first.time = math.MaxInt64
	}
	return pages(first, func(before logRow) ([]logRow, error) {
		return queryAll(ctx, from, (*logRow).fields, `
			SELECT time, id, action, body FROM tactus_log WHERE (time, id) < ($1, $2) AND time >= $3 ORDER BY time DESC, id DESC LIMIT $4`,
			before.time, before.id, q.Since.UnixMicro(), rowsPerRead)
	}, do)
}

var errStopped = errors.New("the caller has stopped reading")

// Log yields entries of the audit log, by default the oldest first.
func (s *Store) Log(ctx context.Context, q LogQuery) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		// Stale keys would give a subject that no entry has, so they are checked as after a miss.
		subject, err := search(ctx, s, func(k *keyring) (string, bool, error) { return k.subject(q.Account), q.Account == "", nil })
		if err != nil {
			yield(Entry{}, err)
			return
		}
		err = q.pages(ctx, s.backend, func(rows []logRow) error {
			for _, r := range rows {
				if len(q.Actions) > 0 && !slices.Contains(q.Actions, r.action) {
					continue
				}
				e, err := s.readEntry(ctx, r)
				if err == nil && (q.Account == "" || e.Subject == subject) {
					if e.Account, err = s.accountOf(ctx, e.Subject); err == nil && !yield(e, nil) {
						return errStopped
					}
				}
				if ignoreNotFound(s.SkipDamage(err)) != nil {
					return err
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(Entry{}, err)
		}
	}
}

// readEntry reads a row again if it does not open, since a rotation may have sealed it
// anew and dropped its key.
func (s *Store) readEntry(ctx context.Context, r logRow) (Entry, error) {
	if e, err := s.keys.Load().openEntry(r); err == nil {
		return e, nil
	}
	return withKeys(ctx, s, func(k *keyring) (_ Entry, err error) {
		if r.body, err = queryOne(ctx, s.backend, oneColumn[[]byte], `SELECT body FROM tactus_log WHERE time = $1 AND id = $2`, r.time, r.id); err != nil {
			return Entry{}, orNotFound(err)
		}
		return k.openEntry(r)
	})
}

// accountOf returns the name that a subject stands for, if it has an account.
func (s *Store) accountOf(ctx context.Context, subject string) (string, error) {
	key, ok := parseSubject(subject)
	if !ok {
		return "", nil
	}
	a, err := withKeys(ctx, s, func(k *keyring) (Account, error) {
		r, err := s.backend.get(ctx, key)
		if err != nil {
			return Account{}, err
		}
		return k.openAccount(row{id: r.id, head: r.head})
	})
	if isDamagedFile(err) {
		return "", nil // The log has to be saved from such a file, for the restore.
	}
	return a.Name, ignoreNotFound(s.SkipDamage(err))
}

// PruneLog deletes the entries before a time. Removals stay, so that any backup can be
// restored without undoing them.
func (s *Store) PruneLog(ctx context.Context, before time.Time) error {
	var kept []string
	for _, action := range Removals {
		kept = append(kept, "'"+string(action)+"'")
	}
	return s.write(ctx, nil, func(tx transaction, _ *keyring) error {
		return tx.exec(ctx, `DELETE FROM tactus_log WHERE time < $1 AND action NOT IN (`+strings.Join(kept, ", ")+`)`, before.UnixMicro())
	})
}
