package tactus

import (
	"context"

	"github.com/tactus-auth/tactus/internal/account"
)

// A ChannelFit says how well one channel tells a site's own users apart.
type ChannelFit struct {
	Channel  string `json:"channel"`
	Accounts int    `json:"accounts"` // that had enough input, up to 500

	// EER is the equal error rate, as a share, of whatever now judges the channel, on
	// windows of Window events. Interval is its 95% interval. Both are nil until then.
	EER      *float64    `json:"eer"`
	Interval *[2]float64 `json:"interval"`
	Window   int         `json:"window"`

	// Adopted reports whether a fit to the site is in use.
	Adopted bool `json:"adopted"`

	// The rates without a fit and with one, whichever is in use.
	BuiltInEER *float64 `json:"built_in_eer,omitempty"`
	FittedEER  *float64 `json:"fitted_eer,omitempty"`

	// Waiting says, for people, what the channel needs before it can be measured or used.
	Waiting string `json:"waiting,omitempty"`
}

// Fit fits each channel to the store's own accounts, measures it on input that the fit did
// not see, and adopts the fits that are better than what is in use. Other processes follow
// at their next [Engine.Sweep]. It uses one core, for a minute or so at most. Call it
// twice a day: a fit that is not remade within a day of an erasure is dropped.
func (e *Engine) Fit(ctx context.Context) ([]ChannelFit, error) {
	report, err := e.accounts.Fit(ctx)
	return convert(report.Channels, newChannelFit), err
}

// Judges reports whether a channel, such as "pointer", has what it needs to be weighed.
func (e *Engine) Judges(channel string) bool {
	c := e.accounts.Channels.Named(channel)
	return c != nil && c.Judges()
}

func newChannelFit(r account.ChannelReport) ChannelFit {
	f := ChannelFit{Channel: r.Channel, Accounts: r.Accounts, Window: r.Window, Adopted: r.Adopted, Waiting: r.Waiting}
	if rate := r.InUse(); rate != nil {
		f.EER, f.Interval = &rate.EER, &rate.Interval
	}
	if r.BuiltIn != nil {
		f.BuiltInEER = &r.BuiltIn.EER
	}
	if r.Fitted != nil {
		f.FittedEER = &r.Fitted.EER
	}
	return f
}
