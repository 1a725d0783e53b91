package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// output keeps the rules of printing. Results go to standard output, as a table
// or as JSON lines; everything else goes to standard error. Text from users'
// files never reaches a terminal as control characters.
type output struct {
	stdout *bufio.Writer
	stderr *os.File
	json   *json.Encoder // nil when printing for people
	table  *tabwriter.Writer
	header []string // waiting for its first row
	err    error

	// What the command has read and loaded, which its report names.
	inputs []string
	model  string
}

func newOutput(stdout io.Writer, stderr *os.File, asJSON bool) *output {
	o := &output{stdout: bufio.NewWriterSize(stdout, 64<<10), stderr: stderr}
	o.table = tabwriter.NewWriter(o.stdout, 0, 0, 2, ' ', 0)
	if asJSON {
		o.json = json.NewEncoder(o.stdout)
	}
	return o
}

// columns names the columns of the rows that follow.
func (o *output) columns(names ...string) { o.header = names }

// record prints value as JSON, or for people the cells as a row.
func (o *output) record(value any, cells ...any) {
	if !o.object(value) {
		o.row(cells...)
	}
}

// object prints value and returns true, if JSON is wanted.
func (o *output) object(value any) bool {
	if o.json != nil && o.err == nil {
		o.err = o.json.Encode(value)
	}
	return o.json != nil
}

// row prints a row of a table, unless JSON is wanted.
func (o *output) row(cells ...any) {
	if o.json != nil {
		return
	}
	if o.header != nil {
		fmt.Fprintln(o.table, strings.ToUpper(strings.Join(o.header, "\t")))
		o.header = nil
	}
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = printable(fmt.Sprint(cell))
	}
	fmt.Fprintln(o.table, strings.Join(texts, "\t"))
}

// line prints a line of prose, unless JSON is wanted.
func (o *output) line(format string, args ...any) { o.row(fmt.Sprintf(format, args...)) }

func (o *output) note(format string, args ...any) {
	fmt.Fprintln(o.stderr, "tactus:", printable(fmt.Sprintf(format, args...)))
}

func (o *output) close() error { return errors.Join(o.err, o.table.Flush(), o.stdout.Flush()) }

// progress returns a function that draws a bar, if someone is watching.
func (o *output) progress(label string) func(done, total int) {
	if o.json != nil || !term.IsTerminal(int(o.stderr.Fd())) {
		return func(int, int) {}
	}
	var bar *progressbar.ProgressBar
	return func(done, total int) {
		if bar == nil {
			bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(o.stderr), progressbar.OptionSetDescription(label),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		}
		_ = bar.Set(done) // a bar that cannot be drawn is no reason to stop
	}
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}
