package personal

import (
	"time"

	"bayesmilter/classify"
	"bayesmilter/internal/policy"
	"bayesmilter/mime"
	"bayesmilter/model"
)

const ann = "ann@example.org"

var thresholds = policy.Default().Thresholds

func timeOf(n int) time.Time { return time.Unix(int64(n), 0) }

// A testSite is a table and its users, without a store.
type testSite struct {
	Users
	c     *classify.Classifier
	table *model.Table
}

func (s *testSite) report(owner string, label model.Label, m Message) {
	u := s.Get(owner).Without(m.Document.Identity, m)
	s.Set(owner, u.With(u.Weigh(s.c, s.table, model.Lesson{Identity: m.Document.Identity, Label: label}, m), m))
}

func (s *testSite) judge(d *mime.Document, recipients ...string) Result {
	return s.Judge(s.c, s.table, d, Audience{recipients, thresholds})
}

func (s *testSite) tags(d *mime.Document, recipients ...string) bool {
	return thresholds.Action(s.judge(d, recipients...).Score) > policy.None
}
