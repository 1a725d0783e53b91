package store

import (
	"context"
	"math/rand/v2"
)

// fitID is that of the one record of the kind [SiteFit]. [Store.NewID] gives none so low.
const fitID ID = 1

// Fit returns what [Store.UpdateFit] last stored, or nil.
func (s *Store) Fit(ctx context.Context) ([]byte, error) {
	r, err := s.Record(ctx, SiteFit, fitID)
	return r.Data, ignoreNotFound(err)
}

// UpdateFit stores what edit makes of the site's fit, with no other writer of it in
// between. It may run edit more than once.
func (s *Store) UpdateFit(ctx context.Context, edit func(old []byte) ([]byte, error)) error {
	const lock = "" // which is no account's name
	return s.write(ctx, []string{lock}, func(tx transaction, k *keyring) error {
		rows, err := selectRecords(ctx, tx, withID, fitID, SiteFit)
		if err != nil {
			return err
		}
		r := Record{ID: fitID, Kind: SiteFit}
		if len(rows) > 0 {
			old, _ := k.openRecord(rows[0]) // A fit can be remade, so a damaged one counts as none.
			r.Data = old.Data
		}
		if r.Data, err = edit(r.Data); err != nil {
			return err
		}
		return tx.putRecord(ctx, k.sealRecord(0, "", r))
	})
}

// Sample returns the names of up to n accounts, chosen and ordered at random, and how
// many accounts there are as of a revision. It decrypts only those that it chooses.
func (s *Store) Sample(ctx context.Context, asOf Revision, n int) (names []string, total int, _ error) {
	names, err := readIntact(ctx, s, func(k *keyring) ([]string, error) {
		var chosen []row
		total = 0
		rng := rand.New(rand.NewPCG(1, uint64(asOf)))
		next := func(after row) ([]row, error) {
			return s.backend.changed(ctx, after.revision, asOf, false, rowsPerRead)
		}
		err := pages(row{}, next, func(rows []row) error {
			for _, r := range rows {
				if len(r.head) == 0 {
					continue // erased
				}
				if total++; total <= n {
					chosen = append(chosen, r)
				} else if i := rng.IntN(total); i < n {
					chosen[i] = r
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		rng.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
		return openAll(chosen, func(r row) (string, error) {
			a, err := k.openAccount(r)
			return a.Name, err
		})
	})
	return names, total, err
}
