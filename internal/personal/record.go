package personal

import "bayesmilter/model"

// The site is sure of mail that it scores at or beyond these.
const (
	sureOfHam  = -3
	sureOfSpam = 8
)

// benefitOfDoubt is how many reports against a sure site cost a user nothing:
// the site is sometimes sure and wrong.
const benefitOfDoubt = 3

// A Record is how a user's reports compare with what the site knows.
type Record struct {
	Spam int `json:"spam"`
	Ham  int `json:"ham"`

	// Against counts the reports on mail that the site was sure is the opposite,
	// and Overruled those that a higher teacher has given the other label.
	Against   int `json:"against"`
	Overruled int `json:"overruled"`
}

// Against reports whether a label contradicts a sure score.
func Against(label model.Label, siteScore int8) bool {
	return label == model.Spam && siteScore <= sureOfHam || label == model.Ham && siteScore >= sureOfSpam
}

// Record returns the user's record.
func (u *User) Record() Record {
	r := Record{Spam: int(u.words.totals.Lessons[model.Spam]), Ham: int(u.words.totals.Lessons[model.Ham])}
	for _, report := range u.reports {
		if report.Overruled {
			r.Overruled++
		} else if Against(report.Label, report.SiteScore) {
			r.Against++
		}
	}
	return r
}

// Flagged reports whether the user is far from the rest: of more than a few
// reports, most contradict the site.
func (r Record) Flagged() bool {
	contrary := r.Against + r.Overruled
	return contrary >= 3*benefitOfDoubt && 2*contrary > r.Spam+r.Ham
}

// whole is 1 in fixed point. Shares are integers so that all nodes agree.
const whole = 1 << 16

// standing is how far the site heeds the user, from 0 to whole.
func (r Record) standing() int64 {
	reports := int64(r.Spam + r.Ham)
	if reports == 0 || r.Flagged() {
		return 0
	}
	return whole * (reports - int64(r.Overruled+max(0, r.Against-benefitOfDoubt))) / reports
}
