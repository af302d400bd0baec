package cluster

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
	"bayesmilter/model"
)

func TestJoiningHostWithALowCapForgetsNothing(t *testing.T) {
	const lowCap = "[learning]\nmax_lessons = 200\n"
	server, nodes := startCluster(t, 1)
	nodes[0].train(0, 500)

	empty := startNode(t, joining(server.Address)+lowCap)
	wantCount(t, 500, nodes[0], empty)
	empty.Pipe(testenv.Sample(501), "learn", "spam")
	empty.Run("model", "retrain")
	wantCount(t, 501, nodes[0], empty)
	testenv.WantText(t, empty.Run("status"), "learning.max_lessons allows 200")

	t.Log("One that has evicted from its own copy of the same mail.")
	trained := node{testenv.NewDaemon(t, joining(server.Address)+lowCap), t}
	trained.train(0, 500)
	trained.WantLessons(200, 200)
	trained.Start()
	wantCount(t, 501, nodes[0], empty, trained)
}

func TestDamagedHostGetsItsLessonsFromTheOthers(t *testing.T) {
	_, nodes := startCluster(t, 2)
	healthy, damaged := nodes[0], nodes[1]
	healthy.train(0, 20)
	wantCount(t, 20, nodes...)
	lessons := filepath.Join(damaged.StateDir, model.LessonsFile)

	damaged.Stop()
	db := testenv.Must(sql.Open("sqlite", lessons))
	testenv.Must(db.Exec("UPDATE documents SET body = x'ff' WHERE rowid = 1"))
	testenv.Check(t, db.Close())
	damaged.Start()
	damaged.Run("model", "retrain")
	damaged.WaitLog("a damaged lesson was dropped")
	wantCount(t, 20, nodes...)

	damaged.Stop()
	testenv.Check(t, os.Truncate(lessons, 5000))
	refusal := damaged.Try("", "serve")
	testenv.WantFailure(t, refusal, "move "+lessons+"* aside", "fetch the lessons from the other hosts")
	testenv.Check(t, os.Rename(lessons, lessons+".damaged"))
	damaged.Start()
	wantCount(t, 20, nodes...)
	if status := damaged.Run("status"); strings.Contains(status, "problem") {
		t.Errorf("status says:\n%s", status)
	}
}

func TestImportAndRollbackSayHowManyHostsTheyChange(t *testing.T) {
	_, nodes := startCluster(t, 2)
	n, backup := nodes[0], filepath.Join(nodes[0].Dir, "backup.db")
	n.train(0, 10)
	n.Run("model", "export", backup)
	n.train(10, 20)
	n.Await("the other host to be listed", func() bool { return len(n.status().Cluster.Nodes) == 2 })
	testenv.WantText(t, n.Run("model", "import", backup), "all 2 hosts")
	testenv.WantText(t, n.Run("model", "rollback"), "all 2 hosts")
}
