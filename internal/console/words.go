package console

import (
	"regexp"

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

// The number has its thousands set apart already, as [count] would.
var trainingReason = regexp.MustCompile(`^train on ([0-9,]+) messages$`)

// origin says what made a version. The store keeps that in English.
func (l *language) origin(v model.Version) string {
	if match := trainingReason.FindStringSubmatch(v.Reason); match != nil {
		return l.T("Training on %s messages", match[1])
	}
	known, ok := map[string]string{
		"train on 1 message":        l.T("Training on 1 message"),
		"retrain":                   l.T("Retraining"),
		"rollback":                  l.T("Rollback"),
		"promote the candidate":     l.T("Promotion of the candidate"),
		"restore suspended lessons": l.T("Restoring suspended lessons"),
		"import a backup":           l.T("Import of a backup"),
		"new feature settings":      l.T("New feature settings"),
		"changes from another node": l.T("Changes from another node"),
		"empty":                     l.T("The empty model"),
		"single lessons":            l.T("Single lessons"),
	}[v.Reason]
	if !ok {
		return v.Reason
	}
	return known
}
