package tactus

import (
	"encoding/json"
	"maps"

	"github.com/tactus-auth/tactus/internal/evidence/entry"
	"github.com/tactus-auth/tactus/timeline"
)

// MinEntries is how many entries of a text an account needs before it can judge the next.
const MinEntries = entry.MinProfile

// WithEntries returns a copy of in, which may be nil, that has the entries. They are
// checked when it is used.
func (in Input) WithEntries(entries ...timeline.Entry) Input {
	with := Input{}
	maps.Copy(with, in)
	data, err := json.Marshal(entries)
	if with[entry.Field] = data; err != nil {
		with[entry.Field] = json.RawMessage("NaN") // Only such a time fails, and this is refused for it.
	}
	return with
}
