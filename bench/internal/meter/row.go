package meter

import (
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Header starts the Markdown table.
const Header = `| Work | Usual input | Small | Usual | Tenfold | Memory | Fastest peer | Ratio |
|---|---|--:|--:|--:|--:|---|--:|`

// A Row is one line of the table. What is zero is left blank.
type Row struct {
	Work, Input           string
	Small, Usual, Tenfold float64 // seconds
	Bytes                 float64 // for the largest input
	Peer                  string
	PeerSeconds           float64 // for the usual input
}

func (r Row) String() string {
	duration := func(seconds float64) string { return scaled(1e6*seconds, "µs", "ms", "s") }
	var peer, ratio string
	if r.Peer != "" {
		peer, ratio = r.Peer+": "+duration(r.PeerSeconds), figure(r.PeerSeconds/r.Usual)
	}
	cells := []string{r.Work, r.Input, duration(r.Small), duration(r.Usual), duration(r.Tenfold), scaled(r.Bytes, "B", "kB", "MB", "GB"), peer, ratio}
	return "| " + strings.Join(cells, " | ") + " |"
}

// Count writes the size of an input.
func Count(n int, unit string) string { return english.Sprintf("%d %s", n, unit) }

var english = message.NewPrinter(language.English)

// scaled writes x in the fittest of units that are each a thousand of the last.
func scaled(x float64, units ...string) string {
	if x == 0 {
		return ""
	}
	for ; x >= 999.5 && len(units) > 1; units = units[1:] {
		x /= 1000
	}
	return figure(x) + " " + units[0]
}

func figure(x float64) string {
	if x < 9.95 {
		return english.Sprintf("%.1f", x)
	}
	return english.Sprintf("%.0f", x)
}
