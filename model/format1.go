package model

import "database/sql"

// lessonsAsFormat2 selects the rows of a format-1 table of lessons in the
// columns of format 2. Each report becomes its user's own.
func lessonsAsFormat2(table string) string {
	return `SELECT *, iif(role = 1, lower(user), '') AS owner, 0 AS bin, 0 AS site_score, '' AS verdict,
		0 AS replaced_state, 0 AS replaced_role, 0 AS replaced_label, 0 AS replaced_weight, 0 AS replaced_bin FROM main.` + table
}

// headAsFormat2 selects a format-1 head with the reports counted apart. Format 1
// weighed reports and the site's lessons against each other, so if there are
// reports it names settings that no model has, which makes a start retrain.
const headAsFormat2 = `SELECT json_set(json,
	'$.kept', json_array(ham, spam), '$.bytes', json_array(ham_bytes, spam_bytes),
	'$.reports', reports, '$.report_bytes', report_bytes,
	'$.settings', iif(reports > 0, 'format 1', json ->> 'settings')) AS json
FROM main.head, (SELECT
	count(*) FILTER (WHERE role != 1 AND label = 0) AS ham, coalesce(sum(size) FILTER (WHERE role != 1 AND label = 0), 0) AS ham_bytes,
	count(*) FILTER (WHERE role != 1 AND label = 1) AS spam, coalesce(sum(size) FILTER (WHERE role != 1 AND label = 1), 0) AS spam_bytes,
	count(*) FILTER (WHERE role = 1) AS reports, coalesce(sum(size) FILTER (WHERE role = 1), 0) AS report_bytes
	FROM main.lessons WHERE state != 0)`

// showAsFormat2 lets a transaction read a format-1 file that is not to be
// migrated, such as an export or one on a full disk. Temporary views take the
// place of the tables of the same names, and end with the transaction.
func showAsFormat2(tx *sql.Tx) error {
	var format int
	if err := tx.QueryRow("PRAGMA user_version").Scan(&format); err != nil || format != 1 {
		return err
	}
	_, err := tx.Exec(`CREATE TEMP VIEW head AS ` + headAsFormat2 + `;
		CREATE TEMP VIEW lessons AS ` + lessonsAsFormat2("lessons") + `;
		CREATE TEMP VIEW candidate AS ` + lessonsAsFormat2("candidate") + `;
		CREATE TEMP VIEW journal AS SELECT *, 0 AS bin FROM main.journal;
		CREATE TEMP VIEW user_tables AS SELECT '' AS owner, NULL AS body WHERE false`)
	return err
}

// addOwners is the migration that keys lessons by identity and owner.
func addOwners() string {
	script := `UPDATE head SET json = (` + headAsFormat2 + `);`
	for _, table := range []string{"lessons", "candidate"} {
		script += `CREATE TABLE migrated (
			identity BLOB NOT NULL, state INTEGER NOT NULL, label INTEGER NOT NULL, weight INTEGER NOT NULL,
			role INTEGER NOT NULL, user TEXT NOT NULL, document BLOB NOT NULL, size INTEGER NOT NULL,
			taught INTEGER NOT NULL, sent INTEGER NOT NULL, born INTEGER NOT NULL, authority INTEGER NOT NULL,
			teaching_clock INTEGER NOT NULL, teaching_node INTEGER NOT NULL,
			revision_clock INTEGER NOT NULL, revision_node INTEGER NOT NULL,
			owner TEXT NOT NULL, bin INTEGER NOT NULL, site_score INTEGER NOT NULL, verdict TEXT NOT NULL,
			replaced_state INTEGER NOT NULL, replaced_role INTEGER NOT NULL, replaced_label INTEGER NOT NULL,
			replaced_weight INTEGER NOT NULL, replaced_bin INTEGER NOT NULL,
			PRIMARY KEY (identity, owner)
		) WITHOUT ROWID;
		INSERT INTO migrated ` + lessonsAsFormat2(table) + `;
		DROP TABLE ` + table + `;
		ALTER TABLE migrated RENAME TO ` + table + `;`
	}
	return script + `
		CREATE INDEX lessons_by_age ON lessons (owner, state, label, taught, sent);
		CREATE INDEX candidate_by_owner ON candidate (owner);
		ALTER TABLE journal ADD COLUMN bin INTEGER NOT NULL DEFAULT 0;`
}
