// Package install tests the release files, and the units under a real systemd.
package install

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

// A machine is a throwaway copy of this one, with a network and a systemd of
// its own, Debian's Postfix as it comes, and no source tree.
type machine struct {
	t    *testing.T
	boot *testenv.Process
	init string // the process ID of its systemd
}

// bootMachine starts a machine that has the folder dir/files as /mnt.
func bootMachine(t *testing.T, dir string) *machine {
	t.Helper()
	testenv.Require(t, "systemctl", "unshare", "nsenter", "postfix", "setpriv", "pivot_root", "deb-systemd-helper", "/lib/systemd/systemd")
	testenv.RequireRoot(t)
	const probe = `mount -t tmpfs tmpfs "$0"; cd "$0"; mkdir upper work root; mount -t overlay -o lowerdir=/,upperdir=upper,workdir=work overlay root
		mount -t proc proc root/proc; mount -t sysfs -o ro sysfs root/sys; mount -t cgroup2 cgroup2 root/sys/fs/cgroup; cd root; pivot_root . media`
	testenv.RequireAllowed(t, "namespaces, and mounts in them",
		exec.Command("unshare", "--mount", "--pid", "--net", "--uts", "--ipc", "--cgroup", "--kill-child", "sh", "-ec", probe, testenv.Dir(t)).Run())
	modules := strings.TrimSpace(testenv.Capture(t, exec.Command("go", "env", "GOMODCACHE")).Output(t))
	const script = `echo $$ >"$0/cgroup.procs" && exec unshare --mount --pid --net --uts --ipc --cgroup --kill-child sh "$@"`
	boot := testenv.StartProcess(t, exec.Command("sh", "-c", script, newCgroup(t), "testdata/boot.sh", dir, testenv.Root(t), modules))

	m := &machine{t: t, boot: boot}
	boot.Await("systemd to start", func() bool {
		child, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", boot.PID()))
		m.init = strings.TrimSpace(string(child))
		// Nothing may run in there before its root has been changed.
		name, _ := os.ReadFile("/proc/" + m.init + "/comm")
		return string(name) == "systemd\n" && m.try("systemctl is-active multi-user.target").Exit == 0
	})
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the machine's logs:\n%s", m.try("journalctl -n 40; tail -n 20 /var/log/mail.log").Stdout)
		}
	})
	m.run(`cp /usr/share/postfix/main.cf.debian /etc/postfix/main.cf; cp /usr/share/postfix/master.cf.dist /etc/postfix/master.cf
		postconf -e myhostname=mx.example.test mydestination=example.test mynetworks=127.0.0.0/8 inet_protocols=ipv4 alias_maps= \
			home_mailbox=Maildir/ smtpd_peername_lookup=no default_transport=discard maillog_file=/var/log/mail.log
		useradd --create-home reader
		systemctl start postfix@-`)
	return m
}

// newCgroup makes a control group below our own for systemd to work in.
func newCgroup(t *testing.T) string {
	t.Helper()
	mounts, _ := os.ReadFile("/proc/self/mounts")
	groups, _ := os.ReadFile("/proc/self/cgroup")
	mount, own := regexp.MustCompile(`(\S+) cgroup2 `).FindSubmatch(mounts), regexp.MustCompile(`(?m)^0::(.*)`).FindSubmatch(groups)
	if mount == nil || own == nil {
		testenv.RequireAllowed(t, "cgroup2", fs.ErrNotExist)
	}
	group, err := os.MkdirTemp(string(mount[1])+string(own[1]), "bayesmilter-test")
	testenv.RequireAllowed(t, "the right to make a control group", err)
	if err := os.Chmod(group, 0o755); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		testenv.Eventually(t, "the machine to end", func() bool {
			var below []string
			_ = filepath.WalkDir(group, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.IsDir() {
					below = append(below, path)
				}
				return nil
			})
			for _, path := range slices.Backward(below) {
				_ = os.Remove(path) // fails until its processes have gone
			}
			return len(below) == 0
		})
	})
	return group
}

func (m *machine) try(script string) testenv.Result {
	m.t.Helper()
	if !m.boot.Running() {
		m.t.Fatal("the machine has stopped, and its process ID may be another's")
	}
	cmd := exec.Command(testenv.Program(m.t, "nsenter"), "--target", m.init, "--all", "--root", "--wd", "bash", "-ec", script)
	cmd.Env = []string{"PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/root", "LANG=C.UTF-8", "GORACE=atexit_sleep_ms=0"}
	return testenv.Capture(m.t, cmd)
}

// run runs a script that must succeed, and returns its output.
func (m *machine) run(script string) string {
	m.t.Helper()
	return m.try(script).Output(m.t)
}

// want runs a script whose output must have all the parts.
func (m *machine) want(script string, parts ...string) {
	m.t.Helper()
	out := m.run(script)
	for _, part := range parts {
		if !strings.Contains(out, part) {
			m.t.Fatalf("`%s` does not say %q:\n%s", script, part, out)
		}
	}
}

// obeyDoctor runs the fix of every problem that the doctor finds.
func (m *machine) obeyDoctor() {
	m.t.Helper()
	for _, fix := range regexp.MustCompile(`(?m)^problem .*\n +fix: (.*)`).FindAllStringSubmatch(m.try("bayesmilter doctor").Stdout, -1) {
		m.run(fix[1])
	}
	m.want("bayesmilter doctor", "GTUBE test mail through")
}

// send passes a mail to port 25, and returns its queue ID.
func (m *machine) send(body string) string {
	m.t.Helper()
	return m.submit(`From: ann@example.org\r\nSubject: hello\r\n\r\n`+body, "ann@example.org", "reader")
}

func (m *machine) submit(message, from string, users ...string) string {
	m.t.Helper()
	replies := m.run(`exec 3<>/dev/tcp/127.0.0.1/25
		say() { printf '%b\r\n' "$1" >&3; head -n 1 <&3; }
		head -n 1 <&3; say 'HELO client.example.org'; say 'MAIL FROM:<` + from + `>'; for user in ` + strings.Join(users, " ") + `; do say "RCPT TO:<$user@example.test>"; done; say DATA
		say '` + message + `\r\n.'`)
	_, id, queued := strings.Cut(replies, "queued as ")
	if !queued {
		m.t.Fatalf("Postfix answered:\n%s", replies)
	}
	return strings.TrimSpace(id)
}

func (m *machine) delivered(id string) testenv.Mail {
	m.t.Helper()
	var found testenv.Result
	testenv.Eventually(m.t, "the delivery of "+id, func() bool {
		found = m.try("file=$(grep -rlw " + id + " /home/reader/Maildir/new); cat $file")
		return found.Exit == 0
	})
	return testenv.Mail(found.Stdout)
}

// awaitFiltering allows for the time that Postfix takes to reload.
func (m *machine) awaitFiltering() {
	m.t.Helper()
	testenv.Eventually(m.t, "mail to be filtered", func() bool {
		return m.delivered(m.send("See you at noon.")).Header("X-Spam-Verdict") != ""
	})
}
