package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tactus-auth/tactus/internal/account/profile"
	"github.com/tactus-auth/tactus/internal/evidence"
	"github.com/tactus-auth/tactus/internal/evidence/entry"
	"github.com/tactus-auth/tactus/internal/research/report"
	"github.com/tactus-auth/tactus/internal/table"
	"github.com/tactus-auth/tactus/timeline"
)

// Entries holds how well single entries are judged, by one threshold for all
// subjects and fields.
type Entries struct {
	Subjects int `json:"subjects"`
	Skipped  int `json:"skipped"`
	Fields   int `json:"fields"`
	Enroll   int `json:"enroll"`
	EntryRates
	WithoutHolds EntryRates `json:"without_holds"`
	Baseline     *Metrics   `json:"baseline,omitempty"`

	trials         [][]EntryTrial // by field
	names          []string
	baselineCurves Curves
	scored
}

// Size returns the number of subjects.
func (e Entries) Size() int { return e.Subjects }

// EntryRates are the errors and verdicts. The EER leaves out the comparisons that abstained.
type EntryRates struct {
	EER         float64  `json:"eer"`
	EERInterval Interval `json:"eer_ci"`
	Owners      Shares   `json:"owners"`
	Strangers   Shares   `json:"strangers"`
	curves      Curves
	attempts    []attempt
}

// An EntryTrial is one subject's entries of one field.
type EntryTrial struct {
	Subject          int
	Enrolled, Probes []timeline.Entry
}

// entriesByField returns a subject's entries of each field, by session.
func entriesByField(sessions []table.Sample) map[string][][]timeline.Entry {
	fields := map[string][][]timeline.Entry{}
	for _, s := range sessions {
		inSession := map[string][]timeline.Entry{}
		for _, e := range s.Entries {
			inSession[e.Field] = append(inSession[e.Field], e)
		}
		for field, entries := range inSession {
			fields[field] = append(fields[field], entries)
		}
	}
	return fields
}

// EntryTrials returns the trials of each field that two subjects have typed often
// enough. The probes are a subject's last session, or the second half of their only
// one, and the entries just before them enrol.
func EntryTrials(samples []table.Sample, enroll int) (fields [][]EntryTrial) {
	byField := map[string][]EntryTrial{}
	for subject, sessions := range table.BySubject(samples) {
		for field, typed := range entriesByField(sessions) {
			all := slices.Concat(typed...)
			first := len(all) / 2
			if len(typed) > 1 {
				first = len(all) - len(typed[len(typed)-1])
			}
			if first = max(first, enroll); first < len(all) {
				byField[field] = append(byField[field], EntryTrial{subject, all[first-enroll : first], all[first:]})
			}
		}
	}
	for _, field := range slices.Sorted(maps.Keys(byField)) {
		if len(byField[field]) > 1 {
			fields = append(fields, byField[field])
		}
	}
	return fields
}

// MeasureEntries judges each probe against its own profile, and against those of others
// who typed the same field.
func MeasureEntries(ctx context.Context, samples []table.Sample, enroll int, progress Progress) (e Entries, err error) {
	var names []string
	for _, sessions := range table.BySubject(samples) {
		names = append(names, sessions[0].Subject)
	}
	fields, used, subjects := EntryTrials(samples, enroll), map[int]bool{}, len(names)
	for _, t := range slices.Concat(fields...) {
		used[t.Subject] = true
	}
	if len(fields) == 0 {
		return e, fmt.Errorf("this needs two subjects with more than %d entries each of the same field, in rows with the columns field and entry", enroll)
	}
	e = Entries{Subjects: len(used), Skipped: subjects - len(used), Fields: len(fields), Enroll: enroll, trials: fields, names: names}
	if e.EntryRates, err = rateEntries(ctx, fields, subjects, entry.NewInput, progress.Stage(0, 2)); err == nil {
		e.scores = scoresOf(names, []string{"score"}, e.attempts)
		e.WithoutHolds, err = rateEntries(ctx, fields, subjects, inputWithoutHolds, progress.Stage(1, 2))
	}
	return e, err
}

// WithBaseline adds the errors of scaled Manhattan distance on the same comparisons.
func (e Entries) WithBaseline(ctx context.Context) (_ Entries, err error) {
	type key struct {
		subject int
		field   string
		keys    int
	}
	byText := map[key][]timeline.Entry{}
	for _, t := range slices.Concat(e.trials...) {
		for _, enrolled := range t.Enrolled {
			k := key{t.Subject, enrolled.Field, len(enrolled.Keys)}
			byText[k] = append(byText[k], enrolled)
		}
	}
	detectors := map[key]func(timeline.Entry) float64{}
	for k, enrolled := range byText {
		detectors[k] = scaledManhattan(enrolled)
	}
	attempts := slices.Clone(e.attempts)
	for i, a := range attempts {
		attempts[i].scores = nil
		for _, subject := range a.profiles { // The channel has judged, so each has enrolled a text of this length.
			score := detectors[key{subject, a.entry.Field, len(a.entry.Keys)}]
			attempts[i].scores = append(attempts[i].scores, float32(score(a.entry)))
		}
	}
	e.Baseline, e.scores = new(Metrics), scoresOf(e.names, []string{"score", "baseline"}, e.attempts, attempts)
	*e.Baseline, e.baselineCurves, err = measureAttempts(ctx, attempts, len(e.names))
	return e, err
}

func inputWithoutHolds(entries ...timeline.Entry) entry.Input {
	stripped := make([]timeline.Entry, len(entries))
	for i, e := range entries {
		stripped[i] = e.WithoutHolds()
	}
	return entry.NewInput(stripped...)
}

var entryChannel = entry.New()

func entryTemplate(enrolled entry.Input) profile.Template {
	return profile.TemplateOf(evidence.Channels{entryChannel}, evidence.Sample{entry.Name: enrolled})
}

func rateEntries(ctx context.Context, fields [][]EntryTrial, subjects int, input func(...timeline.Entry) entry.Input, progress Progress) (EntryRates, error) {
	var attempts []attempt
	owners, others := map[answer]int{}, map[answer]int{}
	for field, trials := range fields {
		templates := make([]profile.Template, len(trials))
		for i, t := range trials {
			templates[i] = entryTemplate(input(t.Enrolled...))
		}
		for i := 0; i < len(trials) && ctx.Err() == nil; i++ {
			for _, e := range trials[i].Probes {
				a := attempt{entry: e}
				probes, counts := []profile.Probe{profile.NewProbe(entryChannel, input(e))}, owners
				for _, j := range append([]int{i}, strangers(i, len(trials))...) {
					r := templates[j].Judge(probes)
					if counts[answer{overall: r.Verdict}]++; len(r.Parts) > 0 {
						a.profiles, a.scores = append(a.profiles, trials[j].Subject), append(a.scores, float32(r.Score))
					}
					counts = others
				}
				if len(a.profiles) > 1 && a.profiles[0] == trials[i].Subject {
					attempts = append(attempts, a)
				}
			}
			progress.Stage(field, len(fields))(i+1, len(trials))
		}
	}
	if len(attempts) == 0 {
		return EntryRates{}, cmp.Or(ctx.Err(), errors.New("no entry could be judged against both its subject's and another's; all must type the same text"))
	}
	m, curves, err := measureAttempts(ctx, attempts, subjects)
	return EntryRates{m.EER, m.EERInterval, sharesOf(owners), sharesOf(others), curves, attempts}, err
}

const entryModel = "Tactus's scorer of entries, which has no model file"

// Page sets out the error rates and the shares of the verdicts.
func (e Entries) Page() report.Page {
	table := report.Table{Columns: []string{"Entries", "EER (95% interval)", "Typist", "Comparisons", "Match", "Uncertain", "Mismatch", "Abstained"}}
	var det []report.Series
	add := func(name string, r EntryRates) {
		row := func(name, eer, typist string, s Shares) {
			table.Row(name, eer, typist, s.Comparisons, Percent(s.Match), Percent(s.Uncertain), Percent(s.Mismatch), Percent(s.Abstained))
		}
		row(name, within(r.EER, r.EERInterval), "owner", r.Owners)
		row("", "", "stranger", r.Strangers)
		r.curves.DET.Name = name
		det = append(det, r.curves.DET)
	}
	add("as typed", e.EntryRates)
	add("without holds", e.WithoutHolds)
	if table.Note = zeroNote(e.Subjects); e.Baseline != nil {
		table.Row(baselineName, within(e.Baseline.EER, e.Baseline.EERInterval), "", "", "", "", "", "")
		e.baselineCurves.DET.Name = baselineName
		det = append(det, e.baselineCurves.DET)
	}
	return report.Page{
		Title:   "Recognition by entries",
		Summary: fmt.Sprintf("%s; fields: %d; %d entries enrol, and each later one is judged alone", Headcount(e.Subjects, e.Skipped, "entries"), e.Fields, e.Enroll),
		Model:   entryModel, Paper: report.KillourhyMaxion,
		Blocks: []report.Block{table, detPlot(len(e.curves.Owners), det)},
	}
}
