package history

import (
	"context"
	"database/sql"
	"time"

	"bayesmilter/internal/campaign"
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
		type unsure struct {
			seq      int64
			campaign campaign.Sketch
		}
		var waiting []unsure
		seen := campaign.Set{}
		err := v.Each(func(rows *sql.Rows) error {
			var r unsure
			var known bool
			var column sql.RawBytes
			err := rows.Scan(&r.seq, &known, &column)
			if r.campaign = sketchFrom(column); known {
				seen.Add(r.campaign)
			} else {
				waiting = append(waiting, r)
			}
			return err
		}, `SELECT seq, `+isKnown+`, campaign FROM (
			SELECT seq, doubt, mark_source, campaign FROM verdicts WHERE campaign IS NOT NULL AND `+sinceFirstText+` ORDER BY seq DESC LIMIT ?
		) ORDER BY doubt, seq DESC`, reviewReach)
		for _, r := range waiting {
			if err != nil || !seen.Add(r.campaign) {
				continue
			}
			if q.Waiting++; q.Waiting <= min(limit, MaxPage) {
				var found []Record
				found, err = v.records(`verdicts WHERE seq = ?`, r.seq)
				q.Records = append(q.Records, found...)
			}
		}
		return err
	})
	return q, err
}

// Text goes oldest first, so what was kept with a later verdict is still there.
const sinceFirstText = `seq >= (SELECT min(seq) FROM documents)`

// Flagged returns a random sample of the mail that has its text and no label,
// and whose score reaches a threshold. Checking such a sample shows how much
// ham the threshold costs, which the unsure mail cannot.
func (h *History) Flagged(ctx context.Context, threshold float64, limit int) (q Queue, err error) {
	flagged := `verdicts WHERE judged AND score >= ? AND NOT ` + isKnown + ` AND +seq IN (SELECT seq FROM documents) AND ` + sinceFirstText
	if threshold > 0 {
		flagged += ` AND score > 0` // which lets the index serve
	}
	err = h.read(ctx, func(v *view) error {
		waiting, err := v.number(`SELECT count(*) FROM `+flagged, threshold)
		if q.Waiting = int(waiting); err == nil {
			q.Records, err = v.records(`verdicts WHERE seq IN (SELECT seq FROM `+flagged+` ORDER BY random() LIMIT ?) ORDER BY random()`,
				threshold, max(0, min(limit, MaxPage)))
		}
		return err
	})
	return q, err
}

// Undisputed returns the newest mail that was delivered with a tag before the
// given time, and has had no lesson since. Mail in shadow, held or refused is
// left out: nobody saw that verdict, so nobody could dispute it.
func (h *History) Undisputed(ctx context.Context, before time.Time, limit int) (found []Record, err error) {
	end := firstID(before)
	err = h.read(ctx, func(v *view) error {
		found, err = v.records(`verdicts WHERE seq IN (SELECT seq FROM documents) AND judged AND mode = ? AND action = ?
			AND mark_source = ? AND +id < ? ORDER BY seq DESC LIMIT ?`, policy.Enforce, policy.Tag, Unmarked, end[:], limit)
		return err
	})
	return found, err
}
