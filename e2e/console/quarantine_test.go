package console

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"bayesmilter/internal/testenv"
)

// startHoldingSite starts a daemon that holds GTUBE mail in a Postfix. As in
// the package, it is not root, and reaches the queue through the helper.
func startHoldingSite(t *testing.T) (s site, postfix *testenv.Postfix, helper *testenv.Process) {
	s = newSite(t)
	postfix = testenv.StartPostfix(t, testenv.PostfixOptions{Milter: s.Address})
	s.configure("shadow = false\n[actions]\nquarantine = 10", postfix.ConfigDir)
	if err := errors.Join(os.Mkdir(s.StateDir, 0o700), os.Chown(s.StateDir, testenv.Nobody, testenv.Nobody)); err != nil {
		t.Fatal(err)
	}
	helper = testenv.StartProcess(t, s.Command("quarantine", "helper"))
	helper.Await("the helper to listen", func() bool {
		return testenv.Listening("unix", filepath.Join(s.Dir, "helper.sock"))
	})
	s.StartCommand(testenv.As(testenv.Nobody, s.Command("serve")))
	return s, postfix, helper
}

func TestALargeQuarantineShowsItsNewestFirstAndReachesItsOldest(t *testing.T) {
	s, postfix, _ := startHoldingSite(t)
	hold := func(subject string) string {
		return filepath.Join(postfix.QueueDir, "hold", postfix.Send(testenv.Envelope{}, "Subject: "+subject+"\n\n"+testenv.GTUBE+"\n").QueueID())
	}
	hold("Oldest")
	path := hold("Copy")
	file, err := os.ReadFile(path)
	for n := 0; n < 600 && err == nil; n++ {
		err = os.WriteFile(fmt.Sprint(path, n), file, 0o700)
	}
	if err != nil {
		t.Fatal(err)
	}
	hold("Newest")
	b := s.signIn()
	b.visit("/quarantine")
	wantIn(t, b.Text("main"), "Newest", "1 to 100 of 500+")
	wantIn(t, b.Text("h1"), "500+")
	for range 6 {
		b.Follow("[rel=next]")
	}
	wantIn(t, b.Text("main"), "Oldest", "601 to 603 of 603")
	b.visit("/quarantine?find=oldest")
	wantIn(t, b.Text("main"), "Oldest")
}

func TestHeldMailIsReleasedThroughPostfixAndDeletedOnlyAfterAsking(t *testing.T) {
	s, postfix, _ := startHoldingSite(t)
	var ids []string
	for n := range 4 {
		ids = append(ids, postfix.Send(testenv.Envelope{}, fmt.Sprintf("From: ann@example.org\nSubject: Held %d\n\n%s\n", n, testenv.GTUBE)).QueueID())
	}
	wantIn(t, s.fetch("/metrics"), "bayesmilter_quarantine_messages 4\n", "bayesmilter_quarantine_oldest_timestamp_seconds 1.")
	b := s.signIn()
	box := func(id string) chromedp.CSS { return chromedp.CSS(fmt.Sprintf(`[value^="%s/"]`, id)) }

	b.visit("/history/" + ids[1])
	b.Follow(`.verdict a[href*="/quarantine/"]`)
	wantIn(t, b.Text("main"), "Held 1", "Release")
	b.Follow(".back")
	b.Do(chromedp.Click(chromedp.CSS("tbody tr:first-child input")))
	b.Eval(`document.querySelector("tbody tr:last-child input").dispatchEvent(new MouseEvent("click", {shiftKey: true, bubbles: true}))`)
	wantIn(t, b.Text("button.ham"), "4")
	b.Do(chromedp.Click(box(ids[1])), chromedp.Click(box(ids[3])))
	wantIn(t, b.Text("button.ham"), "2")
	b.Follow("button.ham")
	b.settle(t, "Released for delivery, as ham: 2.")
	wantIn(t, postfix.Delivered(ids[0]).Header("Subject")+postfix.Delivered(ids[2]).Header("Subject"), "Held 0Held 2")
	s.wantLessons(0, 2)

	// A page that names an earlier mail of the same queue ID must not reach this one.
	b.Do(chromedp.Click(box(ids[1])))
	b.Eval(fmt.Sprintf(`document.querySelector(":checked").value = "%s/earlier"`, ids[1]))
	b.Follow("button.ham")
	b.settle(t, "No longer held")

	b.Do(chromedp.Click(chromedp.CSS("#tick-all")))
	for _, answer := range []string{".question a", ".question button"} {
		if held := postfix.Held(); len(held) != 2 || !slices.Contains(held, ids[1]) {
			t.Fatalf("held before the answer: %v", held)
		}
		b.Follow("button.spam")
		wantIn(t, b.Text("main"), "for good?", "Held 1", "Held 3")
		b.Follow(answer)
	}
	b.settle(t, "Deleted: 2.", "No mail is held")
	if held, inbox := postfix.Held(), postfix.Inbox(); len(held) != 0 || len(inbox) != 2 {
		t.Errorf("%d held and %d delivered", len(held), len(inbox))
	}
	s.wantLessons(0, 2)
}

func TestAReleaseFinishesAfterTheVisitorHasLeft(t *testing.T) {
	const mails = 100
	s, postfix, _ := startHoldingSite(t)
	for n := range mails {
		postfix.Send(testenv.Envelope{}, fmt.Sprintf("Subject: Held %d\n\n%s\n", n, testenv.GTUBE))
	}
	b := s.signIn()
	b.visit("/quarantine")
	b.Do(chromedp.Click(chromedp.CSS("#tick-all")))
	// The form goes by script, so that the test can give the request up as a visitor would.
	b.Eval(`window.leave = new AbortController(), fetch(release.formAction,
		{method: "POST", body: new FormData(held), redirect: "manual", signal: leave.signal}).catch(() => {})`)
	testenv.Eventually(t, "the first release", func() bool { return len(postfix.Held()) < mails })
	b.Eval("leave.abort()")
	b.visit("/quarantine")
	b.settle(t, "Released for delivery: 100.", "No mail is held")
	if n := b.count(".notice"); n != "1" {
		t.Errorf("there are %s notices: %s", n, b.Text(".notice"))
	}
	testenv.Eventually(t, "all the mail to arrive", func() bool { return len(postfix.Inbox()) == mails })
	s.wantLessons(0, 0)
}

func TestASlowReleaseShowsItsProgressOnEveryPage(t *testing.T) {
	s, postfix, helper := startHoldingSite(t)
	for n := range 3 {
		postfix.Send(testenv.Envelope{}, fmt.Sprintf("Subject: Held %d\n\n%s\n", n, testenv.GTUBE))
	}
	b := s.signIn()
	b.visit("/quarantine")
	b.Do(chromedp.Click(chromedp.CSS("#tick-all")))
	b.Eval(`document.querySelector("[name=back]").value = "/lists"`) // a page that needs no helper
	helper.Signal(syscall.SIGSTOP)
	defer helper.Signal(syscall.SIGCONT)
	b.Follow("#release")
	shown := b.Text("[data-job]")
	helper.Signal(syscall.SIGCONT)
	wantIn(t, shown, "Releasing held mail", "0 / 3", "goes on if you leave")
	b.settle(t, "Released for delivery: 3.")
}

func TestTheQuarantineKeepsItsSearchAndTicks(t *testing.T) {
	s, postfix, _ := startHoldingSite(t)
	for _, subject := range []string{"Offer one", "Offer two", "Offer three", "Invoice"} {
		postfix.Send(testenv.Envelope{}, "Subject: "+subject+"\n\n"+testenv.GTUBE+"\n")
	}
	b := s.signIn()
	want := func(after, rows, ticked string) {
		t.Helper()
		b.settle(t)
		if got := []string{b.Eval("location.search"), b.count("tbody tr"), b.count("tbody :checked")}; !slices.Equal(got, []string{"?find=offer", rows, ticked}) {
			t.Fatalf("after %s, the search, rows and ticks are %q", after, got)
		}
	}
	b.visit("/quarantine?find=offer")
	b.Do(chromedp.Click(chromedp.CSS("tbody tr:first-child input")))
	b.Follow("button.spam")
	b.Follow(".question a")
	want("Cancel", "3", "1")
	b.Follow("tbody tr:last-child .what a")
	b.Follow("button.spam")
	b.Follow(".question a")
	b.Follow(".back")
	want("a look at one mail", "3", "1")
	b.Follow("tbody tr:last-child .what a")
	b.Follow("button.spam")
	b.Follow(".question button")
	want("Delete", "2", "1")
	b.Follow("button.ham")
	want("Release", "1", "0")
}

func TestHeldMailIsFoundByWhatItShowsAndSaysWhenAListHeldIt(t *testing.T) {
	s, postfix, _ := startHoldingSite(t)
	s.Run("config", "set", "actions.blocked", "quarantine")
	s.Run("reload")
	s.Run("lists", "add", "block", "acme.example")
	envelope := testenv.Envelope{From: "bounce-17@mailer.example"}
	id := postfix.Send(envelope, "From: Acme Billing <billing@acme.example>\nSubject: Invoice\n\nplease pay\n").QueueID()
	postfix.Send(envelope, "Content-Type: text/plain; charset=big5\nSubject: \xc0\x75\xb4\x66\n\n"+testenv.GTUBE+"\n")
	postfix.Send(envelope, "Content-Type: text/plain; charset=iso-8859-1\nSubject: Gr\xfc\xdfe\n\n"+testenv.GTUBE+"\n")
	b := s.signIn()
	for text, want := range map[string]string{"billing@acme.example": "Invoice", "acme billing": "Invoice", id: "Invoice", "優惠": "優惠", "grüße": "Grüße", "nobody": ""} {
		if got := b.search(t, "/quarantine", text); got != want {
			t.Errorf("%q finds %q, not %q", text, got, want)
		}
	}
	b.search(t, "/quarantine", "invoice")
	wantIn(t, b.Text("tbody"), "Block list", "Acme Billing")
	b.Follow(".what a")
	wantIn(t, b.Text(".verdict"), "The block list held this mail")
	b.Follow("button.ham")
	b.settle(t, "Released", "next mail is held too")
}

func TestAHungHelperGetsAdvice(t *testing.T) {
	s, _, helper := startHoldingSite(t)
	b := s.signIn()
	helper.Signal(syscall.SIGSTOP)
	defer helper.Signal(syscall.SIGCONT)
	b.visit("/quarantine")
	wantIn(t, b.Text("main"), "does not answer", "systemctl restart bayesmilter-helper")
}

func TestHugeHeldMailIsShownAndReleasedWithoutBeingHeldInMemory(t *testing.T) {
	const size = 42_000_000
	s, postfix, helper := startHoldingSite(t)
	hold := func(subject, header, attachment string) string {
		return postfix.Send(testenv.Envelope{}, header+"Subject: "+subject+"\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=part\n\n"+
			"--part\nContent-Type: application/pdf; name=a.pdf\nContent-Transfer-Encoding: base64\n\n"+attachment+
			"\n--part\n\nAfter the attachment of "+subject+"\n"+testenv.GTUBE+"\n--part--\n").QueueID()
	}
	b := s.signIn()
	// A small mail goes first, so that what any mail costs is not counted.
	b.visit("/quarantine/" + hold("small", "", "QUJD"))
	b.Follow("button.ham")
	b.settle(t, "Released")
	ids := []string{
		hold("many lines", "", strings.Repeat(strings.Repeat("QUJD", 19)+"\n", size/77)),
		hold("one line", "", strings.Repeat("QUJD", size/4)),
		hold("many fields", strings.Repeat("X-Filler: "+strings.Repeat("x", 989)+"\n", size/1000), "QUJD"),
	}
	processes := map[string]*testenv.Process{"daemon": s.Process, "helper": helper}
	before := map[string]int{}
	for name, p := range processes {
		before[name] = p.Memory("VmHWM")
	}

	for _, id := range ids {
		if raw := testenv.Capture(t, testenv.As(testenv.Nobody, s.Command("quarantine", "show", "--raw", id))).Output(t); raw != string(postfix.Queued(id)) {
			t.Errorf("--raw differs from postcat, and has %d bytes", len(raw))
		}
		b.visit("/quarantine/" + id)
		wantIn(t, b.Text("main"), "After the attachment", "a.pdf")
		b.Follow("button.ham")
		b.settle(t, "Released for delivery, as ham: 1.")
	}
	s.wantLessons(0, 1+len(ids))

	for name, p := range processes {
		peak := p.Memory("VmHWM")
		t.Logf("the %s's peak went from %d to %d MB", name, before[name]/1e6, peak/1e6)
		// The race detector multiplies what a process takes in all.
		if peak-before[name] > size/2 || peak > 200e6 && !testenv.Race() {
			t.Errorf("the %s took too much", name)
		}
	}
}
