package model

import "database/sql"

// A Report is a user's active lesson.
type Report struct {
	Lesson
	Overruled bool // a higher teacher has given the message the other label
}

// Overrules reports whether l, the site's lesson for a message, overrules a
// report of it with the given label.
func (l Lesson) Overrules(reported Label) bool {
	return l.State == Active && l.Teacher.Role > ByUser && l.Label != reported
}

// Reports returns a user's reports.
func (v *View) Reports(owner string) ([]Report, error) { return v.reports("lessons", owner) }

// CandidateReports returns a user's reports as the candidate has them.
func (v *View) CandidateReports(owner string) ([]Report, error) { return v.reports(proposed, owner) }

func (v *View) reports(table, owner string) ([]Report, error) {
	own, err := v.lessons("SELECT * FROM "+table+" WHERE owner = ? AND state = 1", owner)
	if err != nil {
		return nil, err
	}
	taught, err := v.lessons("SELECT * FROM "+table+" WHERE +owner = '' AND identity IN (SELECT identity FROM "+table+" WHERE owner = ? AND state = 1)", owner)
	ofSite := make(map[Identity]Lesson, len(taught))
	for _, l := range taught {
		ofSite[l.Identity] = l
	}
	reports := make([]Report, len(own))
	for i, l := range own {
		reports[i] = Report{l, ofSite[l.Identity].Overrules(l.Label)}
	}
	return reports, err
}

// KeptBy counts a user's active and suspended lessons of a class.
func (v *View) KeptBy(owner string, label Label) (n int64, err error) {
	err = v.statements.Each(func(rows *sql.Rows) error { return rows.Scan(&n) },
		"SELECT count(*) FROM lessons WHERE owner = ? AND state IN (1, 2) AND label = ?", owner, label)
	return n, err
}

// MostReported returns the user and the class that have the most lessons kept.
func (v *View) MostReported() (owner string, label Label, err error) {
	err = v.statements.Each(func(rows *sql.Rows) error { return rows.Scan(&owner, (*uint8)(&label)) },
		"SELECT owner, label FROM lessons WHERE owner > '' AND state > 0 GROUP BY owner, label ORDER BY count(*) DESC, owner LIMIT 1")
	return owner, label, err
}

// UserTables visits each user who has reports, with what [Tx.PutUserTable]
// stored for them, if anything. The body is good until visit returns.
func (v *View) UserTables(visit func(owner string, body []byte)) error {
	return v.statements.Each(func(rows *sql.Rows) error {
		var owner string
		var body sql.RawBytes
		err := rows.Scan(&owner, &body)
		if err == nil {
			visit(owner, body)
		}
		return err
	}, "SELECT owner, body FROM (SELECT DISTINCT owner FROM lessons WHERE owner > '' AND state = 1) LEFT JOIN user_tables USING (owner)")
}

// PutUserTable stores the sum of a user's reports, which the store does not
// look into. Like the snapshot, it only spares a start the reading of their
// documents. A nil body removes it.
func (t *Tx) PutUserTable(owner string, body []byte) error {
	if body == nil {
		return t.statements.Exec("DELETE FROM user_tables WHERE owner = ?", owner)
	}
	return t.statements.Exec("REPLACE INTO user_tables VALUES (?, ?)", owner, body)
}
