package personal

import (
	"slices"

	"bayesmilter/classify"
	"bayesmilter/model"
)

const (
	// movesToDecide is how many reports in a row settle where the mail of a
	// sender or list goes.
	movesToDecide = 3

	// To junk a post that the site scored above this is to object to the post,
	// and not to the list that let it through.
	looksGood = 1

	// An origin sends both classes if one in so many of its lessons is of the rarer.
	mixedFrom = 10

	// Settled mail scores at least this far over the line of spam, or under it.
	spamMargin = 0.5
	hamMargin  = 5.0
)

// A ruling is what a user's reports say of a message, whatever its words.
type ruling struct {
	cause classify.Adjustment
	label model.Label
	moves int // of movesToDecide
}

// ruleOn heeds the narrowest of the message, its sender and its list that the
// user has settled. A sender who is not settled yet has a part of a say.
func (u *User) ruleOn(site *model.Table, id model.Identity, from origin) ruling {
	if i := slices.IndexFunc(u.reports, func(r report) bool { return r.Identity == id }); i >= 0 {
		return ruling{OwnMessage, u.reports[i].Label, movesToDecide}
	}
	var ofSender, ofList run
	for i := range u.reports {
		r := &u.reports[i]
		if from.Sender != 0 && r.Origin.Sender == from.Sender {
			ofSender.add(r.Label, r.objects(site.At(r.Slots.Sender), true))
		}
		if from.List != 0 && r.Origin.List == from.List {
			ofList.add(r.Label, r.objects(site.At(r.Slots.List), r.Label == model.Ham || r.SiteScore <= looksGood))
		}
	}
	if ofSender.moves() < movesToDecide && ofList.moves() == movesToDecide {
		return ruling{OwnList, ofList.label, movesToDecide}
	}
	return ruling{OwnSender, ofSender.label, ofSender.moves()}
}

// objects reports whether a report is about its sender or list, and not just the
// one message. Of an origin that the site knows to send both classes, such as a
// web form or an open list, only one against a sure site is.
func (r *report) objects(taught model.Counts, otherwise bool) bool {
	ham, spam := taught.Lessons[model.Ham], taught.Lessons[model.Spam]
	if rarer := min(ham, spam); rarer >= movesToDecide && rarer*mixedFrom >= ham+spam {
		return Against(r.Label, r.SiteScore)
	}
	return otherwise
}

// A run follows a user's reports on one sender or list, oldest first.
type run struct {
	label           model.Label // of the latest
	length, objects int         // of the latest run with that label
	streak          int         // of objections in a row; it stays once it is full
	earlier, turns  int         // the reports before it, and the changes of label
}

func (r *run) add(label model.Label, objects bool) {
	if r.length > 0 && label != r.label {
		*r = run{earlier: r.earlier + r.length, turns: r.turns + 1}
	}
	if r.label, r.length = label, r.length+1; objects {
		r.objects, r.streak = r.objects+1, r.streak+1
	} else if r.streak < movesToDecide {
		r.streak = 0
	}
}

// moves returns how far the run settles its origin. A user may change their
// mind once, with a full run that outnumbers what they said before. One who goes
// back and forth gets both classes from there, and is left to the words.
func (r *run) moves() int {
	scattered := 2*r.objects < r.length && r.streak < movesToDecide
	if scattered || r.turns > 1 || r.turns == 1 && r.objects < max(r.earlier, movesToDecide) {
		return 0
	}
	return min(r.objects, movesToDecide)
}

// shift returns what the ruling adds to a score: its share of the way to the
// other side of the line.
func (r ruling) shift(score, line float64) float64 {
	way := max(0, line+spamMargin-score)
	if r.label == model.Ham {
		way = min(0, line-hamMargin-score)
	}
	return way * (float64(r.moves) / movesToDecide)
}
