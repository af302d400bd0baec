package console

import (
	"context"
	"slices"
	"strings"

	"bayesmilter/internal/learner"
)

type reportersPage struct {
	frame
	Reporters listing[learner.Reporter]
}

func (v *visit) reporters() error {
	all, err := v.site.Learner().Reporters(v.ctx, learner.None{})
	if err != nil {
		return err
	}
	find := strings.ToLower(v.field("find"))
	all = slices.DeleteFunc(all, func(r learner.Reporter) bool { return !strings.Contains(strings.ToLower(r.Name), find) })
	return render(v, "reporters", reportersPage{v.frame(v.T("Reporters")), pageOf(v, all)})
}

type reporterPage struct {
	frame
	Reporter learner.Reporter
	Reports  listing[learner.Report]
}

// reporter takes the name from the query, since a login may have a slash.
func (v *visit) reporter() error {
	if v.field("name") == "" {
		return errNoPage
	}
	r, err := v.site.Learner().ReportsBy(v.ctx, v.field("name"))
	if err != nil {
		return err
	}
	return render(v, "reporter", reporterPage{v.frame(v.T("Reporters")), r.Reporter, pageOf(v, r.Reports)})
}

func (v *visit) bar() error {
	r, err := v.site.Learner().Bar(v.ctx, learner.Barring{Name: v.field("name"), Barred: v.field("barred") != ""})
	if r.Barred {
		return v.done(v.here(), v.T("%s is barred. Their reports count for their own mail alone.", r.Name), err)
	}
	return v.done(v.here(), v.T("%s is no longer barred.", r.Name), err)
}

func (v *visit) forgetReporter() error {
	name := v.field("name")
	if !v.confirmed() {
		return v.ask(v.T("Forget all of this user's reports?"),
			v.T("They no longer count, not even for the user's own mail, and no rollback brings them back. To protect only the others, bar the user instead."), v.T("Forget"), name)
	}
	return v.changeModel(v.back(), v.T("Forgetting a user's reports"), func(ctx context.Context) notice {
		n, err := v.site.Learner().ForgetUser(ctx, name)
		return v.outcome(v.T("Reports forgotten: %s.", count(n)), err)
	})
}

func (l *language) standing(s learner.Standing) string {
	switch s {
	case learner.BorneOut:
		return l.T("Borne out")
	case learner.Confirmed:
		return l.T("Confirmed")
	case learner.Contradicts:
		return l.T("Overruled")
	}
	return l.T("Waiting")
}
