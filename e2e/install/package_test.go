package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

// pack makes a release file of the tests' binary in dir, and returns its path.
func pack(t *testing.T, format, version, dir string) string {
	t.Helper()
	testenv.Require(t, "bash", "dpkg-deb", "gzip", "tar")
	cmd := exec.Command(filepath.Join(testenv.Root(t), "packaging", "build.sh"), format, runtime.GOARCH)
	cmd.Env = append(os.Environ(), "BINARY="+testenv.Binary(t), "VERSION="+version, "DIST="+dir, "GORACE=atexit_sleep_ms=0")
	return strings.TrimSpace(testenv.Capture(t, cmd).Output(t))
}

func TestThePackageInstallsFiltersUpgradesAndGoesWithoutLoss(t *testing.T) {
	testenv.RequireRoot(t)
	dir := testenv.Dir(t)
	pack(t, "deb", "1.0", filepath.Join(dir, "files", "old"))
	pack(t, "deb", "1.1", filepath.Join(dir, "files", "new"))
	m := bootMachine(t, dir)

	t.Log("Installing starts the daemon and leaves Postfix alone.")
	postfix := m.run("cat /etc/postfix/*.cf")
	m.want("dpkg -i /mnt/old/*.deb", "bayesmilter doctor")
	if m.run("cat /etc/postfix/*.cf") != postfix {
		t.Error("the package changed Postfix's configuration")
	}
	m.run("for unit in bayesmilter{.service,.socket,-helper.socket,-digest.timer,-report.timer,-retrain.timer}; do systemctl is-active $unit; systemctl is-enabled $unit; done")
	m.want("stat -c '%U %a' /var/lib/bayesmilter", "bayesmilter 700")
	m.want("grep -E 'NoNewPrivs|CapEff' /proc/$(systemctl show --value -p MainPID bayesmilter)/status", "NoNewPrivs:\t1", "CapEff:\t0000000000000000")
	m.run("systemd-analyze verify --man=no /lib/systemd/system/bayesmilter*")
	m.obeyDoctor()
	m.awaitFiltering()

	t.Log("A reload says how it went, and held mail is released through the helper.")
	m.run("bayesmilter config set shadow false; bayesmilter config set actions.quarantine 10; systemctl reload bayesmilter")
	m.run("cp /etc/bayesmilter/bayesmilter.toml /run/good.toml; echo nonsense >>/etc/bayesmilter/bayesmilter.toml; ! systemctl reload bayesmilter")
	good, bad := m.send(testenv.GTUBE), m.send(testenv.GTUBE+" again")
	const asDaemon = "setpriv --no-new-privs --reuid bayesmilter --regid bayesmilter --clear-groups bayesmilter "
	m.want("! "+asDaemon+"--config /run/good.toml quarantine list 2>&1", "/etc/bayesmilter/bayesmilter.toml:")
	m.run("cp /run/good.toml /etc/bayesmilter/bayesmilter.toml")
	m.want(asDaemon+"status", "2 held")
	m.want(`exec 3<>/dev/tcp/127.0.0.1/8898; printf 'GET /metrics HTTP/1.0\r\nHost: 127.0.0.1:8898\r\n\r\n' >&3; cat <&3`, "quarantine_messages 2\n")
	m.want(asDaemon+"quarantine release --ham "+good, "learned as ham")
	m.want(asDaemon+"quarantine delete "+bad, "deleted")
	m.delivered(good)
	m.run("systemctl start bayesmilter-retrain.service bayesmilter-report.service")

	t.Log("The digest's unit sends mail, and its link has the helper release one recipient's copy.")
	m.run("bayesmilter config set quarantine.digest_from root@example.test; systemctl reload bayesmilter; rm /home/reader/Maildir/new/*")
	shared := m.submit(`\r\nFor two.\r\n`+testenv.GTUBE, "ann@example.org", "reader", "root")
	m.run("systemctl start bayesmilter-digest.service")
	var digest testenv.Mail
	testenv.Eventually(t, "the digest", func() bool {
		digest = testenv.Mail(m.try("cat /home/reader/Maildir/new/*").Stdout)
		return digest != ""
	})
	m.submit("Subject: "+digest.Mailtos()[0].Header("Subject"), "reader@example.test", "root")
	m.delivered("'For two'")
	m.want("bayesmilter quarantine list", shared, "root@example.test")

	t.Log("Mail that comes while the daemon is down starts it, and is filtered.")
	m.run("systemctl stop bayesmilter.service")
	if mail := m.delivered(m.send("Are you there?")); mail.Header("X-Spam-Verdict") == "" {
		t.Errorf("not filtered:\n%s", mail)
	}

	t.Log("The sockets follow the config, into Postfix's chroot and to the mail user.")
	m.run(`bayesmilter config set listen unix:/run/milter.sock; postconf -e smtpd_milters=unix:/run/milter.sock
		bayesmilter config set learning.report_socket /run/bayesmilter/report.sock; bayesmilter config set learning.report_group reader
		rm /home/reader/Maildir/new/*`)
	m.obeyDoctor()
	m.want("postconf smtpd_milters", "unix:bayesmilter/milter.sock")
	m.awaitFiltering()
	m.want("printf 'Subject: pills\n\nCheap pills\n' | runuser -u reader -- bayesmilter learn spam --user reader --socket /run/bayesmilter/report.sock", "learned as spam")

	t.Log("An upgrade restarts the daemon behind the same socket, and keeps config and lessons.")
	const kept = "cat /etc/bayesmilter/bayesmilter.toml; bayesmilter status | grep ^lessons"
	const socket, daemon = "systemctl show -p InvocationID bayesmilter.socket", "systemctl show -p InvocationID bayesmilter.service"
	before, oldSocket, oldDaemon := m.run(kept), m.run(socket), m.run(daemon)
	m.run("dpkg -i /mnt/new/*.deb")
	if m.run(kept) != before || !strings.Contains(before, "1 spam, 2 ham") || m.run(socket) != oldSocket || m.run(daemon) == oldDaemon {
		t.Errorf("before the upgrade:\n%s\nafter it:\n%s", before+oldSocket+oldDaemon, m.run(kept)+m.run(socket)+m.run(daemon))
	}
	m.awaitFiltering()

	if errors := m.try("journalctl -o cat -u 'bayesmilter*' | grep level=ERROR | grep -v 'reload failed'").Stdout; errors != "" {
		t.Errorf("in its sandbox the daemon logged:\n%s", errors)
	}

	t.Log("Removing stops everything and keeps the same; mail still flows. Purging keeps nothing.")
	m.run("dpkg -r bayesmilter; test ! -e /usr/bin/bayesmilter; test -z \"$(systemctl list-units --no-legend --state=active,failed 'bayesmilter*')\"")
	m.delivered(m.send("Nobody filters this."))
	m.run("dpkg -i /mnt/new/*.deb")
	if after := m.run(kept); after != before {
		t.Errorf("after removing and installing again:\n%s", after)
	}
	m.awaitFiltering()
	m.run("dpkg -P bayesmilter; test ! -e /etc/bayesmilter; test ! -e /var/lib/bayesmilter")
}

func TestTheTarballInstallsAsTheManualSays(t *testing.T) {
	testenv.RequireRoot(t)
	dir := testenv.Dir(t)
	pack(t, "tar", "1.0", filepath.Join(dir, "files", "dist"))
	manual, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "installing.md"))
	steps := regexp.MustCompile(`(?s)    tar -C .*?enable --now bayesmilter\n`).Find(manual)
	if err != nil || steps == nil {
		t.Fatalf("the manual has no such steps: %v", err)
	}
	m := bootMachine(t, dir)
	m.run("cd /mnt\n" + strings.ReplaceAll(string(steps), "amd64", runtime.GOARCH))
	m.obeyDoctor()
	m.awaitFiltering()

	t.Log("The digest's unit sees in the journal that a digest has arrived.")
	m.run(`postconf -X maillog_file; systemctl restart postfix@-
		for pair in 'shadow false' 'actions.quarantine 10' 'quarantine.digest_from root@example.test' 'quarantine.keep_days 30'; do bayesmilter config set $pair; done
		bayesmilter reload`)
	m.send(testenv.GTUBE)
	testenv.Eventually(t, "the digest to be confirmed", func() bool {
		return strings.Contains(m.run("systemctl reset-failed; systemctl start bayesmilter-digest.service; cat /var/lib/bayesmilter/digest.json"), `"underway":{}`)
	})
	m.want("cat /var/lib/bayesmilter/digest.json", "reader@example.test")

	t.Log("As a mailbox host's node it opens the socket for reports and no other, and no unit fails.")
	const restart = "\nsystemctl daemon-reload && systemctl restart bayesmilter.socket bayesmilter"
	m.run(`set() { bayesmilter config set "$@"; }; set listen ''
		set learning.report_socket /run/bayesmilter/report.sock; set learning.report_group reader` + restart)
	for _, again := range []string{restart, "systemctl stop 'bayesmilter*'; systemctl start bayesmilter"} {
		m.want("printf 'Subject: pills\n\nCheap pills\n' | runuser -u reader -- bayesmilter learn spam --user reader --socket /run/bayesmilter/report.sock", "spam")
		if sockets := m.run("systemctl list-sockets --no-legend 'bayesmilter*'"); strings.Count(sockets, "\n") != 1 {
			t.Errorf("systemd listens on:\n%s", sockets)
		}
		m.run(again)
	}
	m.run("systemctl start bayesmilter-digest.service bayesmilter-report.service; test -z \"$(systemctl list-units --no-legend --failed 'bayesmilter*')\"")
	m.run("bayesmilter config set listen inet:127.0.0.1:8897" + restart)
	m.awaitFiltering()
}

func TestTheTarballHasTheManualCompletionsAndNotices(t *testing.T) {
	dir := testenv.Dir(t)
	testenv.Capture(t, exec.Command("tar", "-C", dir, "--strip-components=1", "-xf", pack(t, "tar", "1.0", dir))).Output(t)
	for file, parts := range map[string][]string{
		"share/man/man1/bayesmilter.1.gz":                     {".TH BAYESMILTER 1", "bayesmilter 1.0", "quarantine release", "FILES"},
		"share/bash-completion/completions/bayesmilter":       {"__start_bayesmilter"},
		"share/zsh/site-functions/_bayesmilter":               {"#compdef bayesmilter"},
		"share/fish/vendor_completions.d/bayesmilter.fish":    {"complete -c bayesmilter"},
		"share/doc/bayesmilter/THIRD-PARTY-NOTICES":           {"github.com/emersion/go-milter", "modernc.org/sqlite", "The Go Authors", "jieba", "Unicode, Inc."},
		"share/doc/bayesmilter/docs/commands.md":              {"# Commands"},
		"share/bayesmilter/postfix/main.cf":                   {"default_action=accept"},
		"lib/systemd/system/bayesmilter.service":              {"ExecStart=/usr/local/bin/bayesmilter serve"},
		"lib/systemd/system-generators/bayesmilter-generator": {"/usr/local/bin/bayesmilter"},
	} {
		text := testenv.Capture(t, exec.Command("gzip", "-cdf", filepath.Join(dir, file))).Output(t)
		for _, part := range parts {
			if !strings.Contains(text, part) {
				t.Errorf("%s lacks %q", file, part)
			}
		}
	}
}
