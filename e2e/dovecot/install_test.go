package dovecot

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

// A version is a Dovecot with Sieve settings of the site's own, in its syntax.
type version struct {
	name    string
	prepare func(testing.TB, string) *testenv.Dovecot
	own     string
}

var versions = []version{
	{"2.3", testenv.NewDovecot, `plugin {
  sieve = ~/.dovecot.sieve
  sieve_plugins = sieve_imapsieve
  sieve_global_extensions = +editheader
  sieve_after = {dir}/site/after.sieve
  imapsieve_mailbox1_name = Trash
  imapsieve_mailbox1_before = file:{dir}/site/trash.sieve
}
!include_try conf.d/*.conf`},
	{"2.4", testenv.NewDovecot24, `sieve_script personal {
  path = ~/sieve
  active_path = ~/.dovecot.sieve
}
sieve_global_extensions {
  editheader = yes
}
sieve_script site {
  type = after
  path = {dir}/site/after.sieve
}
mailbox Trash {
  sieve_script trash {
    type = before
    cause = copy
    path = {dir}/site/trash.sieve
  }
}`},
}

// install runs install.sh. Only the paths in the shipped files are changed.
func install(t *testing.T, dovecot *testenv.Dovecot, args ...string) testenv.Result {
	t.Helper()
	shipped := filepath.Join(testenv.Dir(t), "dovecot")
	testenv.Capture(t, exec.Command("cp", "-R", filepath.Join(testenv.Root(t), "configs", "dovecot"), shipped)).Output(t)
	report := filepath.Join(shipped, "bayesmilter-report")
	move := strings.NewReplacer("/run/bayesmilter", dovecot.Dir, "/usr/local/bin", filepath.Dir(testenv.Binary(t)))
	testenv.WriteFile(t, report, move.Replace(string(testenv.Must(os.ReadFile(report)))))
	return testenv.Capture(t, dovecot.Command(filepath.Join(shipped, "install.sh"), append([]string{"-c", dovecot.Dir, "-u", "nobody"}, args...)...))
}

// startInstalled starts a Dovecot that install.sh has set up, and its daemon.
func (v version) startInstalled(t *testing.T, daemonConfig, dovecotConfig string, args ...string) (*testenv.Daemon, *testenv.Dovecot) {
	t.Helper()
	dovecot := v.prepare(t, v.own+"\n"+dovecotConfig)
	site := filepath.Join(dovecot.Dir, "site")
	testenv.WriteFile(t, filepath.Join(site, "after.sieve"), `require "editheader"; addheader "X-Site" "seen";`)
	testenv.WriteFile(t, filepath.Join(site, "trash.sieve"), `require ["fileinto", "copy", "mailbox"]; fileinto :copy :create "Kept";`)
	testenv.Check(t, os.Chown(site, testenv.Nobody, -1))
	testenv.Check(t, os.MkdirAll(filepath.Join(dovecot.Dir, "conf.d"), 0o755))
	for range 2 { // as after an upgrade
		install(t, dovecot, args...).Output(t)
	}
	dovecot.Start()
	return testenv.StartDaemon(t, fmt.Sprintf("%s\n[learning]\nreport_socket = %q\nreport_group = \"%d\"\n",
		daemonConfig, filepath.Join(dovecot.Dir, "report.sock"), testenv.Nobody)), dovecot
}

func TestEachVersionFilesAndReportsAndKeepsTheSitesOwnSieve(t *testing.T) {
	for _, v := range versions {
		t.Run(v.name, func(t *testing.T) {
			t.Parallel()
			const junk = "Junk E-mail"
			d, dovecot := v.startInstalled(t, "shadow = false", "", "-j", junk)
			postfix := testenv.StartPostfix(t, testenv.PostfixOptions{Milter: d.Address, Main: []string{"virtual_transport = lmtp:inet:" + dovecot.LMTP}})
			postfix.Send(testenv.Envelope{To: []string{ann}}, mail(work, 1))
			postfix.Send(testenv.Envelope{To: []string{ann}}, mail(pills, 1)+testenv.GTUBE+"\n")
			testenv.Eventually(t, "the deliveries", func() bool { return strings.Count(postfix.Log(), "status=sent") == 2 })
			client := dovecot.Login(ann)
			wantMessages(t, client, junk, 1)
			if inbox := client.Messages("INBOX"); len(inbox) != 1 || inbox[0].Header("X-Site") != "seen" {
				t.Fatalf("the inbox holds %q", inbox)
			}

			client.MoveAll(junk, "Trash")
			wantMessages(t, client, "Kept", 1)
			client.MoveAll("INBOX", junk)
			d.WaitLog("msg=lesson", "label=spam", ann)
			client.MoveAll(junk, "INBOX")
			d.WaitLog("msg=lesson", "label=ham", ann)
			if n := strings.Count(d.Log(), "msg=lesson"); n != 2 {
				t.Errorf("%d lessons, want 2", n)
			}
			wantNoComplaint(t, dovecot)
		})
	}
}

// These are what the docs and the doctor say of users' rules.
func TestAUsersFileintoWinsAndAGuardMendsANumericRule(t *testing.T) {
	const numeric = `header :value "ge" :comparator "i;ascii-numeric" "X-Spam-Score" "5"`
	tagged, good := "X-Spam-Flag: YES\nX-Spam-Verdict: action=tag; mode=enforce\nX-Spam-Score: 7.1\n", "X-Spam-Score: -12.3\n"
	for _, v := range versions {
		t.Run(v.name, func(t *testing.T) {
			t.Parallel()
			_, dovecot := v.startInstalled(t, "", "")
			postfix := testenv.StartPostfix(t, testenv.PostfixOptions{Main: []string{"virtual_transport = lmtp:inet:" + dovecot.LMTP}})
			guarded := `if allof (not header :matches "X-Spam-Score" "-*", ` + numeric + `) { fileinto "Trash"; }`
			for i, c := range []struct{ script, header, folder string }{
				{`keep; stop;`, tagged, "Junk"},
				{`fileinto "INBOX"; stop;`, tagged, "INBOX"},
				{`if ` + numeric + ` { fileinto "Trash"; }`, good, "Trash"},
				{guarded, good, "INBOX"},
				{guarded, tagged, "Trash"},
			} {
				user := fmt.Sprintf("user%d@example.test", i)
				home := filepath.Dir(dovecot.Maildir(user))
				testenv.WriteFile(t, filepath.Join(home, "sieve", "own.sieve"), `require ["fileinto", "relational", "comparator-i;ascii-numeric"];`+c.script)
				testenv.Check(t, os.Symlink("sieve/own.sieve", filepath.Join(home, ".dovecot.sieve")))
				testenv.Capture(t, exec.Command("chown", "-hR", fmt.Sprint(testenv.Nobody), home)).Output(t)
				postfix.Send(testenv.Envelope{To: []string{user}}, c.header+mail(work, i))
				testenv.Eventually(t, "the delivery", func() bool { return strings.Count(postfix.Log(), "status=sent") > i })
				t.Log(c.script)
				wantMessages(t, dovecot.Login(user), c.folder, 1)
			}
		})
	}
}

func TestAFailedInstallLeavesDovecotsConfigAsItWas(t *testing.T) {
	for _, v := range versions {
		t.Run(v.name, func(t *testing.T) {
			t.Parallel()
			dovecot := v.prepare(t, v.own)
			earlier := testenv.WriteFile(t, filepath.Join(dovecot.Dir, "conf.d", "95-bayesmilter.conf"), "# the site's edits\n")
			before := dovecot.Run("doveconf", "-n")
			testenv.WantFailure(t, install(t, dovecot, "-u", "no-such-user"), "-u")
			testenv.WantFailure(t, install(t, dovecot, "-j", "two\nlines"), "as it was")
			if _, err := os.Stat(filepath.Join(dovecot.Dir, "bayesmilter")); err == nil || dovecot.Run("doveconf", "-n") != before {
				t.Error("the install left something behind")
			}
			testenv.WantText(t, string(testenv.Must(os.ReadFile(earlier))), "the site's edits")
		})
	}
}
