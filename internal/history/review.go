package history

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"time"

	"bayesmilter/internal/policy"
)

// A Queue is mail that waits for a person to say what it is.
type Queue struct {
	Records []Record
	Waiting int // in all, not only those returned
}

// reviewReach is how many of the newest unsure messages the queue is drawn
// from. It is far more than anyone reads, and bounds the work.
const reviewReach = 50_000

// Unsure returns the unsure mail that has its text and no label, most doubtful
// first. Each campaign is there once, until one of its messages is labelled.
func (h *History) Unsure(ctx context.Context, limit int) (q Queue, err error) {
	err = h.read(ctx, func(v *view) error {
		waiting, seen, err := v.unsure()
		if err != nil {
			return err
		}
		var seqs []int64
		for _, equallyDoubtful := range waiting {
			for _, m := range equallyDoubtful {
				if seen.add(m.campaign) {
					seqs = append(seqs, m.seq)
				}
			}
		}
		q.Waiting = len(seqs)
		q.Records, err = v.entries(seqs[:max(0, min(limit, MaxPage, len(seqs)))])
		return err
	})
	return q, err
}

type unsureMail struct {
	seq      int64
	campaign campaign
}

// unsure returns the unlabelled unsure mail by doubt and then newest first,
// and the campaigns that have a label.
func (v *view) unsure() (waiting [256][]unsureMail, labelled campaignSet, err error) {
	firstText, err := v.firstText()
	if err != nil {
		return waiting, nil, err
	}
	blocks, err := v.blocks()
	if err != nil {
		return waiting, nil, err
	}
	labelled = campaignSet{}
	reached := 0
	for _, b := range blocks {
		if reached >= reviewReach || b.last() < firstText {
			break
		}
		column, err := v.column(b, campaignsField)
		if err != nil {
			return waiting, nil, err
		}
		facts, err := v.column(b, factsField)
		if err != nil {
			return waiting, nil, err
		}
		for end := len(column); end >= campaignSize; end -= campaignSize {
			item := column[end-campaignSize:]
			place := int(binary.BigEndian.Uint16(item)) % blockSize
			m := unsureMail{seq: b.first() + int64(place)}
			for i := range m.campaign {
				m.campaign[i] = binary.BigEndian.Uint32(item[2+4*i:])
			}
			if f := factAt(facts, place); f.mark().Known() {
				labelled.add(m.campaign)
			} else if m.seq >= firstText {
				waiting[f.doubt()] = append(waiting[f.doubt()], m)
			}
			reached++
		}
	}
	return waiting, labelled, nil
}

// Flagged returns a random sample of the mail that has its text and no label,
// and whose score reaches a threshold. Checking such a sample shows how much
// ham the threshold costs, which the unsure mail cannot.
func (h *History) Flagged(ctx context.Context, threshold float64, limit int) (q Queue, err error) {
	low, limit := tenthsFrom(threshold), min(limit, MaxPage)
	err = h.read(ctx, func(v *view) error {
		var sample []int64
		err := v.eachWithText(func(seq int64, f *fact) {
			if f.tenths() < low || f.mark().Known() {
				return
			}
			if q.Waiting++; len(sample) < limit {
				sample = append(sample, seq)
			} else if i := rand.IntN(q.Waiting); i < limit {
				sample[i] = seq
			}
		})
		if err == nil {
			rand.Shuffle(len(sample), func(i, j int) { sample[i], sample[j] = sample[j], sample[i] })
			q.Records, err = v.entries(sample)
		}
		return err
	})
	return q, err
}

// Undisputed returns the newest mail that was delivered with a tag before the
// given time, and has had no lesson since. Mail in shadow, held or refused is
// left out: nobody saw that verdict, so nobody could dispute it.
func (h *History) Undisputed(ctx context.Context, before time.Time, limit int) (entries []Record, err error) {
	end := before.UnixMilli()
	err = h.read(ctx, func(v *view) error {
		var seqs []int64
		err := v.eachWithText(func(seq int64, f *fact) {
			if len(seqs) < limit && f.is(isApplied) && f.action() == policy.Tag && f.mark().Source == Unmarked && f.milli() < end {
				seqs = append(seqs, seq)
			}
		})
		if err == nil {
			entries, err = v.entries(seqs)
		}
		return err
	})
	return entries, err
}

// eachWithText calls do for the judged mail that has its text, newest first.
func (v *view) eachWithText(do func(seq int64, f *fact)) error {
	firstText, err := v.firstText()
	if err != nil {
		return err
	}
	blocks, err := v.blocks()
	if err != nil {
		return err
	}
	for _, b := range blocks {
		if b.last() < firstText {
			break
		}
		facts, err := v.column(b, factsField)
		if err != nil {
			return err
		}
		for seq := b.last(); seq >= max(b.first(), firstText); seq-- {
			if f := factAt(facts, int(seq%blockSize)); f.is(isJudged | hasText) {
				do(seq, f)
			}
		}
	}
	return nil
}
