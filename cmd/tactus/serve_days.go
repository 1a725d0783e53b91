package main

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// days is a duration that may also be written in days, such as 400d.
type days time.Duration

func (d *days) UnmarshalText(text []byte) error {
	written, scale := string(text), time.Duration(1)
	if count, inDays := strings.CutSuffix(written, "d"); inDays && strings.Trim(count, "0123456789.") == "" {
		written, scale = count+"h", 24
	}
	parsed, err := time.ParseDuration(written)
	if err != nil || parsed < 0 || parsed > math.MaxInt64/scale {
		return fmt.Errorf("%q is not a length of time, such as 400d or 72h", text)
	}
	*d = days(parsed * scale)
	return nil
}
