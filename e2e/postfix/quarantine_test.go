// Package postfix tests what bayesmilter does with Postfix besides filtering:
// its hold queue, its configuration, and the milters beside us.
package postfix

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bayesmilter/internal/quarantine"
	"bayesmilter/internal/testenv"
)

// A holdingSite is a daemon that holds GTUBE mail, behind a Postfix that itself
// holds all mail from held@example.org.
type holdingSite struct {
	*testenv.Daemon
	postfix *testenv.Postfix
	helper  string
	t       *testing.T
}

func startHoldingSite(t *testing.T, main ...string) holdingSite {
	t.Parallel()
	return startSiteWith(t, testenv.PostfixOptions{Main: main})
}

func startSiteWith(t *testing.T, options testenv.PostfixOptions) holdingSite {
	s := holdingSite{Daemon: testenv.NewDaemon(t, ""), t: t}
	s.helper = filepath.Join(s.Dir, "helper.sock")
	options.Milter = s.Address
	options.Main = append([]string{"smtpd_sender_restrictions = check_sender_access inline:{held@example.org=HOLD}"}, options.Main...)
	s.postfix = testenv.StartPostfix(t, options)
	s.Configure(s.config("shadow = false"))
	s.Start()
	return s
}

func (s holdingSite) config(top string) string {
	return fmt.Sprintf("%s\n[actions]\nquarantine = 10\n[postfix]\nconfig_dir = %q\nhelper_socket = %q\n", top, s.postfix.ConfigDir, s.helper)
}

func (s holdingSite) hold(envelope testenv.Envelope, header string) string {
	s.t.Helper()
	reply := s.postfix.Send(envelope, header+"\nFrom: ann@example.org\n\nPlease keep this.\n"+testenv.GTUBE+"\n")
	if !slices.Contains(s.postfix.Held(), reply.QueueID()) {
		s.t.Fatalf("the mail was not held: %v", reply)
	}
	return reply.QueueID()
}

func (s holdingSite) list(args ...string) (mails []quarantine.Mail) {
	s.t.Helper()
	for line := range strings.Lines(s.Run(append([]string{"quarantine", "list", "--json"}, args...)...)) {
		var m quarantine.Mail
		if err := json.Unmarshal([]byte(line), &m); err != nil {
			s.t.Fatal(err)
		}
		mails = append(mails, m)
	}
	return mails
}

func (s holdingSite) wantInStatus(part string) {
	s.t.Helper()
	if status := s.Run("status", "--json") + s.Run("status"); !strings.Contains(status, part) {
		s.t.Errorf("status lacks %s:\n%s", part, status)
	}
}

func TestHeldMailIsListedShownReleasedAndDeleted(t *testing.T) {
	s := startHoldingSite(t)
	s.wantInStatus(`"quarantine":{"count":0}`)
	good := s.hold(testenv.Envelope{}, "Subject: =?gb2312?B?xOO6ww==?= \x1b[2J")
	bad := s.hold(testenv.Envelope{From: "<>", To: []string{"a@example.test", "b@example.test"}}, "Subject: second")

	mails := s.list()
	if len(mails) != 2 || mails[0].ID != bad || len(mails[0].Recipients) != 2 || mails[0].Score != 1000 ||
		mails[1].Sender != "sender@example.org" || !strings.HasPrefix(mails[1].Subject, "你好") || time.Since(mails[1].Arrived) > time.Hour {
		t.Fatalf("listed %+v", mails)
	}
	s.wantInStatus("2 held, the oldest for ")
	shown := s.Run("quarantine", "show", good) + s.Run("quarantine", "list")
	if !strings.Contains(shown, "Please keep this.") || strings.Contains(shown, "\x1b") {
		t.Errorf("shown as %q", shown)
	}
	if raw := s.Run("quarantine", "show", "--raw", good); raw != string(s.postfix.Queued(good)) {
		t.Errorf("--raw differs from postcat: %q", raw)
	}

	s.Run("quarantine", "release", "--ham", mails[1].VerdictID)
	delivered := s.postfix.Delivered(good)
	if said := s.Pipe(string(delivered), "learn", "ham"); !strings.Contains(said, "already learned as ham") {
		t.Errorf("the release taught nothing, or another message: %s", said)
	}
	if again := s.Try("", "quarantine", "delete", good, bad); again.Exit == 0 || again.Stdout != bad+": deleted\n" {
		t.Errorf("one bad ID must fail without stopping the others: %+v", again)
	}
	if held := s.postfix.Held(); len(held) != 0 || len(s.postfix.Inbox()) != 1 {
		t.Errorf("still held: %v; delivered: %d", held, len(s.postfix.Inbox()))
	}
	s.wantInStatus(`"lessons":{"spam":0,"ham":1}`)
}

func TestMailThatSomethingElseHeldIsOutOfReach(t *testing.T) {
	s := startHoldingSite(t)
	const forged = "X-Spam-Verdict: action=quarantine; mode=enforce; model=1; hops=0; id=forged0\nX-Spam-Score: 50.0"
	ours := s.hold(testenv.Envelope{}, "Subject: ours")
	ids := []string{
		"ALL", "all", "-", "", "*", "../hold/" + ours, ours + " ALL", "forged0",
		s.hold(testenv.Envelope{From: "held@example.org", Login: "ann"}, forged), // never filtered
		s.postfix.Send(testenv.Envelope{From: "held@example.org"}, "X-Old-Verdict: action=quarantine; mode=enforce; hops=0\n\nHello.\n").QueueID(),
	}
	s.Reload(s.config("shadow = true\nheader_prefix = \"X-Bayes-\""))
	ids = append(ids, s.hold(testenv.Envelope{From: "held@example.org"}, forged))

	if mails := s.list(); len(mails) != 1 || mails[0].ID != ours {
		t.Errorf("listed %+v, want only %s", mails, ours)
	}
	for _, verb := range []string{"show", "release", "delete"} {
		for _, id := range ids {
			if result := s.Try(ours+"\n", "quarantine", verb, "--", id); result.Exit == 0 || result.Stdout != "" {
				t.Errorf("%s %q: %+v", verb, id, result)
			}
		}
	}
	if held := s.postfix.Held(); len(held) != 4 {
		t.Errorf("held afterwards: %v, want all 4", held)
	}
}

func TestQuarantineOutlivesTheStateAndFollowsMailConfig(t *testing.T) {
	s := startHoldingSite(t, "enable_long_queue_ids = no", "hash_queue_names = hold, deferred, defer")
	id := s.hold(testenv.Envelope{}, "Subject: kept")
	s.Stop()

	release := testenv.NewDaemon(t, "").Command("quarantine", "release", id)
	release.Env = append(release.Env, "MAIL_CONFIG="+s.postfix.ConfigDir, "PATH=/usr/bin:/bin") // as under cron
	testenv.Capture(t, release).Output(t)
	s.postfix.Delivered(id)
}

func TestHeldMailIsFoundByNameAddressSubjectIDAndRecipient(t *testing.T) {
	s := startHoldingSite(t, "recipient_delimiter = +", "virtual_alias_maps = inline:{sales@example.test=bob@example.test}")
	big5 := s.hold(testenv.Envelope{To: []string{"Ann+shop@example.test"}}, "From: =?utf-8?B?5byg5Lyf?= <billing@acme.example>\n"+
		"Subject: \xb7\x7c\xc4\xb3\xb3\x71\xaa\xbe\nContent-Type: text/plain; charset=big5")
	latin1 := s.postfix.Send(testenv.Envelope{To: []string{"sales@example.test"}}, "From: Alice Wong <a@example.org>\nSubject: Geb\xfchr f\xfcr M\xe4rz\n"+
		"Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/plain; charset=iso-8859-1\n\nGr\xfc\xdfe\n"+testenv.GTUBE+"\n--b--\n").QueueID()
	for search, want := range map[string][]string{
		"张伟": {big5}, "BILLING@acme.example": {big5}, "會議通知": {big5}, big5: {big5}, "--recipient ann@example.test": {big5},
		"wong alice": {latin1}, "gebühr märz": {latin1}, s.list()[0].VerdictID: {latin1},
		"--recipient sales@example.test": {latin1}, "--recipient bob@example.test": {latin1},
		"--recipient example.test": {latin1, big5}, "--recipient nn@example.test": {}, "--recipient bob@example.test acme": {},
	} {
		if got := quarantine.IDs(s.list(strings.Fields(search)...)); !slices.Equal(got, want) {
			t.Errorf("%s finds %v, want %v, in %+v", search, got, want, s.list())
		}
	}
}

func TestWithPostfixStoppedAReleaseStillCountsAndSaysWhatIsLeft(t *testing.T) {
	s := startHoldingSite(t)
	good, bad := s.hold(testenv.Envelope{}, "Subject: one"), s.hold(testenv.Envelope{}, "Subject: two")
	s.postfix.Run("postfix", "stop")

	if r := s.Try("", "quarantine", "release", "--ham", good); r.Exit == 0 || !strings.Contains(r.Stderr, "released, but not sent: it waits") {
		t.Errorf("release: %+v", r)
	}
	s.Run("quarantine", "delete", bad)
	s.wantInStatus(`"lessons":{"spam":0,"ham":1}`)
	if queue := s.postfix.Queue(); len(queue) != 1 || queue[good] != "deferred" {
		t.Errorf("the queue holds %v", queue)
	}
}

func TestAnUnprivilegedUserGoesThroughTheHelper(t *testing.T) {
	s := startHoldingSite(t)
	first, second := s.hold(testenv.Envelope{}, "Subject: one"), s.hold(testenv.Envelope{}, "Subject: two")
	foreign := s.hold(testenv.Envelope{From: "held@example.org", Login: "ann"}, "Subject: not ours")
	s.Stop()
	testenv.Capture(t, exec.Command("chown", "-R", fmt.Sprint(testenv.Nobody), s.StateDir)).Output(t)
	as := func(uid uint32, args ...string) testenv.Result {
		return testenv.Capture(t, testenv.As(uid, s.Command(args...)))
	}

	if r := as(testenv.Nobody, "quarantine", "list"); r.Exit == 0 || !strings.Contains(r.Stderr, "root, or the helper") {
		t.Errorf("without a helper: %+v", r)
	}
	if status := as(testenv.Nobody, "status").Output(t); strings.Contains(status, "held") {
		t.Errorf("status without a helper:\n%s", status)
	}

	helper := testenv.StartProcess(t, s.Command("quarantine", "helper"))
	helper.Await("its socket", func() bool { return as(testenv.Nobody, "quarantine", "list").Exit == 0 })
	if r := as(testenv.Nobody-1, "quarantine", "list"); r.Exit == 0 {
		t.Errorf("another user got in: %+v", r)
	}
	for _, request := range []string{"delete ALL\n", "delete -\n", "delete\n", "delete " + foreign + "\n", "flush " + first + "\n",
		"list " + first + "\n", "delete " + first + " ALL\n", "release " + first + " " + second + "\n", "delete " + first, strings.Repeat("x", 20<<10)} {
		if reply := askHelper(t, s.helper, request); strings.Contains(reply, `"Error":""`) || reply == "" {
			t.Errorf("the request %q got %s", request, reply)
		}
	}
	if status := as(testenv.Nobody, "status").Output(t); !strings.Contains(status, "2 held") {
		t.Errorf("status with a helper:\n%s", status)
	}
	as(testenv.Nobody, "quarantine", "release", first).Output(t)
	as(testenv.Nobody, "quarantine", "delete", second).Output(t)
	s.postfix.Delivered(first)
	if held := s.postfix.Held(); !slices.Equal(held, []string{foreign}) {
		t.Errorf("held afterwards: %v", held)
	}
	helper.Stop()
	if _, err := os.Stat(s.helper); err == nil {
		t.Error("the helper left its socket behind")
	}
}

func askHelper(t *testing.T, socket, request string) string {
	t.Helper()
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprint(conn, request)
	_ = conn.CloseWrite() // the reply tells
	reply, _ := io.ReadAll(conn)
	return string(reply)
}

func TestStatusWorksWithoutPostfix(t *testing.T) {
	d := testenv.NewDaemon(t, "[postfix]\nconfig_dir = \"absent\"\nhelper_socket = \"absent.sock\"\n")
	if r := d.Try("", "status", "--json"); r.Exit != 0 || r.Stderr != "" || strings.Contains(r.Stdout, `"count"`) {
		t.Errorf("status: %+v", r)
	}
	if r := d.Try("", "quarantine", "list"); r.Exit == 0 || !strings.Contains(r.Stderr, "cannot be read") {
		t.Errorf("an unreadable quarantine must not pass for an empty one: %+v", r)
	}
}
