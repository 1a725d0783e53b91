package eval

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tactus-auth/tactus/internal/research/report"
	"github.com/tactus-auth/tactus/internal/table"
)

// A Group is the samples that have one value of a label. It is measured as if
// there were no others, so its strangers are from the group too.
type Group struct {
	Label   string      `json:"label"`
	Value   string      `json:"value"`
	Figures Measurement `json:"figures,omitempty"`
	Skipped string      `json:"skipped,omitempty"` // why there are none

	Samples []table.Sample `json:"-"`
}

const maxGroups = 50

// GroupBy sorts samples by a label's value, and leaves out those that have none.
func GroupBy(samples []table.Sample, label string) (groups []Group, _ error) {
	byValue, err := ByLabel(samples, label)
	switch {
	case err != nil:
		return nil, err
	case len(byValue) == 0 || len(byValue) > maxGroups:
		return nil, fmt.Errorf("the label %q has %d values, and from 1 to %d can be measured", label, len(byValue), maxGroups)
	}
	for _, value := range slices.Sorted(maps.Keys(byValue)) {
		g := Group{Label: label, Value: value}
		for _, i := range byValue[value] {
			g.Samples = append(g.Samples, samples[i])
		}
		groups = append(groups, g)
	}
	return groups, nil
}

// GroupTable puts the main table of each group's page under the one before.
func GroupTable(groups []Group) report.Table {
	all := report.Table{Title: "By " + groups[0].Label}
	notes := []string{"Each group's strangers are from the same group."}
	for _, g := range groups {
		if g.Figures == nil {
			notes = append(notes, fmt.Sprintf("%q is left out: %s.", g.Value, g.Skipped))
			continue
		}
		t := g.Figures.Page().Blocks[0].(report.Table)
		all.Columns = slices.Concat([]string{g.Label, "Subjects"}, t.Columns)
		for _, row := range t.Rows {
			all.Rows = append(all.Rows, slices.Concat([]string{g.Value, fmt.Sprint(g.Figures.Size())}, row))
		}
	}
	all.Note = strings.Join(notes, " ")
	return all
}
