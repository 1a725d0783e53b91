package table

import (
	"bytes"
	"errors"
	"math"
	"strings"
	"time"
)

var errDate = errors.New("is not a number, or a time such as 2024-03-01T09:30:15.250 or 09:30:15.250")

// dateLayouts have the year first, since 01/02/2024 could be either of two days.
// Each also accepts a fraction of a second, after a point or a comma.
var dateLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05 Z0700", time.TimeOnly,
}

func mayBeDate(cell []byte) bool { return bytes.IndexByte(cell, ':') >= 0 }

// parseDate returns a date as milliseconds since 1970, or a time of day as those
// since midnight. Without a zone, it is in UTC.
func parseDate(cell []byte) (float64, error) {
	text := strings.TrimSuffix(strings.ToUpper(string(cell)), " UTC")
	if day := len(time.DateOnly); len(text) > day && text[day] == ' ' {
		text = strings.ReplaceAll(text[:day], "/", "-") + "T" + text[day+1:]
	}
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			if layout == time.TimeOnly {
				t = t.AddDate(1970, 0, 0)
			}
			return float64(t.UnixMicro()) / 1e3, nil
		}
	}
	return math.NaN(), errDate
}
