package console

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"bayesmilter/internal/learner"
	"bayesmilter/internal/report"
	"bayesmilter/internal/site"
)

type modelPage struct {
	frame
	Versions   learner.Versions   // newest first
	Comparison *report.Comparison // nil without a candidate, or without history
}

func (v *visit) model() error {
	versions, err := v.site.Learner().Versions(v.ctx, site.None{})
	if err != nil {
		return err
	}
	slices.Reverse(versions.Kept)
	page := modelPage{frame: v.frame(v.T("Model")), Versions: versions}
	if c := versions.Candidate; c != nil {
		// The versions are needed most when something else is broken.
		life := report.Period{Since: time.UnixMicro(int64(c.Created)).Add(-time.Hour), Until: time.Now()}
		r, _ := v.site.Assess(v.ctx, report.Scope{Period: life})
		page.Comparison = r.Candidate
	}
	return render(v, "model", page)
}

func (v *visit) retrain() error {
	return v.changeCandidate(v.T("Making the candidate"), func(ctx context.Context) notice {
		_, err := v.site.Learner().Retrain(ctx, true)
		return v.outcome(v.T("The candidate is made. It scores new mail beside the live model."), err)
	})
}

func (v *visit) promote() error {
	return v.changeCandidate(v.T("Promoting the candidate"), func(ctx context.Context) notice {
		result, err := v.site.Learner().Promote(ctx, site.None{})
		return v.outcome(v.withChanges(v.T("The candidate is now the live model."), result), err)
	})
}

func (v *visit) discard() error {
	if !v.confirmed() {
		return v.ask(v.T("Discard the candidate?"), v.T("The live model does not change."), v.T("Discard"))
	}
	return v.changeCandidate(v.T("Discarding the candidate"), func(ctx context.Context) notice {
		_, err := v.site.Learner().Discard(ctx, site.None{})
		return v.outcome(v.T("The candidate is gone."), err)
	})
}

// changeCandidate refuses if the candidate is not the one that the page showed.
func (v *visit) changeCandidate(title string, change func(context.Context) notice) error {
	shown := v.field("candidate")
	return v.changeModel("/model", title, func(ctx context.Context) notice {
		versions, err := v.site.Learner().Versions(ctx, site.None{})
		present := ""
		if versions.Candidate != nil {
			present = fmt.Sprint(versions.Candidate.Created)
		}
		if err != nil || present != shown {
			return v.outcome("", cmp.Or(err, errStale))
		}
		return change(ctx)
	})
}

func (v *visit) changeModel(back, title string, change func(context.Context) notice) error {
	return v.start(&job{
		title: title, back: back,
		progress: func() (done, total int64) {
			p, _ := v.site.Learner().Progress(context.Background(), site.None{})
			return p.Done, p.Total
		},
		work: func(ctx context.Context) []notice {
			v.changingModel.Lock()
			defer v.changingModel.Unlock()
			return []notice{change(ctx)}
		},
	})
}

func (v *visit) rollback() error {
	number, err := strconv.Atoi(v.field("version"))
	if err != nil || number < 1 {
		return errBadForm
	}
	if !v.confirmed() {
		consequence := v.T("Later lessons are suspended, and can be restored. The present model is kept as a version, so you can return to it.")
		var hosts []string
		if status, _ := v.site.Status(v.ctx, site.None{}); status.Cluster != nil { // it fails only over a socket
			for _, node := range status.Cluster.Nodes {
				hosts = append(hosts, node.Name)
			}
			consequence = v.T("%s %s", consequence, v.T("This changes every host of the cluster (%d):", len(hosts)))
		}
		return v.ask(v.T("Roll back to v%d?", number), consequence, v.T("Roll back"), hosts...)
	}
	return v.changeModel("/model", v.T("Rolling back to v%d", number), func(ctx context.Context) notice {
		result, err := v.site.Learner().Rollback(ctx, number)
		return v.outcome(v.withChanges(v.T("Rolled back to v%d.", number), result), err)
	})
}

func (v *visit) restore() error {
	all := v.field("all") != ""
	return v.changeModel("/model", v.T("Restoring suspended lessons"), func(ctx context.Context) notice {
		result, err := v.site.Learner().Restore(ctx, all)
		return v.outcome(v.T("Lessons restored: %s.", count(result.Restored)), err)
	})
}

// withChanges adds to a sentence what a new version did to the lessons.
func (l *language) withChanges(text string, r learner.Result) string {
	if r.Suspended > 0 {
		text = l.T("%s %s", text, l.T("Lessons suspended: %s.", count(r.Suspended)))
	}
	if r.Relabelled > 0 {
		text = l.T("%s %s", text, l.T("Lessons back at their earlier label: %s.", count(r.Relabelled)))
	}
	if r.Restored > 0 {
		text = l.T("%s %s", text, l.T("Lessons restored: %s.", count(r.Restored)))
	}
	return text
}
