package personal

import (
	"cmp"
	"math"
	"slices"

	"bayesmilter/classify"
	"bayesmilter/internal/policy"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// The evidence that comes from a recipient's own reports.
const (
	OwnWords   classify.Adjustment = "own-words"
	OwnMessage classify.Adjustment = "own-message"
	OwnSender  classify.Adjustment = "own-sender"
	OwnList    classify.Adjustment = "own-list"
)

var adjustmentNames = map[classify.Adjustment]string{
	OwnWords:   "the recipient's own reports of like mail",
	OwnMessage: "the recipient's own report of this message",
	OwnSender:  "the recipient's own reports of this sender",
	OwnList:    "the recipient's own reports of this list",
}

// An Audience is whom a message is scored for.
type Audience struct {
	Recipients []string
	Thresholds policy.Thresholds // the mildest of theirs
}

// A Result is the score for the recipient who minds a message least.
type Result struct {
	classify.Result
	Own   float64 // the part of the score that is from that recipient's reports
	Ready bool    // there are enough lessons behind every recipient's score

	cause classify.Adjustment // of the part of Own that is not from words
	ruled float64
}

// Judge scores a message by the site's table, what the users bear out, and each
// recipient's own reports. The lowest of those scores stands for them all.
func (us *Users) Judge(c *classify.Classifier, site *model.Table, d *mime.Document, to Audience) Result {
	table := us.Pooled(site)
	readers, others := us.readers(to.Recipients)
	if len(readers) == 0 || d.GTUBE {
		return Result{Result: c.Judge(table, d), Ready: classify.Ready(table.Totals())}
	}
	layers := make([]model.Layer, len(readers))
	for i, r := range readers {
		layers[i] = &r.words
	}
	common, each := c.JudgeLayers(table, d, layers)
	from, ready := originOf(d), !others || classify.Ready(table.Totals())
	mildest := Result{Result: common}
	for i, r := range readers {
		own := r.result(common, each[i], r.ruleOn(site, d.Identity, from), to.Thresholds)
		if own.Score < mildest.Score || i == 0 && !others {
			mildest = own
		}
		ready = ready && classify.Ready(table.Totals().Plus(r.words.totals))
	}
	mildest.Ready = ready
	return mildest
}

func (r reader) result(common, own classify.Result, by ruling, thresholds policy.Thresholds) Result {
	if r.byAlias {
		own.Score = min(own.Score, max(common.Score, highestToTag(thresholds)))
	}
	ruled := by.shift(own.Score, thresholds.SpamLine())
	own.Score += ruled
	return Result{Result: own, Own: own.Score - common.Score, cause: by.cause, ruled: ruled}
}

// highestToTag returns the highest score at which mail is still delivered.
func highestToTag(t policy.Thresholds) float64 {
	const printedStep = 0.1
	for _, withholding := range []policy.Threshold{t.Quarantine, t.Reject} {
		if withholding.On {
			return withholding.Score - printedStep
		}
	}
	return math.Inf(1)
}

// Explain returns what Judge does, with the evidence, strongest first. The
// recipient's own part is set apart from the features, which are as for anyone.
func (us *Users) Explain(c *classify.Classifier, site *model.Table, d *mime.Document, to Audience) (Result, []classify.Evidence) {
	r := us.Judge(c, site, d, to)
	evidence := c.Explain(us.Pooled(site), d).Evidence
	add := func(cause classify.Adjustment, weight float64) {
		const roundingError = 1e-9
		if math.Abs(weight) > roundingError {
			evidence = append(evidence, classify.Evidence{Name: adjustmentNames[cause], Weight: weight, Section: classify.NoSection, Adjustment: cause})
		}
	}
	add(OwnWords, r.Own-r.ruled)
	add(r.cause, r.ruled)
	slices.SortStableFunc(evidence, func(a, b classify.Evidence) int { return cmp.Compare(math.Abs(b.Weight), math.Abs(a.Weight)) })
	return r, evidence
}
