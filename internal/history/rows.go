package history

import (
	"database/sql"
	"database/sql/driver"
	"encoding/binary"
	"encoding/json"
	"strings"
	"time"

	"bayesmilter/internal/campaign"
	"bayesmilter/internal/policy"
)

// A row is a record as stored.
type row struct {
	Record
	seq     int64
	counted bool
}

const recordColumns = `seq, id, identity, score, action, mode, mark_source, mark_label, mark_time, mark_user, counted,
	reason, list, list_match, list_recipient, list_unverified, tag, quarantine, reject, model, own, signals,
	candidate, candidate_score, features, unknown, seen_once, campaign,
	queue_id, client, sender, recipients, author, author_name, subject, limits`

// values returns what goes into recordColumns.
func (r *row) values() []any {
	level := func(t policy.Threshold) driver.Value {
		if !t.On {
			return nil
		}
		return t.Score
	}
	var sketch driver.Value
	if r.campaign[0] != 0 {
		sketch, _ = binary.Append(nil, binary.BigEndian, r.campaign[:]) // it cannot fail
	}
	var signals []byte
	if len(r.Signals) > 0 {
		signals, _ = json.Marshal(r.Signals) // nor can this
	}
	return []any{r.seq, r.ID[:], r.Identity[:], r.Score, int64(r.Action), int64(r.Mode),
		int64(r.Mark.Source), int64(r.Mark.Label), max(0, r.Mark.Time.UnixMilli()), r.Mark.User, r.counted,
		string(r.Reason), string(r.Entry.List), r.Entry.Match, r.Entry.Recipient, r.Entry.Unverified,
		level(r.Thresholds.Tag), level(r.Thresholds.Quarantine), level(r.Thresholds.Reject), r.Model, r.Own, string(signals),
		r.Candidate.Key, r.Candidate.Score, int64(r.Features), int64(r.Unknown), int64(r.SeenOnce), sketch,
		r.QueueID, r.Client, r.Sender, joinLines(r.Recipients), r.From, r.FromName, r.Subject, joinLines(r.Limits)}
}

// scan reads recordColumns, and then whether there is text.
func (r *row) scan(rows *sql.Rows) error {
	var id, identity, sketch sql.RawBytes
	var tag, quarantine, reject sql.NullFloat64
	var signals, recipients, limits string
	var marked int64
	if err := rows.Scan(&r.seq, &id, &identity, &r.Score, &r.Action, &r.Mode,
		&r.Mark.Source, &r.Mark.Label, &marked, &r.Mark.User, &r.counted,
		&r.Reason, &r.Entry.List, &r.Entry.Match, &r.Entry.Recipient, &r.Entry.Unverified,
		&tag, &quarantine, &reject, &r.Model, &r.Own, &signals,
		&r.Candidate.Key, &r.Candidate.Score, &r.Features, &r.Unknown, &r.SeenOnce, &sketch,
		&r.QueueID, &r.Client, &r.Sender, &recipients, &r.From, &r.FromName, &r.Subject, &limits, &r.HasText); err != nil {
		return err
	}
	if len(id) != len(r.ID) || len(identity) != len(r.Identity) || !r.valid() ||
		signals != "" && json.Unmarshal([]byte(signals), &r.Signals) != nil {
		return errDamaged
	}
	level := func(n sql.NullFloat64) policy.Threshold { return policy.Threshold{Score: n.Float64, On: n.Valid} }
	r.ID, r.Identity, r.Time, r.campaign = ID(id), [16]byte(identity), ID(id).Time(), sketchFrom(sketch)
	r.Thresholds = policy.Thresholds{Tag: level(tag), Quarantine: level(quarantine), Reject: level(reject)}
	r.Recipients, r.Limits = splitLines(recipients), splitLines(limits)
	r.VIP = r.Entry.List == policy.VIP
	if r.Mark.Source != Unmarked {
		r.Mark.Time = time.UnixMilli(marked)
	}
	return nil
}

// sketchFrom reads the column campaign, which is NULL unless the mail is unsure.
func sketchFrom(column []byte) (s campaign.Sketch) {
	_, _ = binary.Decode(column, binary.BigEndian, s[:])
	return s
}

func joinLines(list []string) string { return strings.Join(list, "\n") }

func splitLines(s string) []string {
	if s == "" {
		return nil
	}
	return strings.Split(s, "\n")
}

var insertVerdict = `INSERT INTO verdicts (judged, doubt, disputed, ` + recordColumns + `) VALUES (?, ?, ?, ?` +
	strings.Repeat(", ?", strings.Count(recordColumns, ",")) + `)`

// insertRow stores a row, with what searches ask of it.
func (v *view) insertRow(r *row) error {
	live, candidate := r.ActionsReached()
	derived := []any{r.Judged(), int64(r.doubt()), r.compared() && live != candidate}
	if err := v.Exec(insertVerdict, append(derived, r.values()...)...); err != nil {
		return err
	}
	return v.Exec(`INSERT INTO search VALUES (?, ?)`, r.seq, r.searchText())
}

// eachRow calls do for the verdicts that the rest of a SELECT picks.
func (v *view) eachRow(do func(*row), clauses string, args ...any) error {
	return v.Each(func(rows *sql.Rows) error {
		var r row
		if err := r.scan(rows); err != nil {
			return err
		}
		do(&r)
		return v.ctx.Err()
	}, `SELECT `+recordColumns+`, seq IN (SELECT seq FROM documents) FROM `+clauses, args...)
}

// records is like eachRow, for what the package's callers get.
func (v *view) records(clauses string, args ...any) (found []Record, err error) {
	err = v.eachRow(func(r *row) {
		if !r.Mark.Known() {
			r.Mark = Mark{}
		}
		found = append(found, r.Record)
	}, clauses, args...)
	return found, err
}
