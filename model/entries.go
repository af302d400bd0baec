package model

import "database/sql"

// An Entry is a setting that is edited at run time and, like a lesson, shared
// between nodes, where the highest tick wins. An empty value is a deletion.
type Entry struct {
	Key, Value string
	Tick       Tick
}

// Entries returns every entry, deletions too, in order of key.
func (v *View) Entries() (found []Entry, err error) {
	err = v.statements.Each(func(rows *sql.Rows) error {
		var e Entry
		err := rows.Scan(&e.Key, &e.Value, &e.Tick.Clock, &e.Tick.Node)
		found = append(found, e)
		return err
	}, "SELECT key, value, clock, node FROM entries ORDER BY key")
	return found, err
}

// PutEntry stores an entry unless the one with its key is as new, and reports
// whether it did.
func (t *Tx) PutEntry(e Entry) (stored bool, err error) {
	t.Head.Clock = max(t.Head.Clock, e.Tick.Clock)
	err = t.statements.Each(func(*sql.Rows) error { stored = true; return nil }, `INSERT INTO entries VALUES (?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET value = excluded.value, clock = excluded.clock, node = excluded.node
		WHERE (excluded.clock, excluded.node) > (clock, node) RETURNING key`, e.Key, e.Value, e.Tick.Clock, e.Tick.Node)
	return stored, err
}

// Note returns what [Tx.SetNote] stored under a key, or "".
func (v *View) Note(key string) (value string, err error) {
	err = v.statements.Each(func(rows *sql.Rows) error { return rows.Scan(&value) }, "SELECT value FROM notes WHERE key = ?", key)
	return value, err
}

// SetNote keeps a value that concerns this node alone, such as how far a
// mailbox has been read.
func (t *Tx) SetNote(key, value string) error {
	return t.statements.Exec("REPLACE INTO notes VALUES (?, ?)", key, value)
}
