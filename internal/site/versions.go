package site

import (
	"context"

	"bayesmilter/internal/learner"
	"bayesmilter/model"
)

// Versions lists the models that a site can return or go on to.
type Versions struct {
	Kept      []model.Version `json:"versions"` // oldest first
	Current   int             `json:"current"`
	Changed   bool            `json:"changed"` // lessons have been taught or forgotten since Current
	Suspended int64           `json:"suspended"`
	Candidate *model.Version  `json:"candidate"`
}

// Versions returns the kept versions and the candidate.
func (s *Site) Versions(context.Context, None) (list Versions, err error) {
	err = s.learner.Store().View(func(v *model.View) error {
		head := v.Head
		list = Versions{Current: head.Version, Changed: head.Changed, Suspended: head.Suspended}
		if head.Candidate.Created != 0 {
			candidate, err := v.Candidate()
			if list.Candidate = &candidate; err != nil {
				return err
			}
		}
		list.Kept, err = v.Versions()
		return err
	})
	return list, err
}

// Retrain computes the weights afresh, for the live model or as the candidate.
func (s *Site) Retrain(ctx context.Context, candidate bool) (learner.Result, error) {
	return s.logged(s.learner.Retrain(ctx, candidate))
}

// Rollback returns to a version, or with 0 goes one step back.
func (s *Site) Rollback(ctx context.Context, version int) (learner.Result, error) {
	return s.logged(s.learner.Rollback(ctx, version))
}

// Restore makes suspended lessons count again, imported ones only if all is set.
func (s *Site) Restore(ctx context.Context, all bool) (learner.Result, error) {
	return s.logged(s.learner.Restore(ctx, all))
}

// Promote makes the candidate the live model.
func (s *Site) Promote(ctx context.Context, _ None) (learner.Result, error) {
	return s.logged(s.learner.Promote(ctx))
}

// Discard drops the candidate.
func (s *Site) Discard(context.Context, None) (None, error) { return None{}, s.learner.Discard() }

// Verify reports whether the table equals a rebuild from the lessons.
func (s *Site) Verify(ctx context.Context, _ None) (bool, error) { return s.learner.Verify(ctx) }

// StageBackup stores a backup's documents for a later [Site.LoadBackup].
func (s *Site) StageBackup(_ context.Context, documents [][]byte) (None, error) {
	return None{}, s.learner.StageEncoded(documents)
}

// A BackupLoad is a staged backup to make the live model or the candidate.
type BackupLoad struct {
	learner.Backup
	Candidate bool
}

// LoadBackup makes the model that of a staged backup.
func (s *Site) LoadBackup(ctx context.Context, b BackupLoad) (learner.Result, error) {
	return s.logged(s.learner.Load(ctx, b.Backup, b.Candidate))
}

// logged notes bulk work in the daemon's log.
func (s *Site) logged(r learner.Result, err error) (learner.Result, error) {
	if v := r.Version; err == nil && s.access == Serve && v.Reason != "" {
		s.log.Info("new model", "reason", v.Reason, "candidate", r.Candidate, "version", v.Number, "ham", v.Ham, "spam", v.Spam)
	}
	return r, err
}
