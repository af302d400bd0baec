package statedir

import "database/sql"

// Statements runs queries in one transaction and prepares each only once,
// which spares bulk work the parsing of a statement for every row.
type Statements struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
}

// NewStatements returns the statements of tx. They end with it.
func NewStatements(tx *sql.Tx) Statements { return Statements{tx, map[string]*sql.Stmt{}} }

// Prepare returns the statement for a query.
func (s Statements) Prepare(query string) (stmt *sql.Stmt, err error) {
	if stmt = s.prepared[query]; stmt == nil {
		if stmt, err = s.tx.Prepare(query); err == nil {
			s.prepared[query] = stmt
		}
	}
	return stmt, err
}

// Exec runs a query that returns no rows.
func (s Statements) Exec(query string, args ...any) error {
	stmt, err := s.Prepare(query)
	if err == nil {
		_, err = stmt.Exec(args...)
	}
	return err
}

// Each calls row for every row of a query.
func (s Statements) Each(row func(*sql.Rows) error, query string, args ...any) error {
	stmt, err := s.Prepare(query)
	if err != nil {
		return err
	}
	rows, err := stmt.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := row(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
