package statedir

import (
	"path/filepath"
	"testing"
)

func TestMigrationsRunOnceAndWholly(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	first, second := "CREATE TABLE t (n); INSERT INTO t VALUES (1)", "UPDATE t SET n = n * 10"
	for _, step := range []struct {
		migrations []string
		want       int // 0 if opening fails
	}{
		{[]string{first}, 1},
		{[]string{first, second + "; no such statement"}, 0},
		{[]string{first}, 1},
		{[]string{first, second}, 10},
		{[]string{first, second}, 10},
		{[]string{first}, 0},
	} {
		got := 0
		db, err := Schema{Migrations: step.migrations}.Open(path)
		if err == nil {
			err = db.QueryRow("SELECT n FROM t").Scan(&got)
			_ = db.Close()
		}
		if got != step.want {
			t.Errorf("%q: got %d, want %d (error %v)", step.migrations, got, step.want, err)
		}
	}
}
