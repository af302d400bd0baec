package site

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"bayesmilter/internal/config"
	"bayesmilter/internal/learner"
	"bayesmilter/model"
	"bayesmilter/model/statedir"
)

// Troubles are what is wrong with the stored lessons, each in a line with its
// remedy, or "". Mail is scored through all of them.
type Troubles struct {
	DiskFull    string `json:"disk_full,omitempty"`
	LostLessons string `json:"lost_lessons,omitempty"`
	OverCap     string `json:"over_cap,omitempty"`
}

// Troubles looks at the state as it is now.
func (s *Site) Troubles() (t Troubles) {
	cfg := s.Config()
	if err := s.learner.Full(); err != nil {
		t.DiskFull = err.Error()
	}
	if n := s.learner.Lost(); n > 0 {
		t.LostLessons = fmt.Sprintf("%s was missing or empty, though %s shows that there were %d lessons: put the file back, or %s; to start afresh, delete %[2]s",
			filepath.Join(cfg.StateDir, model.LessonsFile), model.SnapshotFile, n, recovery(cfg))
	}
	if over := s.learner.OverCap(); over != "" {
		t.OverCap = over + ": " + learner.OverCapRemedy
	}
	return t
}

// recovery says how a host without lessons gets them back.
func recovery(cfg *config.Config) string {
	if cfg.Cluster.URL != "" {
		return "let the daemon fetch the lessons from the other hosts (`model import` would take them all back to the backup)"
	}
	return "`model import` a backup or `train` again"
}

// WithRemedy adds to an error from a site's state what can be done about it.
func WithRemedy(err error, cfg *config.Config) error {
	switch {
	case errors.Is(err, os.ErrPermission):
		return fmt.Errorf("%w; run this as root or as the owner of %s", err, cfg.StateDir)
	case statedir.Damaged(err):
		return fmt.Errorf("the lessons are damaged (%w): move %s* aside, then %s", err, filepath.Join(cfg.StateDir, model.LessonsFile), recovery(cfg))
	}
	return err
}
