package eval

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/tactus-auth/tactus/internal/research/keysens"
	"github.com/tactus-auth/tactus/touch"
)

// An enroller trains a subject's model. It returns the function that scores a
// window, and the subjects who served as its negatives.
type enroller func(subject int) (score func([]touch.Press) float64, negatives []int, err error)

func touchEnroller(ctx context.Context, subjects []touchSubject, model string, shipped bool) (enroller, error) {
	switch model {
	case KeySensDiscriminant:
		return paperEnroller(subjects, keysens.TrainDiscriminant), nil
	case KeySensGenerative:
		return paperEnroller(subjects, keysens.TrainGenerative), nil
	}
	var errs [touchFolds]error
	populations, err := ForEach(ctx, touchFolds, func(int, int) {}, func(fold int) (p *touch.Population) {
		if !shipped {
			p, errs[fold] = touch.Fit(otherFolds(subjects, fold))
		}
		return p
	})
	return func(subject int) (func([]touch.Press) float64, []int, error) {
		m := touch.NewModel(populations[subject%touchFolds])
		for _, sitting := range subjects[subject].enroll {
			for _, p := range sitting {
				m.Learn(p)
			}
		}
		return func(window []touch.Press) float64 { return m.Judge(window).Score }, nil, nil
	}, cmp.Or(err, cmp.Or(errs[:]...))
}

// otherFolds returns the enrolment sessions of the subjects outside a fold.
// Their test sessions serve as the fold's strangers, so one is included only for
// a subject who would otherwise have a single session.
func otherFolds(subjects []touchSubject, fold int) (typists []touch.Typist) {
	for i, s := range subjects {
		switch {
		case i%touchFolds == fold:
		case s.enroll.Usable():
			typists = append(typists, s.enroll)
		default:
			typists = append(typists, append(slices.Clip(s.enroll), s.test))
		}
	}
	return typists
}

func paperEnroller(subjects []touchSubject, train func(*rand.Rand, []touch.Press, [][]touch.Press) (*keysens.Model, error)) enroller {
	return func(subject int) (func([]touch.Press) float64, []int, error) {
		rng := rand.New(rand.NewPCG(1, uint64(subject)))
		negatives := slices.DeleteFunc(rng.Perm(len(subjects)), func(i int) bool { return i == subject })[:keysens.Negatives]
		var others [][]touch.Press
		for _, i := range negatives {
			others = append(others, slices.Concat(subjects[i].enroll...))
		}
		m, err := train(rng, slices.Concat(subjects[subject].enroll...), others)
		if err != nil {
			return nil, nil, err
		}
		return m.Score, negatives, nil
	}
}
