package site

import (
	"context"

	"bayesmilter/internal/learner"
	"bayesmilter/mime"
)

// An Import is staged messages to teach in bulk.
type Import = learner.Import

// Stage is [learner.Learner.Stage].
func (s *Site) Stage(ctx context.Context, docs []*mime.Document) ([]learner.Staged, error) {
	return s.learner.Stage(ctx, docs)
}

// Import is [learner.Learner.Import].
func (s *Site) Import(ctx context.Context, i Import) (learner.Result, error) {
	return s.learner.Import(ctx, i)
}

// Retrain is [learner.Learner.Retrain].
func (s *Site) Retrain(ctx context.Context, candidate bool) (learner.Result, error) {
	return s.learner.Retrain(ctx, candidate)
}

// ForgetUser is [learner.Learner.ForgetUser].
func (s *Site) ForgetUser(ctx context.Context, name string) (int, error) {
	return s.learner.ForgetUser(ctx, name)
}
