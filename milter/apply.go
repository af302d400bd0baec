package milter

import (
	"errors"
	"slices"

	gomilter "github.com/emersion/go-milter"
)

// apply asks the mail server for the changes to a message that is accepted.
func (t *transaction) apply(d *Response, m *gomilter.Modifier) error {
	var err error
	for i, name := range t.scan.Remove {
		// Postfix renumbers the copies that follow a deleted one.
		for index := min(t.forged[i], MaxRemovals); index > 0; index-- {
			err = errors.Join(err, m.ChangeHeader(index, name, ""))
		}
	}
	if d.SubjectTag != "" {
		err = errors.Join(err, t.tagSubjects(d.SubjectTag, m))
	}
	for _, h := range d.Add {
		if t.flooded() {
			err = errors.Join(err, m.InsertHeader(0, h.Name, h.Value))
		} else {
			err = errors.Join(err, m.AddHeader(h.Name, h.Value))
		}
	}
	if d.Quarantine {
		err = errors.Join(err, m.Quarantine("held by the filter"))
	}
	return err
}

func (t *transaction) flooded() bool {
	return slices.ContainsFunc(t.forged, func(copies int) bool { return copies > MaxRemovals })
}

// tagSubjects tags each Subject field, since mail clients differ in which of
// several they show.
func (t *transaction) tagSubjects(tag string, m *gomilter.Modifier) error {
	if len(t.subjects) == 0 {
		if tagged, ok := tagSubject("", tag); ok {
			return m.AddHeader("Subject", tagged)
		}
	}
	var err error
	for i, subject := range t.subjects {
		if tagged, ok := tagSubject(subject, tag); ok {
			err = errors.Join(err, m.ChangeHeader(i+1, "Subject", tagged))
		}
	}
	return err
}
