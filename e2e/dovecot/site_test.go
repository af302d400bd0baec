// Package dovecot tests the files in configs/dovecot, and training over IMAP,
// with the real binary and a real Dovecot.
package dovecot

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

const ann = "ann@example.test"

// What the made-up mail is about. Nothing is known of cruises until a user reports one.
const (
	work    = "agenda minutes patch review budget lunch draft release schedule meeting 会议 项目"
	pills   = "cheap pills winner lottery bonus casino discount urgent prize offer 发票 优惠"
	cruises = "cruise cabin voyage island deck lagoon sunset buffet harbour captain 邮轮 海岛"
)

// mail returns the nth message on a topic.
func mail(topic string, n int) string {
	vocabulary := strings.Fields(topic)
	random := rand.New(rand.NewPCG(uint64(n), 1))
	words := make([]string, 30)
	for i := range words {
		words[i] = vocabulary[random.IntN(len(vocabulary))]
	}
	return fmt.Sprintf("From: sender%d@example.org\nSubject: about %s\nDate: Mon, 01 Jan 2024 09:30:00 +0000\n"+
		"Message-ID: <%d@example.org>\nContent-Type: text/plain; charset=utf-8\n\n%s\n", n%7, words[0], n, strings.Join(words, " "))
}

// mbox writes n messages on a topic.
func mbox(t *testing.T, topic string, n int) string {
	var box strings.Builder
	for i := range n {
		box.WriteString("From sender@example.org Mon Jan  1 09:30:00 2024\n" + mail(topic, 1000+i) + "\n")
	}
	return testenv.WriteFile(t, filepath.Join(t.TempDir(), "mbox"), box.String())
}

// startSite starts a daemon and a Dovecot that are set up as docs/dovecot.md
// says. Only the paths and the mail user in the shipped files are changed.
func startSite(t *testing.T, daemonConfig, dovecotConfig string) (*testenv.Daemon, *testenv.Dovecot) {
	t.Helper()
	testenv.Require(t, "dovecot", "sievec")
	testenv.RequireRoot(t)
	installed := testenv.Dir(t)
	socket := filepath.Join(installed, "report.sock")
	owner, err := user.LookupId(strconv.Itoa(testenv.Nobody))
	testenv.Check(t, err)
	group, err := user.LookupGroupId(owner.Gid)
	testenv.Check(t, err)
	d := testenv.StartDaemon(t, fmt.Sprintf("%s\n[learning]\nreport_socket = %q\nreport_group = %q\n", daemonConfig, socket, group.Name))

	move := strings.NewReplacer("/etc/dovecot/bayesmilter", installed, "/run/bayesmilter/report.sock", socket,
		"/usr/local/bin", filepath.Dir(testenv.Binary(t)), "vmail", owner.Username)
	shipped, err := filepath.Glob(filepath.Join(testenv.Root(t), "configs", "dovecot", "*"))
	testenv.Check(t, err)
	for _, path := range shipped {
		content, err := os.ReadFile(path)
		testenv.Check(t, err)
		info, err := os.Stat(path)
		testenv.Check(t, err)
		copied := testenv.WriteFile(t, filepath.Join(installed, info.Name()), move.Replace(string(content)))
		testenv.Check(t, os.Chmod(copied, info.Mode()|0o444|info.Mode()&0o100>>6)) // whatever the umask of the checkout
	}
	dovecot := testenv.StartDovecot(t, dovecotConfig+"\n!include "+filepath.Join(installed, "95-bayesmilter.conf"))
	dovecot.Run("sievec", installed)
	return d, dovecot
}

func wantMessages(t *testing.T, client *testenv.MailClient, folder string, n int) {
	t.Helper()
	if got := len(client.Messages(folder)); got != n {
		t.Fatalf("%s holds %d messages, want %d", folder, got, n)
	}
}

func wantNoComplaint(t *testing.T, dovecot *testenv.Dovecot) {
	t.Helper()
	if log := dovecot.Log(); strings.Contains(log, "Error") || strings.Contains(log, "Warning") {
		t.Error("Dovecot complains")
	}
}
