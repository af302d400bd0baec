package learner

import (
	"context"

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
func (l *Learner) Versions(context.Context, None) (list Versions, err error) {
	err = l.store.View(func(v *model.View) error {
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
