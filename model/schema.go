package model

import (
	"fmt"

	"bayesmilter/model/statedir"
)

const lessonTable = `(
	identity BLOB PRIMARY KEY, state INTEGER NOT NULL, label INTEGER NOT NULL, weight INTEGER NOT NULL,
	role INTEGER NOT NULL, user TEXT NOT NULL, document BLOB NOT NULL, size INTEGER NOT NULL,
	taught INTEGER NOT NULL, sent INTEGER NOT NULL, born INTEGER NOT NULL, authority INTEGER NOT NULL,
	teaching_clock INTEGER NOT NULL, teaching_node INTEGER NOT NULL,
	revision_clock INTEGER NOT NULL, revision_node INTEGER NOT NULL
) WITHOUT ROWID`

const format1 = `
CREATE TABLE head (only INTEGER PRIMARY KEY CHECK (only = 1), json TEXT NOT NULL);
INSERT INTO head VALUES (1, '{}');
CREATE TABLE lessons ` + lessonTable + `;
CREATE INDEX lessons_by_age ON lessons (state, label, taught, sent);
CREATE TABLE candidate ` + lessonTable + `;
CREATE TABLE documents (digest BLOB NOT NULL UNIQUE, stored INTEGER NOT NULL, body BLOB NOT NULL);
CREATE TABLE journal (
	sequence INTEGER PRIMARY KEY, remove INTEGER NOT NULL, label INTEGER NOT NULL, weight INTEGER NOT NULL, slots BLOB
);
CREATE TABLE versions (number INTEGER PRIMARY KEY, json TEXT NOT NULL, members BLOB);
CREATE TABLE entries (key TEXT PRIMARY KEY, value TEXT NOT NULL, clock INTEGER NOT NULL, node INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID`

// format2 is what format 2 adds besides [addOwners].
const format2 = `
CREATE TABLE user_tables (owner TEXT PRIMARY KEY, body BLOB NOT NULL);
`

// pageSize gives a few documents a page, and a quarter of the usual system calls.
const pageSize = 16 << 10

func schema() statedir.Schema {
	return statedir.Schema{
		Migrations: []string{format1, addOwners() + format2},
		ReadsOlder: true,
		Shrinks:    true,
		Pragmas: []string{
			fmt.Sprintf("page_size(%d)", pageSize),
			"synchronous(FULL)",           // a lesson is durable when it is acknowledged
			"secure_delete(ON)",           // forgotten text leaves the file
			"journal_size_limit(8388608)", // the log shrinks again after an import
		},
	}
}
