package console

import (
	"encoding/binary"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"bayesmilter/internal/config"
	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// A past is history under construction, before the daemon starts.
type past struct {
	*history.History
	serial uint64
}

func (s site) past() *past {
	testenv.Check(s.t, os.MkdirAll(s.StateDir, 0o700))
	settings := config.History{Days: 60, MaxSize: 1e9, KeepText: "none"}
	return &past{History: history.Open(filepath.Join(s.StateDir, history.FileName), settings, slog.New(slog.DiscardHandler))}
}

// add records a verdict in shadow, on ham that was later trained on if sorted is set.
func (p *past) add(at time.Time, score float64, sorted bool) {
	doc, rules := new(mime.Document), policy.Default()
	p.serial++
	binary.BigEndian.PutUint64(doc.Identity[:], p.serial)
	p.Record(history.Record{ID: history.NewID(at), Verdict: rules.Decide(policy.Input{Score: score, Ready: true})}, doc)
	if sorted {
		p.Mark(doc.Identity, history.Mark{Source: history.Imported, Label: model.Ham, Time: at})
	}
}

// zoneFile writes a time zone whose offset changes once (RFC 8536, version 1).
func zoneFile(t *testing.T, change time.Time, before, after time.Duration) string {
	data := append([]byte("TZif"), make([]byte, 16+3*4)...)
	for _, n := range []int64{1, 2, 2, change.Unix()} { // changes, offsets, bytes of names; the change
		data = binary.BigEndian.AppendUint32(data, uint32(n))
	}
	data = append(data, 1)
	for _, offset := range []time.Duration{before, after} {
		data = append(binary.BigEndian.AppendUint32(data, uint32(int32(offset.Seconds()))), 0, 0)
	}
	return testenv.WriteFile(t, filepath.Join(testenv.Dir(t), "zone"), string(data)+"X\x00")
}

func TestTheOverviewCountsWhatReportCountsInAnyZone(t *testing.T) {
	now := time.Now()
	hour := now.UTC().Truncate(time.Hour)
	toMidnight := -time.Duration(hour.Hour()) * time.Hour
	b := browser{Browser: testenv.StartBrowser(t)}
	for name, zone := range map[string]string{
		"India":                  zoneFile(t, now, 330*time.Minute, 330*time.Minute),
		"just after midnight":    zoneFile(t, now, toMidnight, toMidnight),
		"daylight saving begins": zoneFile(t, hour.Add(-6*time.Hour), -5*time.Hour, -4*time.Hour),
		"daylight saving ends":   zoneFile(t, hour.Add(-6*time.Hour), -4*time.Hour, -5*time.Hour),
	} {
		t.Setenv("TZ", zone)
		s := newSite(t)
		p := s.past()
		for age := time.Duration(0); age < 9*24*time.Hour; age += 25 * time.Minute {
			p.add(now.Add(-age), 6, false)
		}
		testenv.Check(t, p.Close())
		s.start("", "no-postfix")
		b.enter(s)

		for _, period := range []string{"1d", "7d", "30d"} {
			covered := func() []string {
				return regexp.MustCompile(`(?s)period +(.*?)\n.*?mail +(\d+) messages`).FindStringSubmatch(s.Try("", "report", "--since", period).Stdout)
			}
			var want []string
			testenv.Eventually(t, "a page and a report of the same hour", func() bool {
				want = covered()
				b.visit("/?period=" + period)
				return want[1] == covered()[1]
			})
			charted := b.Eval(`[...document.querySelectorAll(".volume title")].reduce((n, e) => n + Number(/Tag: (\d+)/.exec(e.textContent)?.[1] ?? 0), 0)`)
			got := []string{b.Text("#period"), b.Text(`.tile[href*="action=tag"] b`), charted}
			if fmt.Sprint(got) != fmt.Sprint([]string{want[1], want[2], want[2]}) {
				t.Errorf("%s, %s: the period, its tile and its chart are %q, and report has %q", name, period, got, want[1:])
			}
		}

		// Each of the last columns, among them an hour that comes twice, leads to its own mail.
		b.visit("/?period=1d")
		columns := b.Eval(`[...document.querySelectorAll(".volume a")].slice(-8, -4).map(a => a.getAttribute("href") + " " + /Tag: (\d+)/.exec(a.textContent)[1]).join("\n")`)
		for column := range strings.SplitSeq(columns, "\n") {
			link, want, _ := strings.Cut(column, " ")
			if b.visit("/" + link); b.count("tbody tr") != want {
				t.Errorf("%s: %s lists %s, not %s", name, link, b.count("tbody tr"), want)
			}
		}
		s.Stop()
	}
}

func TestTheOverviewGivesTheAnswerOfReportAndTheNextStep(t *testing.T) {
	s := newSite(t)
	s.train(0, 400)
	p := s.past()
	for n := range 400 {
		// All the evidence lies in the first hours of the week.
		p.add(time.Now().Add(-166*time.Hour), []float64{-10, 3}[n%10/9], true)
	}
	testenv.Check(t, p.Close())
	b := s.start("", "no-postfix").signIn()
	wantIn(t, s.Run("report"), "leave shadow: YES", "config set shadow false")
	wantIn(t, b.Text("#safety"), "Enough evidence", "To leave shadow")
	for line := range strings.Lines(b.Text("#safety .command")) {
		s.Run(strings.Fields(line)[1:]...)
	}
	b.visit("/")
	wantIn(t, b.Text("main"), "Enforcing", "can stay as they are")

	s.Run("config", "set", "actions.tag", "2")
	s.Run("reload")
	b.visit("/")
	wantIn(t, s.Run("report"), "leave shadow: NO", "tag 2.0 is unsafe")
	wantIn(t, b.Text("#safety header"), "Unsafe")
	if b.Follow("#safety .remark a"); b.count("tbody tr") != "40" {
		t.Errorf("%s of the 40 lost mails are listed", b.count("tbody tr"))
	}
}

func TestTurningOnRejectAgainstTheReportGetsAWarning(t *testing.T) {
	s := startSite(t, "")
	s.send(testenv.Sample(1))
	wantIn(t, s.Try("", "config", "set", "actions.reject", "15").Stderr, "has not shown that reject 15.0 is safe")
	wantIn(t, s.Try("", "reload").Stderr, "cannot be brought back")
	if said := s.Try("", "config", "set", "actions.tag", "6").Stderr + s.Try("", "reload").Stderr; said != "" {
		t.Errorf("another change got: %s", said)
	}
	s.Stop()
	wantIn(t, s.Try("", "config", "set", "shadow", "false").Stderr, "reject 15.0")
}
