package console

import (
	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/model"
)

func (l *language) action(a policy.Action) string {
	return [...]string{l.T("No action"), l.T("Tag"), l.T("Quarantine"), l.T("Reject")}[a]
}

func (l *language) label(label model.Label) string {
	if label == model.Spam {
		return l.T("Spam")
	}
	return l.T("Ham")
}

func (l *language) list(list policy.List) string {
	switch list {
	case policy.Allow:
		return l.T("Allow")
	case policy.Block:
		return l.T("Block")
	case policy.VIP:
		return l.T("VIP")
	}
	return string(list)
}

func (l *language) source(m history.Mark) string {
	switch m.Source {
	case history.Reported:
		return l.teacher(model.Teacher{Role: model.ByUser, User: m.User})
	case history.Reviewed:
		return l.T("from the review")
	case history.Imported:
		return l.teacher(model.Teacher{Role: model.ByImport})
	}
	return l.teacher(model.Teacher{Role: model.ByAdmin})
}

func (l *language) teacher(t model.Teacher) string {
	switch {
	case t.Role == model.ByAdmin:
		return l.T("corrected by an administrator")
	case t.Role == model.ByImport:
		return l.T("from training")
	case t.Role == model.ByFilter:
		return l.T("learned by the filter itself")
	case t.User == "":
		return l.T("reported by a user")
	}
	return l.T("reported by %s", t.User)
}

// why is [policy.Verdict.Why] as a sentence in this language.
func (l *language) why(v policy.Verdict) string {
	switch v.Reason {
	case policy.ByList:
		if v.Entry.Recipient != "" {
			return l.T("%s is on the list “%s” for %s.", v.Entry.Match, l.list(v.Entry.List), v.Entry.Recipient)
		}
		return l.T("%s is on the list “%s”.", v.Entry.Match, l.list(v.Entry.List))
	case policy.ByGTUBE:
		return l.T("The mail holds the GTUBE test string.")
	case policy.NotReady:
		return l.T("The model is not ready, so mail is at most tagged.")
	case policy.BySignals:
		return l.T("Signals raised the score, and the setting signals.max_action limits what they do.")
	case policy.RoleRecipient:
		return l.T("Mail to postmaster@ or abuse@ is at most tagged.")
	case policy.ByScore:
		if v.Action == policy.None {
			return l.T("The score reaches no threshold.")
		}
		return l.T("The score reaches the threshold for “%s”, %s.", l.action(v.Action), v.Thresholds.Of(v.Action))
	}
	return l.T("The mail was accepted without a score.")
}

func (l *language) origin(o model.Origin) string {
	if o.Event == model.Training && o.Messages == 1 {
		return l.T("Training on 1 message")
	}
	return map[model.Event]string{
		model.Training:      l.T("Training on %s messages", count(o.Messages)),
		model.Retraining:    l.T("Retraining"),
		model.Rollback:      l.T("Rollback"),
		model.Promotion:     l.T("Promotion of the candidate"),
		model.Restoring:     l.T("Restoring suspended lessons"),
		model.BackupImport:  l.T("Import of a backup"),
		model.NewSettings:   l.T("New feature settings"),
		model.OtherNode:     l.T("Changes from another node"),
		model.Repair:        l.T("Dropping damaged lessons"),
		model.Empty:         l.T("The empty model"),
		model.SingleLessons: l.T("Single lessons"),
	}[o.Event]
}
