// Package site is the filter as one installation runs it: config, model and
// records together. The milter, the commands and the console all call it, so
// they cannot disagree.
//
// To add a call for the commands, write a method of the form
// func(context.Context, Request) (Reply, error): package control finds it.
package site

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"bayesmilter/internal/cluster"
	"bayesmilter/internal/config"
	"bayesmilter/internal/history"
	"bayesmilter/internal/learner"
	"bayesmilter/internal/policy"
	"bayesmilter/model"
	"bayesmilter/model/statedir"
)

// Access is what a process opens a site for.
type Access int

const (
	// Read works beside any writer, and creates no state.
	Read Access = iota
	// Write fails with [statedir.ErrLocked] if another process writes.
	Write
	// Serve is Write for the daemon, which also works if the state is read-only.
	Serve
)

// None is the request or reply of a call that needs none.
type None = learner.None

// A Site is safe for concurrent use.
type Site struct {
	learner *learner.Learner
	history *history.History
	log     *slog.Logger
	access  Access
	cluster *cluster.Node // nil unless a daemon shares its lessons

	config atomic.Pointer[config.Config]
	policy atomic.Pointer[policy.Policy] // the config's, with the stored lists
	lists  storedLists

	senders senders

	reloading sync.Mutex
	onReload  []func(*config.Config)
	watchers  []func(*Mail)

	consoleLink func() (string, error) // nil unless a daemon serves the console
}

// Open opens the state that a config names.
func Open(ctx context.Context, cfg *config.Config, access Access, log *slog.Logger) (*Site, error) {
	store, err := openStore(cfg.StateDir, access)
	if err != nil {
		return nil, WithRemedy(err, cfg)
	}
	s := &Site{log: log, access: access}
	if s.learner, err = learner.Open(ctx, store, s.learnerOptions(cfg), log); err != nil {
		return nil, WithRemedy(err, cfg)
	}
	if access == Read {
		store.StopWriting()
	}
	if access == Serve && cfg.Cluster.URL != "" {
		s.cluster = cluster.New(cfg, s.learner, log)
	}
	if err := s.openLists(); err != nil {
		return nil, errors.Join(err, s.learner.Close())
	}
	s.use(cfg)
	if lost := s.Troubles().LostLessons; lost != "" {
		log.Warn(lost)
	}
	s.openHistory(cfg)
	s.openSenders(cfg)
	return s, nil
}

func openStore(dir string, access Access) (*model.Store, error) {
	if access == Read {
		// A reader that can write saves the next one a rebuild or a migration.
		if _, err := os.Stat(filepath.Join(dir, model.LessonsFile)); err == nil {
			if store, err := model.Open(dir); !errors.Is(err, statedir.ErrLocked) {
				return store, err
			}
		}
		return model.OpenToRead(dir)
	}
	store, err := model.Open(dir)
	if err != nil || access == Serve {
		return store, err
	}
	if err := store.Writable(); err != nil {
		return nil, errors.Join(err, store.Close())
	}
	return store, nil
}

func (s *Site) learnerOptions(cfg *config.Config) learner.Options {
	return learner.Options{
		Features:   cfg.Features,
		Tag:        cfg.Policy.Thresholds.SpamLine(),
		MaxLessons: int64(cfg.Learning.MaxLessons),
		MaxBytes:   cfg.Learning.MaxSize,
		MaxAge:     time.Duration(cfg.Learning.MaxAgeDays) * 24 * time.Hour,
		Serving:    s.access == Serve,
	}
}

func (s *Site) use(cfg *config.Config) {
	s.lists.mu.Lock()
	defer s.lists.mu.Unlock()
	s.config.Store(cfg)
	s.policy.Store(s.lists.merged(&cfg.Policy))
}

// Config returns the config in force.
func (s *Site) Config() *config.Config { return s.config.Load() }

// Policy returns the policy in force.
func (s *Site) Policy() *policy.Policy { return s.policy.Load() }

// Learner returns the site's learner.
func (s *Site) Learner() *learner.Learner { return s.learner }

// Close waits for work under way and closes the state.
func (s *Site) Close() error {
	return errors.Join(s.closeSenders(), s.learner.Close(), s.history.Close())
}
