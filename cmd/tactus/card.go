package main

import (
	"fmt"

	"github.com/tactus-auth/tactus/internal/model"
)

type cardCmd struct{}

func (cardCmd) Run(a *app) error {
	m, err := model.Load(a.Model)
	if err != nil || a.out.object(struct {
		Hash string `json:"sha256"`
		model.Card
	}{m.Hash, m.Card}) {
		return err
	}
	a.out.row("sha256", m.Hash)
	for p, label := &m.Provenance, "name"; p != nil; p, label = p.Base, "fine-tuned from" {
		a.out.row(label, p.Name)
		for _, s := range p.Sources {
			a.out.row("  data", fmt.Sprintf("%s (%d samples)", s.File, s.Samples))
		}
		if p.TrainingSubjects > 0 { // A file from another trainer does not say.
			a.out.row("  training", fmt.Sprintf("%d steps on %d subjects; %d more calibrate", p.Steps, p.TrainingSubjects, p.CalibrationSubjects))
		}
		if p.Terms != "" {
			a.out.row("  terms", p.Terms)
		}
	}
	return nil
}
