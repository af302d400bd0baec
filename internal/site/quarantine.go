package site

import (
	"context"

	"bayesmilter/internal/digest"
	"bayesmilter/internal/quarantine"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// Quarantine returns the mail that we held in Postfix's hold queue, to count,
// list, show or delete. To release it, see [Site.Release].
func (s *Site) Quarantine() *quarantine.Quarantine { return quarantine.New(s.Config()) }

// Release delivers a held mail, and teaches nothing. As with
// [quarantine.Quarantine.Release], it may be released although there is an error.
func (s *Site) Release(ctx context.Context, id string) (released bool, err error) {
	return s.Quarantine().Release(ctx, quarantine.Release{ID: id})
}

// ReleaseHam is [Site.Release], and an administrator's correction to ham.
func (s *Site) ReleaseHam(ctx context.Context, id string) (released bool, err error) {
	teach := func(ctx context.Context, doc *mime.Document) error { return s.teachHam(ctx, "", doc, mime.Delivery{}) }
	return s.Quarantine().Release(ctx, quarantine.Release{ID: id, TeachHam: teach})
}

// Desk returns where the requests from digests' links come in.
func (s *Site) Desk() *digest.Desk {
	return &digest.Desk{Config: s.Config, Log: s.log, ReportHam: s.teachHam}
}

// teachHam teaches for a user, or for an administrator if user is "".
func (s *Site) teachHam(ctx context.Context, user string, doc *mime.Document, delivery mime.Delivery) error {
	_, err := s.Learn(ctx, Teaching{Label: model.Ham, Document: doc, User: user, Delivery: delivery})
	return err
}
