package personal

import (
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"bayesmilter/classify"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// An origin is hashes of a message's sender and of its list. 0 means none.
type origin struct{ Sender, List uint64 }

func originOf(d *mime.Document) origin {
	hash := func(s string) uint64 {
		if s == "" {
			return 0
		}
		return xxh3.HashString(s)
	}
	return origin{hash(d.Sender()), hash(listOf(d))}
}

// listOf returns the ID of a message's list (RFC 2919) or, from older list
// servers, its address.
func listOf(d *mime.Document) string {
	for _, name := range [...]string{"list-id", "x-mailing-list", "mailing-list", "x-beenthere"} {
		value := d.Header(name)
		if i := strings.LastIndexByte(value, '<'); i >= 0 {
			value, _, _ = strings.Cut(value[i+1:], ">")
		}
		if value = strings.TrimSpace(value); value != "" {
			return strings.ToLower(value)
		}
	}
	return ""
}

const (
	// movesToDecide is how many reports in a row settle where the mail of a
	// sender or list goes.
	movesToDecide = 3

	// To junk a post that the site scored above this is to object to the post,
	// and not to the list that let it through.
	looksGood = 1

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
func (u *User) ruleOn(id model.Identity, from origin) ruling {
	if i := slices.IndexFunc(u.reports, func(r report) bool { return r.Identity == id }); i >= 0 {
		return ruling{OwnMessage, u.reports[i].Label, movesToDecide}
	}
	sender := u.run(OwnSender, func(r *report) (about, counts bool) {
		return from.Sender != 0 && r.Origin.Sender == from.Sender, true
	})
	list := u.run(OwnList, func(r *report) (about, counts bool) {
		return from.List != 0 && r.Origin.List == from.List, r.Label == model.Ham || r.SiteScore <= looksGood
	})
	if sender.moves < movesToDecide && list.moves == movesToDecide {
		return list
	}
	return sender
}

// run counts the latest reports about something that have one label. Where the
// user has also said the opposite, it takes a full run that is no shorter than
// that: a list that carries both good mail and spam is left to its words.
func (u *User) run(cause classify.Adjustment, consider func(*report) (about, counts bool)) ruling {
	latest, seen, opposed := ruling{cause: cause}, false, 0
	for i := len(u.reports) - 1; i >= 0; i-- {
		r := &u.reports[i]
		about, counts := consider(r)
		if !about {
			continue
		}
		if !seen {
			latest.label, seen = r.Label, true
		}
		if r.Label != latest.label {
			opposed++
		} else if opposed == 0 && counts {
			latest.moves++
		}
	}
	if opposed > 0 && latest.moves < max(opposed, movesToDecide) {
		latest.moves = 0
	}
	latest.moves = min(latest.moves, movesToDecide)
	return latest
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
