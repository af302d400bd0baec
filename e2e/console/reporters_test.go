package console

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"bayesmilter/internal/testenv"
)

func TestAWrongReporterIsFlaggedBarredAndForgotten(t *testing.T) {
	const ann, eve = "ann@example.test", "<b>eve/x@example.test"
	s := startSite(t, "")
	s.train(0, 400)
	s.Pipe(testenv.Sample(401), "learn", "spam", "--user", ann)
	s.Run("learn", "spam", "--user", eve, testenv.SampleFolders(t, 500, 580)[1])
	b := s.signIn()
	b.visit("/reporters")
	wantIn(t, b.Text("tbody tr:first-child"), eve+" Flagged")
	if other := b.Text("tbody tr:last-child"); !strings.Contains(other, ann) || strings.Contains(other, "Flagged") {
		t.Errorf("the other user is shown as %q", other)
	}

	b.Follow("tbody a")
	wantIn(t, b.Text("main"), "40 spam, 0 ham", "Waiting")
	b.Follow("#bar")
	wantIn(t, b.Text("h1"), "Barred")
	wantIn(t, s.Run("reporters"), "barred")
	b.Follow("#bar")
	wantIn(t, b.Text("main"), "no longer barred")

	b.visit("/reporters")
	b.Follow("tbody a")
	b.Follow("#forget")
	b.Follow(".question button")
	b.settle(t, "Reports forgotten: 40.", ann)
	if b.count("tbody tr") != "1" {
		t.Errorf("the reporters are:\n%s", b.Text("tbody"))
	}
}

func TestExplainAndHistoryShowTheRecipientsOwnPartOfAScore(t *testing.T) {
	const user = "user@example.test"
	s, postfix, _ := startHoldingSite(t)
	s.Pipe(testenv.Sample(2), "learn", "spam", "--user", user)
	b := s.signIn()
	b.visit("/explain")
	b.choose(testenv.SampleFolders(t, 2, 3)[1] + "/2.eml")
	b.Follow("button.primary")
	b.Do(chromedp.SetValue(chromedp.CSS("[name=recipient]"), user))
	b.Follow("button.primary")
	wantIn(t, b.Text(".kinds"), "The recipient's own reports")
	wantIn(t, s.Pipe(testenv.Sample(2), "scan", "--recipient", user), b.Text(".big")+" ")

	postfix.Send(testenv.Envelope{}, testenv.Sample(2))
	b.visit("/history")
	b.Follow(".what a")
	wantIn(t, b.Text(".verdict"), "from the recipient's own reports", "reported by "+user)
}
