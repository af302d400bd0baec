package site

import (
	"context"
	"errors"

	"bayesmilter/internal/config"
	"bayesmilter/internal/report"
)

// Reloaded tells what a reload did.
type Reloaded struct {
	Mode         string
	NeedsRestart []string // changed keys that keep their old value until then
	Warning      string   // about a change that may lose mail
}

// OnReload has apply called with the config after each reload.
func (s *Site) OnReload(apply func(*config.Config)) {
	s.reloading.Lock()
	defer s.reloading.Unlock()
	s.onReload = append(s.onReload, apply)
}

// Reload reads the config file again. After an error the old config stays.
func (s *Site) Reload(ctx context.Context, _ None) (Reloaded, error) {
	if s.access != Serve {
		return Reloaded{}, errors.New("the daemon is not running, so there is nothing to reload")
	}
	s.reloading.Lock()
	defer s.reloading.Unlock()
	cfg, err := config.Load(s.Config().Path)
	if err == nil {
		err = s.learner.Configure(ctx, s.learnerOptions(cfg))
	}
	if err != nil {
		s.log.Error("reload failed, so the old config stays", "error", err)
		return Reloaded{}, err
	}
	done := Reloaded{NeedsRestart: s.Config().NeedsRestart(cfg)}
	if rules := report.RulesOf(&cfg.Policy); rules.RejectsMoreThan(report.RulesOf(s.Policy())) {
		if done.Warning, _ = s.RejectWarning(ctx, rules); done.Warning != "" { // it fails only over a socket
			s.log.Warn(done.Warning)
		}
	}
	cfg = s.Config().Reloaded(cfg)
	s.use(cfg)
	for _, apply := range s.onReload {
		apply(cfg)
	}
	if len(done.NeedsRestart) > 0 {
		s.log.Warn("some changes need a restart", "keys", done.NeedsRestart)
	}
	done.Mode = s.Policy().Rollout()
	s.log.Info("reloaded the config", "mode", done.Mode)
	return done, nil
}
