package fit

import (
	"slices"

	"github.com/tactus-auth/tactus/internal/evidence"
)

// These bound the work, whatever the accounts hold.
const (
	folds         = 6
	examplesEach  = 24  // of an account, for estimating
	windowsEach   = 6   // of each length, in a held-out part
	ownersPerFold = 100 // accounts whose references are tried

	// Each of an owner's windows has this many of strangers beside it. If the ratio
	// differed by length, a calibration would take that for evidence.
	strangersEach = 4
)

// An account is one account's input, prepared for fitting and measuring.
type account struct {
	examples []evidence.Features
	splits   [2]split // which hold out the last third, and the first
}

// A split parts an account's input into what is known of its owner, and what is held out.
type split struct {
	examples   []evidence.Features
	references []reference // all that is known, and then shorter parts of it
	windows    [][]window  // by length; the first are of the length that is reported
}

type reference struct {
	evidence.Reference
	events int
}

type window struct {
	evidence.Features
	events int
}

// Needs returns the number of events that an account must have to take part.
func Needs(spec *evidence.Spec) int {
	known := spec.MinProfile
	if spec.Fitting != nil {
		known = max(known, 2*spec.Fitting.Example)
	}
	return max(known+spec.Short, (3*known+1)/2)
}

func prepare(c evidence.Channel, mode string, in evidence.Input) (a account) {
	spec, n := c.Spec(), in.Len()
	held := max(n/3, spec.Short)
	if spec.Fitting != nil {
		length := spec.Fitting.Example
		for _, start := range spread(n, length, min(examplesEach, 4*n/length)) {
			example := c.Features(mode, in.Slice(start, start+length))
			if a.examples = append(a.examples, example); start+length <= n-held {
				a.splits[0].examples = append(a.splits[0].examples, example)
			}
			if start >= held {
				a.splits[1].examples = append(a.splits[1].examples, example)
			}
		}
	}
	a.splits[0].fill(c, mode, in.Slice(0, n-held), in.Slice(n-held, n))
	a.splits[1].fill(c, mode, in.Slice(held, n), in.Slice(0, held))
	return a
}

// fill adds short references and windows of several lengths only for calibrating.
func (s *split) fill(c evidence.Channel, mode string, known, held evidence.Input) {
	spec := c.Spec()
	references, windows := []int{known.Len()}, []int{spec.Short}
	if spec.Fitting != nil {
		references, windows = append(references, spec.MinProfile), append(windows, spec.MinJudged, spec.MinMatch, min(spec.Long, held.Len()))
	}
	for _, n := range slices.Compact(references) {
		s.references = append(s.references, reference{c.Reference(mode, known.Slice((known.Len()-n)/2, (known.Len()+n)/2)), n})
	}
	for _, n := range windows {
		var all []window
		for _, start := range spread(held.Len(), n, min(windowsEach, held.Len()/n)) {
			all = append(all, window{c.Features(mode, held.Slice(start, start+n)), n})
		}
		s.windows = append(s.windows, all)
	}
}

// spread returns the starts of some windows, evenly placed among the events.
func spread(events, length, count int) []int {
	starts := make([]int, count)
	for i := range starts {
		starts[i] = i * (events - length) / max(count-1, 1)
	}
	return starts
}

// A trial sets one account's held-out window against an account's reference.
type trial struct {
	owner, visitor int
	reference      *reference
	window         window
	reported       bool // whether it counts toward the error rate
}

func (t trial) genuine() bool { return t.owner == t.visitor }

func (t trial) amounts() evidence.Amounts {
	return evidence.Amounts{Reference: t.reference.events, Window: t.window.events}
}

// A fold is what one population is estimated from, and the trials that measure it.
// Its strangers are accounts that it leaves out altogether, since a thief is seldom
// someone whom the fit has seen.
type fold struct {
	examples [][]evidence.Features
	trials   []trial
}

func newFold(accounts []account, number int, spec *evidence.Spec) (f fold) {
	side, each := number%2, strangersEach
	if spec.Group != nil {
		each *= 4 // Most strangers are in another group, and cannot be compared.
	}
	var strangers []int
	for i, a := range accounts {
		if i%folds == number {
			strangers = append(strangers, i)
		} else {
			f.examples = append(f.examples, a.splits[side].examples)
		}
	}
	for step := range min(ownersPerFold, len(accounts)) {
		owner := (number*ownersPerFold + step) % len(accounts)
		own := accounts[owner].splits[side]
		for r := range own.references {
			for size, windows := range own.windows {
				add := func(visitor int, w window) {
					f.trials = append(f.trials, trial{owner, visitor, &own.references[r], w, r == 0 && size == 0})
				}
				for _, w := range windows {
					add(owner, w)
				}
				for i := range each * len(windows) {
					if visitor := strangers[(owner+i)%len(strangers)]; visitor != owner {
						theirs := accounts[visitor].splits[side].windows[size]
						add(visitor, theirs[(owner+i/len(strangers))%len(theirs)])
					}
				}
			}
		}
	}
	return f
}

// compare returns the similarity in each trial.
func compare(p evidence.Population, trials []trial) []evidence.Similarity {
	similarities := make([]evidence.Similarity, len(trials))
	var against func(evidence.Features) evidence.Similarity
	for i, t := range trials {
		if i == 0 || t.reference != trials[i-1].reference {
			against = p.Against(t.reference.Reference)
		}
		similarities[i] = against(t.window.Features)
	}
	return similarities
}
