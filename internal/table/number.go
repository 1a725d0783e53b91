package table

import (
	"bytes"
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var (
	errNotNumber = errors.New("is not a number")
	errRounded   = errors.New("was rounded, as spreadsheets do to long numbers; export the original again with all its digits")
	errOtherMark = errors.New("has a decimal mark unlike the rows before; save all numbers with a point and no thousands separators")
)

// A notation is how one file writes its numbers.
type notation struct {
	detected     bool
	decimalComma bool
	eitherWay    bool // Some number has a point that could be either mark.
}

var (
	withPoint = regexp.MustCompile(`^[-+]?(\d+|[1-9]\d{0,2}(,\d\d)*(,\d{3})+)?(\.\d*)?([eE][-+]?\d+)?$`)
	withComma = regexp.MustCompile(`^[-+]?(\d+|[1-9]\d{0,2}(\.\d{3})+)?(,\d*)?([eE][-+]?\d+)?$`)

	// Spaces and apostrophes can only be thousands separators.
	spaced   = regexp.MustCompile(`^[-+]?\d{1,3}([ '’]\d{3})+([.,]\d*)?$`)
	unspacer = strings.NewReplacer(" ", "", "'", "", "’", "")

	blanks = []string{"", "na", "n/a", "#n/a", "nan", "null", "none", "-", `\n`}
)

// detect looks for a cell that can be read in only one notation. Until there is
// one, "1.234" has a decimal point, and "1,234" is a whole number unless it is
// in seconds.
func (n *notation) detect(cells [][]byte, inSeconds bool) {
	for _, cell := range cells {
		if n.detected {
			return
		}
		if _, ok := parseDigits(cell, 0); ok || len(cell) == 0 || mayBeDate(cell) {
			continue
		}
		text := unspaced(cell)
		point, comma := withPoint.MatchString(text), withComma.MatchString(text)
		switch {
		case point != comma:
			*n = notation{detected: true, decimalComma: comma}
		case comma && inSeconds && strings.Contains(text, ","):
			n.decimalComma = true
		case point && strings.Contains(text, "."):
			n.eitherWay = true
		}
	}
}

func unspaced(cell []byte) string {
	// NFKC makes full-width digits and all spaces plain.
	if cell = bytes.TrimSpace(norm.NFKC.Bytes(cell)); spaced.Match(cell) {
		return unspacer.Replace(string(cell))
	}
	return string(cell)
}

func (n *notation) mark() byte {
	if n.decimalComma {
		return ','
	}
	return '.'
}

// parseDigits quickly parses the usual number: up to 15 digits, which a float64
// holds exactly, with perhaps a decimal mark among them.
func parseDigits(cell []byte, mark byte) (float64, bool) {
	if len(cell) == 0 || len(cell) > 15 {
		return 0, false
	}
	digits, decimals := int64(0), 0
	for i, c := range cell {
		switch {
		case c-'0' <= 9:
			digits = 10*digits + int64(c-'0')
		case c == mark && mark != 0 && decimals == 0 && i < len(cell)-1:
			decimals = len(cell) - 1 - i
		default:
			return 0, false
		}
	}
	if decimals == 0 {
		return float64(digits), true
	}
	return float64(digits) / math.Pow10(decimals), true
}

// parse returns the number in a cell, or NaN for a blank.
func (n *notation) parse(cell []byte) (float64, error) {
	if v, ok := parseDigits(cell, n.mark()); ok {
		return v, nil
	}
	if len(cell) == 0 {
		return math.NaN(), nil
	}
	if mayBeDate(cell) {
		return math.NaN(), errNotNumber
	}
	if cell[0] == '-' {
		if v, ok := parseDigits(cell[1:], n.mark()); ok {
			return -v, nil
		}
	}
	if !n.decimalComma && !bytes.ContainsAny(cell, "eEx_,") {
		if v, err := strconv.ParseFloat(string(cell), 64); err == nil {
			return v, nil
		}
	}
	text := unspaced(cell)
	point, comma := withPoint.MatchString(text), withComma.MatchString(text)
	switch {
	case slices.Contains(blanks, strings.ToLower(text)):
		return math.NaN(), nil
	case comma && n.decimalComma:
		text = strings.Replace(strings.ReplaceAll(text, ".", ""), ",", ".", 1)
	case point && !n.decimalComma:
		text = strings.ReplaceAll(text, ",", "")
	case point || comma:
		return math.NaN(), errOtherMark
	default:
		return math.NaN(), errNotNumber
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN(), errNotNumber
	}
	if lostDigits(text) {
		return math.NaN(), errRounded
	}
	return v, nil
}

// lostDigits reports whether text is a calendar time cut short, as 1.47E+12 is.
// Small round numbers, such as R's 1e+05, are exact.
func lostDigits(text string) bool {
	mantissa, power, _ := strings.Cut(strings.ToLower(text), "e")
	exponent, _ := strconv.Atoi(power)
	return exponent >= 9 && exponent <= 18 && len(mantissa) <= len("1.47196799")
}

// appendNumber writes v in full and without an exponent, or nothing if it is
// not finite.
func appendNumber(text []byte, v float64) []byte {
	switch {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return text
	case isWhole(v):
		return strconv.AppendInt(text, int64(v), 10)
	}
	return strconv.AppendFloat(text, v, 'f', -1, 64)
}
