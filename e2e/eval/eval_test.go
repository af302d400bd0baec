// Package eval tests the eval and tune commands through the real binary.
package eval

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

// writeMail writes n messages, ham and spam in turn, and returns their index
// lines. The classes' words overlap, so that the scores vary.
func writeMail(t *testing.T, dir string, n int) (lines []string) {
	t.Helper()
	words := strings.Fields("minutes agenda review patch lunch draft today please offer claim winner prize casino jackpot")
	random := rand.New(rand.NewPCG(1, 1))
	for i := range n {
		var body []string
		for range 12 {
			body = append(body, words[4*(i%2)+random.IntN(10)])
		}
		path := testenv.WriteFile(t, filepath.Join(dir, fmt.Sprint(i, ".eml")),
			fmt.Sprintf("From: user%d@example.org\nSubject: %s\n\n%s\n", i%7, body[0], strings.Join(body, " ")))
		lines = append(lines, []string{"ham ", "spam "}[i%2]+filepath.Base(path)+"\n")
	}
	return lines
}

func writeIndex(t *testing.T, dir, name string, lines []string) string {
	t.Helper()
	return testenv.WriteFile(t, filepath.Join(dir, name), strings.Join(lines, ""))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEvalPredictsWhatTrainAndScanDoAndIgnoresTheSite(t *testing.T) {
	d := testenv.NewDaemon(t, "")
	lines := writeMail(t, d.Dir, 520)
	index, scores := writeIndex(t, d.Dir, "all", lines), filepath.Join(d.Dir, "scores")
	before := d.Run("eval", "--starter", "--index", index, "--scores", scores)
	if _, err := os.Stat(d.StateDir); !os.IsNotExist(err) {
		t.Errorf("eval made the state folder: %v", err)
	}

	d.Run("train", "--index", writeIndex(t, d.Dir, "older", lines[:416]))
	scan := []string{"scan", "--json"}
	for _, line := range lines[416:] {
		scan = append(scan, filepath.Join(d.Dir, strings.Fields(line)[1]))
	}
	scanned := json.NewDecoder(strings.NewReader(d.Run(scan...)))
	rows := strings.Split(strings.TrimSpace(readFile(t, scores)), "\n")
	if len(rows) != 104 {
		t.Fatalf("%d scores, want 104", len(rows))
	}
	for i, row := range rows {
		var verdict struct{ Score float64 }
		if err := scanned.Decode(&verdict); err != nil {
			t.Fatal(err)
		}
		if score, err := strconv.ParseFloat(strings.Fields(row)[1], 64); err != nil || math.Abs(score-verdict.Score) > 0.0501 {
			t.Errorf("message %d: eval gave %q and scan %v", 416+i, row, verdict.Score)
		}
	}
	if after := d.Run("eval", "--starter", "--index", index); after != before {
		t.Errorf("training the site changed eval from\n%s\nto\n%s", before, after)
	}
}

func TestEvalWritesEveryOutputAtTheConfiguredThreshold(t *testing.T) {
	d := testenv.NewDaemon(t, "[actions]\ntag = 2.5\n")
	scores, report := filepath.Join(d.Dir, "scores"), filepath.Join(d.Dir, "report.html")
	out := d.Run("eval", "--index", writeIndex(t, d.Dir, "all", writeMail(t, d.Dir, 30)),
		"--online", "--skip", "10", "--json", "--scores", scores, "--report", report)
	var got struct {
		Messages  struct{ Ham, Spam int }
		Confusion struct{ Threshold float64 }
	}
	if err := json.Unmarshal([]byte(out), &got); err != nil || got.Messages.Ham != 10 || got.Confusion.Threshold != 2.5 {
		t.Errorf("%v in %s", err, out)
	}
	if n := strings.Count(readFile(t, scores), "\n"); n != 30 || !strings.Contains(readFile(t, report), "tag 2.5") {
		t.Errorf("%d scores, or a report without the threshold", n)
	}
}

func TestARefusedEvalLeavesOldOutputsAlone(t *testing.T) {
	d := testenv.NewDaemon(t, "")
	index := writeIndex(t, d.Dir, "all", writeMail(t, d.Dir, 4))
	old := testenv.WriteFile(t, filepath.Join(d.Dir, "old"), "kept")
	for want, args := range map[string][]string{
		"too few messages":      nil,
		"cannot write":          {"--report", filepath.Join(d.Dir, "missing", "report.html")},
		"takes no --split":      {"--online", "--folds", "3"},
		"takes no --test-share": {"--folds", "3", "--test-share", "10%"},
		"is not a split":        {"--split", "date"},
	} {
		got := d.Try("", append([]string{"eval", "--index", index, "--scores", old}, args...)...)
		if got.Exit == 0 || !strings.Contains(got.Stderr, want) || readFile(t, old) != "kept" {
			t.Errorf("%v gave %+v, want %q", args, got, want)
		}
	}
}

func TestWhatTunePrintsWorksAsAConfig(t *testing.T) {
	d := testenv.NewDaemon(t, "")
	index := writeIndex(t, d.Dir, "all", writeMail(t, d.Dir, 200))
	if out := d.Run("tune", "--index", index); !strings.Contains(out, "too little ham to support 0.1%") {
		t.Errorf("no warning in\n%s", out)
	}
	block := d.Run("tune", "--index", index, "--max-ham-lost", "5%")
	d.Configure(block)
	var got struct {
		HamLost   float64 `json:"ham_lost"`
		Confusion struct{ Threshold float64 }
	}
	err := json.Unmarshal([]byte(d.Run("eval", "--index", index, "--folds", "4", "--json")), &got)
	if err != nil || got.HamLost > 0.05 || !strings.Contains(block, fmt.Sprintf("\ntag = %.1f\n", got.Confusion.Threshold)) || strings.Contains(block, "too little") {
		t.Errorf("%v: eval gave %+v with\n%s", err, got, block)
	}
}
