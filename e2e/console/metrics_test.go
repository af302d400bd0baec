package console

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

func TestMetricsCountVerdictsAndLessonsButNameNobody(t *testing.T) {
	s := startSite(t, "[actions]\ntag = 90\nreject = 99")
	s.send("From: ann@example.org\nSubject: Salaries\n\nSee you at lunch.\n")
	s.send("Subject: Test\n\n" + testenv.GTUBE + "\n")
	s.Pipe(testenv.Sample(1), "learn", "spam")
	s.Pipe(testenv.Sample(2), "learn", "ham", "--user", "ann@example.org")

	metrics := s.fetch("/metrics")
	for _, sample := range []string{
		`verdicts_total{action="none",mode="shadow"} 1`, `verdicts_total{action="reject",mode="shadow"} 1`, `verdicts_total{action="tag",mode="enforce"} 0`,
		`score_count 1`, `verdict_duration_seconds_count 2`, `failures_total 0`, `threshold{action="reject"} 99`,
		`lessons{label="spam"} 1`, `taught_total{label="spam",teacher="admin"} 1`, `taught_total{label="ham",teacher="user"} 1`,
		`model_ready 0`, `drift_alarm{measure="scores"} 0`, `quarantine_readable 0`,
	} {
		wantIn(t, metrics, "\nbayesmilter_"+sample+"\n")
	}
	if private := regexp.MustCompile(`example|Salaries|192\.0\.2`).FindString(metrics); private != "" {
		t.Errorf("the metrics have %q", private)
	}
}

func TestTheConsoleAndTheMetricsShowTheNodes(t *testing.T) {
	settings := fmt.Sprintf("[cluster]\nurl = \"redis://%s\"", testenv.StartRedis(t).Address)
	s, other := startSite(t, settings), startSite(t, settings)
	other.Pipe(testenv.Sample(1), "learn", "spam")
	testenv.Eventually(t, "the other node to show in step", func() bool {
		metrics := s.fetch("/metrics")
		has := func(name string, value int) bool {
			return regexp.MustCompile(fmt.Sprintf(`cluster_node_%s\{node=".* %s"\} %d\n`, name, other.Address, value)).MatchString(metrics)
		}
		return has("lessons", 1) && has("lag_seconds", 0) && strings.Contains(metrics, "cluster_nodes 2\n")
	})
	wantIn(t, s.signIn().Text("#cluster"), "Connected", "This node", other.Address, "In step")
}

func TestPromtoolAcceptsTheMetricsAndTheAlertsThatUseThem(t *testing.T) {
	promtool := func(stdin string, args ...string) {
		t.Helper()
		cmd := exec.Command(testenv.Program(t, "promtool"), args...)
		cmd.Stdin = strings.NewReader(stdin)
		testenv.Capture(t, cmd).Output(t)
	}
	read := func(path string) string {
		t.Helper()
		content, err := os.ReadFile(filepath.Join(testenv.Root(t), path))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	promtool("", "check", "rules", filepath.Join(testenv.Root(t), "configs/prometheus-alerts.yml"))
	promtool("", "test", "rules", "testdata/alerts.yml")

	s := newSite(t)
	postfix := testenv.StartPostfix(t, testenv.PostfixOptions{Milter: s.Address})
	s.start(fmt.Sprintf("shadow = false\n[actions]\nquarantine = 10\n[cluster]\nurl = \"redis://%s\"", testenv.StartRedis(t).Address), postfix.ConfigDir)
	postfix.Send(testenv.Envelope{}, "Subject: Test\n\n"+testenv.GTUBE+"\n")
	metrics := s.fetch("/metrics")
	promtool(metrics, "check", "metrics")
	for _, name := range regexp.MustCompile(`bayesmilter_\w+`).FindAllString(read("configs/prometheus-alerts.yml"), -1) {
		wantIn(t, metrics, "\n"+name)
	}
	manual := read("docs/metrics.md")
	for _, match := range regexp.MustCompile(`# TYPE bayesmilter_(\w+)`).FindAllStringSubmatch(metrics, -1) {
		wantIn(t, manual, "`"+match[1]+"`")
	}
}
