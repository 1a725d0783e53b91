package tactus

import (
	"context"

	"github.com/tactus-auth/tactus/internal/profile"
	"github.com/tactus-auth/tactus/internal/store"
	"github.com/tactus-auth/tactus/timeline"
)

// Verify judges whether typing is by an account's owner, on one of their
// devices. It learns nothing from the typing. An account that was never enrolled gives
// [ErrNotFound].
func (e *Engine) Verify(ctx context.Context, account string, typing timeline.Timeline) (Result, error) {
	if err := checkTyping(typing); err != nil {
		return Result{}, err
	}
	return e.judge(ctx, account, profile.NewProbe(e.model.inner.Model, typing))
}

func (e *Engine) judge(ctx context.Context, account string, probe profile.Probe) (Result, error) {
	if err := e.settle(ctx, account); err != nil {
		return Result{}, err
	}
	stored, err := e.load(ctx, account)
	if err != nil {
		return Result{}, err
	}
	template, ok := e.cachedTemplate(stored, probe)
	if !ok {
		if template, err = e.template(stored); err != nil {
			return Result{}, err
		}
	}
	result := template.JudgeProbe(probe)
	result.Account = account
	return result, nil
}

// cachedTemplate returns an account's cached template, if that can judge the probe.
func (e *Engine) cachedTemplate(stored store.Account, probe profile.Probe) (_ profile.Template, ok bool) {
	if stored.Cache.Model != profile.CacheKey(e.model.inner) {
		return profile.Template{}, false
	}
	template, err := profile.ParseTemplate(e.model.inner, stored.Cache.Vectors)
	return template, err == nil && template.CanJudge(probe)
}
