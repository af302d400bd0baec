package dovecot

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

const (
	bob   = "bob@example.test"
	sales = "sales@example.test" // an alias of Ann's
)

// post returns the nth post of a list, which reads like the site's good mail.
func post(n int) string { return "List-Id: <chatter.example.org>\n" + mail(work, n) }

func TestJunkMovesCountForTheUsersAddressesAndForNobodyElse(t *testing.T) {
	t.Parallel()
	d, dovecot := startSite(t, "shadow = false", "")
	deliver := startPostfixWith(t, d, dovecot, map[string]string{sales: ann})
	d.Run("train", "--ham", mbox(t, work, 200), "--spam", mbox(t, pills, 200))
	wantFolder := func(to string, n int, want string) {
		t.Helper()
		if score, folder := deliver(to, post(n)); folder != want {
			t.Fatalf("post %d to %s scored %.1f and went to %s", n, to, score, folder)
		}
	}
	before, _ := deliver(bob, post(100))
	for n := range 3 {
		wantFolder(sales, n, "INBOX")
	}
	client := dovecot.Login(ann)
	client.MoveAll("INBOX", "Junk")

	wantFolder(sales, 3, "Junk")
	wantFolder(ann, 4, "Junk")
	if after, folder := deliver(bob, post(100)); after != before || folder != "INBOX" {
		t.Errorf("for another user a post went from %.1f to %.1f, and to %s", before, after, folder)
	}
	testenv.WantText(t, d.Pipe(post(5), "scan", "--recipient", "Sales+lists@example.test"), "tag")
	testenv.WantText(t, d.Pipe(post(5), "scan", "--recipient", sales, "--recipient", bob), "none")
	testenv.WantText(t, d.Pipe(post(5), "explain", "--recipient", sales), "own reports of this list")
	testenv.WantText(t, d.Run("reporters"), ann, "gets "+sales)
	testenv.WantText(t, d.Run("reporters", ann), "waiting")

	junked := client.Messages("Junk")
	testenv.WantText(t, d.Run("explain", verdictID(junked[len(junked)-1])), "of it is from the recipient's own reports")
	testenv.Eventually(t, "history to name the reporter", func() bool {
		return strings.Contains(d.Try("", "explain", verdictID(junked[0])).Stdout, "user "+ann)
	})

	testenv.WantText(t, d.Pipe("h u h q", "review"), "Report:  spam, by "+ann, "undone", "Learned 0 spam and 1 ham")
	var reporters []struct{ Spam, Overruled int }
	testenv.Check(t, json.Unmarshal([]byte(d.Run("reporters", "--json")), &reporters))
	if len(reporters) != 1 || reporters[0].Spam != 3 || reporters[0].Overruled != 1 {
		t.Errorf("the reporters are %+v", reporters)
	}
	wantFolder(sales, 6, "Junk")

	client.MoveAll("Junk", "INBOX")
	wantFolder(sales, 7, "INBOX")
	wantNoComplaint(t, dovecot)
}

func verdictID(m testenv.Mail) string {
	_, id, _ := strings.Cut(m.Header("X-Spam-Verdict"), "id=")
	id, _, _ = strings.Cut(id, ";")
	return id
}

func TestAnUploadedCopyClaimsNobodyElsesMail(t *testing.T) {
	t.Parallel()
	d, dovecot := startSite(t, "shadow = false", "")
	deliver := startPostfix(t, d, dovecot)
	before, _ := deliver(bob, post(100))
	client := dovecot.Login(ann)
	for n := range 3 {
		deliver(ann, post(n))
	}
	for n, genuine := range client.Messages("INBOX") {
		client.Upload("Junk", fmt.Sprintf("X-Original-To: %s\n", bob)+string(genuine))
		client.Upload("Junk", fmt.Sprintf("X-Original-To: %s\nDelivered-To: %s\n", bob, ann)+post(10+n))
		client.Upload("Junk", fmt.Sprintf("Delivered-To: %s\n", bob)+post(20+n))
	}
	d.WantLessons(9, 0)
	if after, _ := deliver(bob, post(100)); after != before {
		t.Errorf("Bob's score went from %.1f to %.1f", before, after)
	}
}
