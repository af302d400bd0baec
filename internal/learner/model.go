package learner

import (
	"strconv"

	"bayesmilter/classify"
	"bayesmilter/internal/personal"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A Model is all that scoring needs.
type Model struct {
	Classifier *classify.Classifier
	Table      *model.Table // of the site's own lessons, which no report has touched
	Users      *personal.Users
	Version    int

	// Interim says that it only stands in while the start builds the real model.
	// Its table is the previous one or blank and never changes, and it is never ready.
	Interim bool

	settings string
}

// Name is how headers and history refer to the model.
func (m *Model) Name() string {
	if m.Table.Totals().Lessons == [2]int64{} && m.Users.Len() == 0 {
		return "starter"
	}
	return "v" + strconv.Itoa(m.Version)
}

// Settings names the feature settings. Weights carry over only between models
// that have the same.
func (m *Model) Settings() string { return m.settings }

// Pooled returns the table that scores mail to anyone without reports of their own.
func (m *Model) Pooled() *model.Table { return m.Users.Pooled(m.Table) }

// Lessons counts the active lessons, reports too, indexed by label.
func (m *Model) Lessons() [2]int64 {
	ofSite, reports := m.Table.Totals().Lessons, m.Users.Reports()
	return [2]int64{ofSite[model.Ham] + reports[model.Ham], ofSite[model.Spam] + reports[model.Spam]}
}

// Judge scores a message for its recipients.
func (m *Model) Judge(doc *mime.Document, to personal.Audience) personal.Result {
	result := m.Users.Judge(m.Classifier, m.Table, doc, to)
	result.Ready = result.Ready && !m.Interim
	return result
}

// Explain is [Model.Judge] with the evidence.
func (m *Model) Explain(doc *mime.Document, to personal.Audience) (personal.Result, []classify.Evidence) {
	result, evidence := m.Users.Explain(m.Classifier, m.Table, doc, to)
	result.Ready = result.Ready && !m.Interim
	return result, evidence
}
