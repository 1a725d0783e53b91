package eval

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/medama-io/go-useragent"

	"github.com/tactus-auth/tactus/internal/table"
)

// agentParts are what COLUMN:PART can take from a User-Agent.
var agentParts = map[string]func(useragent.UserAgent) string{
	"device":  func(a useragent.UserAgent) string { return string(a.Device()) },
	"os":      func(a useragent.UserAgent) string { return string(a.OS()) },
	"browser": func(a useragent.UserAgent) string { return string(a.Browser()) },
	"version": func(a useragent.UserAgent) string {
		return strings.TrimSpace(string(a.Browser()) + " " + a.BrowserVersionMajor())
	},
}

// labelColumns lists the columns that label any sample.
func labelColumns(samples []table.Sample) []string {
	all := map[string]string{}
	for _, s := range samples {
		maps.Copy(all, s.Labels)
	}
	return slices.Sorted(maps.Keys(all))
}

// ByLabel lists the samples, by index, that have each value of a label.
// A label is a column, or COLUMN:PART of a column of User-Agents.
func ByLabel(samples []table.Sample, label string) (map[string][]int, error) {
	columns := labelColumns(samples)
	value := func(s table.Sample) string { return s.Labels[label] }
	if !slices.Contains(columns, label) {
		column, name, _ := strings.Cut(label, ":")
		if !slices.Contains(columns, column) {
			return nil, fmt.Errorf("no column %q keeps one value throughout a sample; those that do are %q", column, columns)
		}
		part, ok := agentParts[name]
		if !ok {
			return nil, fmt.Errorf("a User-Agent has no part %q; use device, os, browser or version", name)
		}
		parser := useragent.NewParser()
		value = func(s table.Sample) string { return part(parser.Parse(s.Labels[column])) }
	}
	groups := map[string][]int{}
	for i, s := range samples {
		if v := value(s); v != "" {
			groups[v] = append(groups[v], i)
		}
	}
	return groups, nil
}

// UsualLabels lists every label column, with User-Agents taken apart.
func UsualLabels(samples []table.Sample) (labels []string) {
	for _, column := range labelColumns(samples) {
		if slices.ContainsFunc(samples, func(s table.Sample) bool { return strings.HasPrefix(s.Labels[column], "Mozilla/") }) {
			labels = append(labels, column+":device", column+":os", column+":browser")
		} else {
			labels = append(labels, column)
		}
	}
	return labels
}
