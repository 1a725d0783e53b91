package main

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tactus-auth/tactus/bench/internal/rig"
	"github.com/tactus-auth/tactus/internal/decide"
	"github.com/tactus-auth/tactus/internal/lib/kernel"
	"github.com/tactus-auth/tactus/internal/lib/parallel"
	"github.com/tactus-auth/tactus/internal/model"
	"github.com/tactus-auth/tactus/internal/profile"
	"github.com/tactus-auth/tactus/internal/store"
)

// judged is how many of the nearest accounts an exact search scores in full.
const judged = 500

// A neighbourhood gathers the accounts nearest to a probe.
type neighbourhood struct {
	profile.Probe
	neighbours []neighbour
	floor      float32
}

type neighbour struct {
	store.Change
	similarity float32
}

func (n *neighbourhood) narrow() {
	slices.SortFunc(n.neighbours, func(a, b neighbour) int { return cmp.Compare(b.similarity, a.similarity) })
	if len(n.neighbours) > judged {
		n.neighbours, n.floor = n.neighbours[:judged], n.neighbours[judged].similarity
	}
}

func (n *neighbourhood) consider(accounts []store.Change, vectors [][][]float32) {
	for i := range accounts {
		for _, vector := range vectors[i] {
			if similarity := kernel.Dot(n.Both, vector); similarity > n.floor {
				n.neighbours = append(n.neighbours, neighbour{accounts[i], similarity})
			}
		}
	}
	if len(n.neighbours) > 2*judged {
		n.narrow()
	}
}

func (n *neighbourhood) likeliest(m profile.Model) (name string, _ error) {
	n.narrow()
	best := math.Inf(-1)
	for _, account := range n.neighbours {
		template, err := profile.ParseTemplate(m, account.Cache.Vectors)
		if err != nil {
			return "", err
		}
		if score, compared := decide.AgainstCrowd(template.JudgeProbe(n.Probe)); compared && score > best {
			name, best = account.Name, score
		}
	}
	return name, nil
}

// searchExactly compares every probe with every account, and returns its first hit.
func searchExactly(ctx context.Context, in rig.Store, probes []probe) (_ []string, err error) {
	nets, err := model.Load(model.DefaultName)
	if err != nil {
		return nil, err
	}
	key, err := store.ParseKey(in.Key)
	if err != nil {
		return nil, err
	}
	s, err := store.Open(ctx, store.Options{Dir: in.Dir, Database: in.Database, Key: key, MustExist: true})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()

	searches := parallel.Map(probes, func(p probe) *neighbourhood {
		return &neighbourhood{Probe: profile.NewProbe(nets, p.typing), floor: -1}
	})
	for after, more := store.Revision(0), true; more; {
		var page []store.Change
		if page, more, err = s.PageOfChanges(ctx, after); err != nil {
			return nil, err
		}
		for accounts := range slices.Chunk(page, 256) { // which fit in a core's cache
			vectors := parallel.Map(accounts, func(a store.Change) [][]float32 { return profile.CachedVectors(a.Cache.Model, a.Cache.Vectors) })
			parallel.For(len(searches), func(i int) { searches[i].consider(accounts, vectors) })
			after = accounts[len(accounts)-1].Revision
		}
	}
	return parallel.TryMap(searches, func(n *neighbourhood) (string, error) { return n.likeliest(profile.Model{Model: nets}) })
}
