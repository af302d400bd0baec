package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

func readPage(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(testenv.Root(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func commandsIn(t *testing.T, name string) (commands []string) {
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)\n```").FindAllStringSubmatch(readPage(t, name), -1) {
		commands = append(commands, strings.Split(block[1], "\n")...)
	}
	return commands
}

func TestTheReadmesCommandsLeadToFiltering(t *testing.T) {
	testenv.RequireRoot(t)
	testenv.Require(t, "make", "dpkg-deb", "apt")
	dir := testenv.Dir(t)
	files, samples := filepath.Join(dir, "files"), testenv.SampleFolders(t, 0, 420)
	testenv.Capture(t, exec.Command("sh", "-ec", `mkdir -p "$0/Maildir/.Junk"; cp "$1" "$0/bayesmilter"; cp -R "$2" "$0/Maildir/cur"; cp -R "$3" "$0/Maildir/.Junk/cur"`,
		files, testenv.Binary(t), samples[1], samples[3])).Output(t)
	m := bootMachine(t, dir)
	m.run(`rm -rf /var/vmail; mkdir -p /var/vmail/example.test/ann; cd /var/vmail/example.test/ann; cp -R /mnt/Maildir .
		for f in Maildir/cur/*; do mv "$f" "$f:2,S"; done`)
	// The usual OpenDKIM set-up, though nothing listens there.
	m.run(`postconf -e 'smtpd_milters = { unix:opendkim/opendkim.sock, default_action=accept }' 'non_smtpd_milters = $smtpd_milters'`)
	follow := func(command string) { m.run("cd /mnt; sudo() { \"$@\"; }\n" + command) }

	// The machine has no source tree, so building is done out here.
	for _, command := range commandsIn(t, "README.md") {
		switch arguments, tries := strings.CutPrefix(command, "go run ./cmd/bayesmilter "); {
		case tries:
			m.run("systemd-run --unit trial --uid reader /mnt/bayesmilter " + arguments)
			testenv.Eventually(t, "the trial to say how to use it", func() bool {
				return strings.Contains(m.run("journalctl -u trial"), "smtpd_milters = { inet:127.0.0.1:8897")
			})
			m.run("systemctl stop trial")
		case command == "make deb":
			cmd := exec.Command("make", "-C", testenv.Root(t), "deb")
			cmd.Env = append(os.Environ(), "BINARY="+testenv.Binary(t), "DIST="+filepath.Join(files, "dist"), "GORACE=atexit_sleep_ms=0")
			testenv.Capture(t, cmd).Output(t)
		case command != "make test": // which is what runs this
			follow(command)
		}
	}
	m.want("bayesmilter status", "enforce", ", ready", "210 spam, 210 ham")
	m.awaitFiltering()
	if mail := m.delivered(m.send(testenv.GTUBE)); mail.Header("X-Spam-Flag") != "YES" {
		t.Errorf("not tagged:\n%s", mail)
	}

	t.Log("The machine's own mail keeps its milter, and is not filtered.")
	m.want("postconf -x non_smtpd_milters", "opendkim.sock")
	m.run("printf 'Subject: nightly\n\n%s\n' '" + testenv.GTUBE + "' | sendmail reader@example.test")
	if mail := m.delivered("nightly"); mail.Header("X-Spam-Verdict") != "" {
		t.Errorf("filtered:\n%s", mail)
	}

	t.Log("Following the README again changes nothing.")
	before := m.run("postconf -n")
	for _, command := range commandsIn(t, "README.md") {
		if strings.Contains(command, "postconf") {
			follow(command)
		}
	}
	if after := m.run("postconf -n"); after != before {
		t.Errorf("main.cf was:\n%s\nand is:\n%s", before, after)
	}
}

func TestBothReadmesGiveTheSameCommands(t *testing.T) {
	if english, chinese := commandsIn(t, "README.md"), commandsIn(t, "README.zh-CN.md"); len(english) == 0 || !slices.Equal(english, chinese) {
		t.Errorf("English has %q, and Chinese %q", english, chinese)
	}
}
