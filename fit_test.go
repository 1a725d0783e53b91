package tactus_test

import (
	"slices"
	"testing"

	"github.com/tactus-auth/tactus"
	"github.com/tactus-auth/tactus/internal/lib/must"
)

func fitOf(t *testing.T, engine *tactus.Engine, channel string) tactus.ChannelFit {
	fits := must.Have(engine.Fit(t.Context()))(t)
	return fits[slices.IndexFunc(fits, func(f tactus.ChannelFit) bool { return f.Channel == channel })]
}
