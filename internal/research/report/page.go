// Package report writes a page of tables and plots as one HTML file that runs
// no script and loads nothing. All text is escaped.
package report

import (
	"bufio"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/tactus-auth/tactus/internal/lib/atomicfile"
)

// A Page is a titled run of blocks. Plots that follow each other share a row,
// two at a time.
type Page struct {
	Title   string
	Summary string // a sentence or two under the title
	Blocks  []Block

	// What the page rests on, so that a reader can cite it and make it again.
	Inputs                []string
	Model, Paper, Program string
}

// The papers that pages follow.
const (
	Monaco          = "Monaco, “Device Fingerprinting with Peripheral Timestamps”"
	KeySens         = "Draffin, Zhu and Zhang, “KeySens: Passive User Authentication through Micro-behavior Modeling of Soft Keyboard Interaction”"
	KillourhyMaxion = "Killourhy and Maxion, “Comparing Anomaly-Detection Algorithms for Keystroke Dynamics”"
)

// A Block is a [Heading], [Text], [Table], [Plot] or [HeatMap].
type Block interface{ layout() laidOut }

// laidOut is a block as the template draws it. One field is set.
type laidOut struct {
	Heading Heading
	Text    Text
	Table   *tableLayout
	Figure  *figure
}

// A Heading starts a section.
type Heading string

// Text is a paragraph.
type Text string

func (h Heading) layout() laidOut { return laidOut{Heading: h} }
func (t Text) layout() laidOut    { return laidOut{Text: t} }

// A Table is rows of text. Columns of numbers are aligned to the right.
type Table struct {
	Title   string
	Note    string // shown below
	Columns []string
	Rows    [][]string
}

// Row adds a row, with each cell as [fmt.Sprint] prints it.
func (t *Table) Row(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = fmt.Sprint(cell)
	}
	t.Rows = append(t.Rows, row)
}

type tableLayout struct {
	Table
	Wordy map[int]bool // by column
}

var numeric = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+−<±≤ ]*(\d|$)`) })

func (t Table) layout() laidOut {
	wordy := map[int]bool{0: true}
	for _, row := range t.Rows {
		for i, cell := range row {
			wordy[i] = wordy[i] || !numeric().MatchString(cell)
		}
	}
	return laidOut{Table: &tableLayout{t, wordy}}
}

// Add appends blocks to the page.
func (p *Page) Add(blocks ...Block) { p.Blocks = append(p.Blocks, blocks...) }

//go:embed page.html
var pageSource string

// The template is parsed on first use, since most runs write no report.
var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Parse(pageSource))
})

// Write writes the page as HTML.
func (p Page) Write(w io.Writer) error {
	blocks := make([]laidOut, len(p.Blocks))
	for i, block := range p.Blocks {
		blocks[i] = block.layout()
	}
	buffered := bufio.NewWriter(w)
	err := pageTemplate().Execute(buffered, struct {
		Page
		Blocks []laidOut
	}{p, blocks})
	if err != nil {
		return err
	}
	return buffered.Flush()
}

// CheckName refuses a file name without an HTML extension. If the name were
// forgotten, the page would otherwise overwrite the recording that follows it.
func CheckName(path string) error {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".html" && ext != ".htm" {
		return fmt.Errorf("the name of the report, %s, must end in .html", path)
	}
	return nil
}

// WriteFile writes the page to a file that only its owner can read, whole or
// not at all.
func (p Page) WriteFile(path string) error {
	if err := CheckName(path); err != nil {
		return err
	}
	if err := atomicfile.Write(path, func(temp *os.File) error { return p.Write(temp) }); err != nil {
		return fmt.Errorf("writing the report %s: %w", path, err)
	}
	return nil
}
