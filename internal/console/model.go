package console

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"bayesmilter/internal/report"
	"bayesmilter/internal/site"
)

type modelPage struct {
	frame
	Versions   site.Versions      // newest first
	Comparison *report.Comparison // nil without a candidate, or without history
}

func (v *visit) model() error {
	versions, err := v.site.Versions(v.ctx, site.None{})
	if err != nil {
		return err
	}
	slices.Reverse(versions.Kept)
	page := modelPage{frame: v.frame(v.T("Model")), Versions: versions}
	if c := versions.Candidate; c != nil {
		// The versions are needed most when something else is broken.
		r, _ := v.site.Assess(v.ctx, report.Period{Since: time.UnixMicro(int64(c.Created)).Add(-time.Hour), Until: time.Now()})
		page.Comparison = r.Candidate
	}
	return render(v, "model", page)
}

func (v *visit) retrain() error {
	return v.changeCandidate(v.T("The candidate is made. It scores new mail beside the live model."), func() error {
		_, err := v.site.Retrain(v.ctx, true)
		return err
	})
}

func (v *visit) promote() error {
	return v.changeCandidate(v.T("The candidate is now the live model."), func() error {
		_, err := v.site.Promote(v.ctx, site.None{})
		return err
	})
}

func (v *visit) discard() error {
	if !v.confirmed() {
		return v.ask(v.T("Discard the candidate?"), v.T("The live model does not change."), v.T("Discard"))
	}
	return v.changeCandidate(v.T("The candidate is gone."), func() error {
		_, err := v.site.Discard(v.ctx, site.None{})
		return err
	})
}

// changeCandidate refuses if the candidate is not the one that the page showed.
func (v *visit) changeCandidate(success string, change func() error) error {
	versions, err := v.site.Versions(v.ctx, site.None{})
	if err != nil {
		return err
	}
	present := ""
	if versions.Candidate != nil {
		present = fmt.Sprint(versions.Candidate.Created)
	}
	if present != v.field("candidate") {
		return v.done("/model", "", errStale)
	}
	v.takeTime()
	return v.done("/model", success, change())
}

func (v *visit) rollback() error {
	number, err := strconv.Atoi(v.field("version"))
	if err != nil || number < 1 {
		return errBadForm
	}
	if !v.confirmed() {
		return v.ask(v.T("Roll back to v%d?", number),
			v.T("Later lessons are suspended, and can be restored. The present model is kept as a version, so you can return to it."), v.T("Roll back"))
	}
	v.takeTime()
	result, err := v.site.Rollback(v.ctx, number)
	return v.done("/model", v.T("Rolled back to v%d. Lessons suspended: %s.", number, count(result.Suspended)), err)
}

func (v *visit) restore() error {
	v.takeTime()
	result, err := v.site.Restore(v.ctx, v.field("all") != "")
	return v.done("/model", v.T("Lessons restored: %s.", count(result.Restored)), err)
}
