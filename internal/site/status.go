package site

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"bayesmilter/classify"
	"bayesmilter/internal/cluster"
	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/model"
	"bayesmilter/model/statedir"
)

// PerClass is a count of lessons in each class.
type PerClass struct {
	Spam int64 `json:"spam"`
	Ham  int64 `json:"ham"`
}

// Status is the state of a site at a glance.
type Status struct {
	Running  bool   `json:"running"`           // the daemon answered
	CutOff   bool   `json:"cut_off,omitempty"` // it did not, yet a milter answers on its address
	Listen   string `json:"listen"`
	Config   string `json:"config"` // "" without a file
	StateDir string `json:"state_dir"`

	Mode       string            `json:"mode"`
	Thresholds policy.Thresholds `json:"thresholds"`

	Model     string   `json:"model"`
	Ready     bool     `json:"ready"`
	ReadyFor  int      `json:"ready_for,omitempty"` // if it is not: the users whose own reports make it so for them
	Lessons   PerClass `json:"lessons"`
	Reports   PerClass `json:"reports"` // those of the lessons that are users' own
	Missing   PerClass `json:"missing"` // until the model is ready
	Suspended int64    `json:"suspended"`
	Candidate bool     `json:"candidate"`

	Cluster *cluster.Status `json:"cluster,omitempty"`

	ReadOnly string `json:"read_only,omitempty"` // why the daemon cannot store lessons

	Building bool `json:"building,omitempty"` // the start is still retraining or rebuilding
	Troubles

	History history.Health `json:"history"`
}

// Status returns the site's status.
func (s *Site) Status(context.Context, None) (Status, error) {
	cfg, p, live := s.Config(), s.Policy(), s.learner.Live()
	totals, all, reports, head := live.Pooled().Totals(), live.Lessons(), live.Users.Reports(), s.learner.Head()
	lessons := PerClass{totals.Lessons[model.Spam], totals.Lessons[model.Ham]}
	status := Status{
		Running: s.access == Serve, Listen: cfg.Listen, Config: cfg.Path, StateDir: cfg.StateDir,
		Mode: p.Rollout(), Thresholds: p.Thresholds,
		Model: live.Name(), Ready: classify.Ready(totals),
		Lessons: PerClass{all[model.Spam], all[model.Ham]}, Reports: PerClass{reports[model.Spam], reports[model.Ham]},
		Missing:   PerClass{max(0, classify.ReadyAt-lessons.Spam), max(0, classify.ReadyAt-lessons.Ham)},
		Suspended: head.Suspended, Candidate: head.Candidate.Created != 0,
		History: s.history.Health(),
	}
	if status.Troubles = s.Troubles(); live.Interim {
		status.Building, status.Ready, status.Missing = true, false, PerClass{}
		status.Lessons = PerClass{head.Kept[model.Spam], head.Kept[model.Ham]}
	} else if !status.Ready {
		status.ReadyFor = live.Users.Ready(live.Table)
	}
	if s.cluster != nil {
		status.Cluster = new(s.cluster.Status())
	}
	readOnly := s.learner.Writable()
	if s.access == Read {
		readOnly = folderWritable(cfg.StateDir)
		// Under systemd a connection starts a stopped daemon, so it takes a reason to try one.
		status.CutOff = (readOnly != nil || folderInUse(cfg.StateDir)) && milterAnswers(cfg.Listen)
	}
	if statedir.Damaged(readOnly) {
		readOnly = WithRemedy(readOnly, cfg)
	}
	if readOnly != nil {
		status.ReadOnly = readOnly.Error()
	}
	return status, nil
}

// Problem says in a line what is wrong with the state folder, or is "".
func (s Status) Problem() string {
	if s.ReadOnly == "" && s.CutOff {
		return "the daemon has no control socket in " + s.StateDir + ", most likely because it could not write there when it started"
	}
	return s.ReadOnly
}

// Readiness says in a line whether the model is ready, or what it lacks.
func (s Status) Readiness() string {
	if s.Ready {
		return "ready"
	}
	if s.Building {
		return "being built from the stored lessons; until then mail is at most tagged"
	}
	lacks := fmt.Sprintf("%d more spam and %d more ham", s.Missing.Spam, s.Missing.Ham)
	if s.Missing.Ham == 0 {
		lacks = fmt.Sprintf("%d more spam", s.Missing.Spam)
	} else if s.Missing.Spam == 0 {
		lacks = fmt.Sprintf("%d more ham", s.Missing.Ham)
	}
	const meanwhile = "; until then mail is at most tagged"
	if s.ReadyFor > 0 {
		return "ready for " + english.Plural(s.ReadyFor, "user", "") + " with enough reports; for anyone else it needs " + lacks + meanwhile
	}
	return "not ready: it needs " + lacks + meanwhile
}

// TowardsReady counts the lessons that count for everyone, up to what makes the model ready.
func (s Status) TowardsReady() PerClass {
	return PerClass{classify.ReadyAt - s.Missing.Spam, classify.ReadyAt - s.Missing.Ham}
}
