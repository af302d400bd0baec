package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Nobody is the user and group ID that owns delivered mail.
const Nobody = 65534

// The default action for a dead milter stays tempfail: accept would hide it.
const mainCF = `compatibility_level = 3.6
queue_directory = {dir}/queue
data_directory = {dir}/data
maillog_file = {dir}/maillog
maillog_file_prefixes = {dir}
myhostname = mx.example.test
mydestination =
alias_maps =
alias_database =
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mynetworks = 127.0.0.0/8
smtpd_peername_lookup = no
default_transport = discard
relay_transport = discard
local_header_rewrite_clients =
in_flow_delay = 0
enable_long_queue_ids = yes
message_size_limit = 60000000
mailbox_size_limit = 0
virtual_mailbox_limit = 0
smtpd_client_connection_count_limit = 0
smtpd_error_sleep_time = 0
smtpd_authorized_xclient_hosts = 127.0.0.1
virtual_mailbox_domains = example.test
virtual_mailbox_base = {dir}/mail
virtual_mailbox_maps = static:inbox/
virtual_uid_maps = static:65534
virtual_gid_maps = static:65534
milter_default_action = tempfail
`

const masterCF = `pickup unix n - n 60 1 pickup
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
flush unix n - n 1000? 0 flush
proxymap unix - - n - - proxymap
showq unix n - n - - showq
error unix - - n - - error
retry unix - - n - - error
discard unix - - n - - discard
virtual unix - n n - - virtual
lmtp unix - - n - - lmtp
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
postlog unix-dgram n - n - 1 postlogd
`

// PostfixOptions adjust a private Postfix. In every line, {dir} stands for
// [Postfix.Dir].
type PostfixOptions struct {
	Milter string   // the value of smtpd_milters
	Main   []string // "name = value" lines, which replace main.cf's own
	Master []string // further services
	Chroot bool     // smtpd runs in the queue folder, as on Debian
}

// A Postfix is a private instance. It delivers mail for any address at
// example.test into one Maildir, and discards all other mail.
type Postfix struct {
	Address   string // of its SMTP server
	Dir       string
	ConfigDir string
	QueueDir  string
	Maildir   string

	t testing.TB
}

// StartPostfix starts a private Postfix, which requires it and root.
func StartPostfix(t testing.TB, options PostfixOptions) *Postfix {
	t.Helper()
	Require(t, "postfix")
	RequireRoot(t)
	dir := Dir(t)
	p := &Postfix{
		Address:   FreeAddress(t),
		Dir:       dir,
		ConfigDir: filepath.Join(dir, "etc"),
		QueueDir:  filepath.Join(dir, "queue"),
		Maildir:   filepath.Join(dir, "mail", "inbox"),
		t:         t,
	}
	p.makeFolders()
	p.configure(options)

	daemons := strings.TrimSpace(p.Run("postconf", "-h", "daemon_directory"))
	master := exec.Command(filepath.Join(daemons, "master"), "-c", p.ConfigDir)
	process := StartProcess(t, master)
	t.Cleanup(func() {
		// master leads a process group, which holds all its servers.
		if process.Running() {
			_ = syscall.Kill(-process.PID(), syscall.SIGKILL)
		}
		if t.Failed() {
			t.Logf("Postfix's log:\n%s", tail(p.Log()))
		}
	})
	process.Await("Postfix to start", func() bool { return strings.Contains(p.Log(), "daemon started") })
	return p
}

// makeFolders does the part of "postfix start" that a test needs, in a
// fraction of its time.
func (p *Postfix) makeFolders() {
	p.t.Helper()
	owner, err := user.Lookup("postfix")
	check(p.t, err)
	uid, err := strconv.Atoi(owner.Uid)
	check(p.t, err)
	mkdir := func(path string, uid int) {
		check(p.t, os.Mkdir(path, 0o755))
		check(p.t, os.Chown(path, uid, -1))
	}
	mkdir(filepath.Join(p.Dir, "data"), uid)
	mkdir(filepath.Join(p.Dir, "mail"), Nobody)
	mkdir(p.QueueDir, 0)
	mkdir(filepath.Join(p.QueueDir, "pid"), 0)
	for name := range strings.FieldsSeq("active bounce corrupt defer deferred flush hold incoming maildrop private public saved trace") {
		mkdir(filepath.Join(p.QueueDir, name), uid)
	}
	// sendmail submits through a helper that runs as Postfix's other group.
	check(p.t, os.Chmod(filepath.Join(p.QueueDir, "maildrop"), 0o733))
}

func (p *Postfix) configure(options PostfixOptions) {
	p.t.Helper()
	// Postfix warns about a parameter that is set twice.
	var main []string
	position := map[string]int{}
	for line := range strings.Lines(mainCF + "smtpd_milters = " + options.Milter + "\n" + strings.Join(options.Main, "\n")) {
		name, _, _ := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		if earlier, set := position[name]; set {
			main[earlier] = ""
		}
		position[name] = len(main)
		main = append(main, line)
	}
	chroot := "n"
	if options.Chroot {
		chroot = "y"
	}
	p.writeConfig("main.cf", strings.Join(main, ""))
	p.writeConfig("master.cf", fmt.Sprintf("%s inet n - %s - - smtpd\n", p.Address, chroot)+masterCF+strings.Join(options.Master, "\n"))
}

func (p *Postfix) writeConfig(name, text string) {
	p.t.Helper()
	path := WriteFile(p.t, filepath.Join(p.ConfigDir, name), strings.ReplaceAll(text, "{dir}", p.Dir)+"\n")
	// Postfix waits for a fresh file to cool down before it reads it.
	past := time.Now().Add(-time.Minute)
	check(p.t, os.Chtimes(path, past, past))
}

// Run runs one of Postfix's tools, such as postsuper, on this instance. It
// must succeed.
func (p *Postfix) Run(tool string, args ...string) string {
	p.t.Helper()
	cmd := exec.Command(Program(p.t, tool), append([]string{"-c", p.ConfigDir}, args...)...)
	return Capture(p.t, cmd).Output(p.t)
}

// Log returns the mail log so far.
func (p *Postfix) Log() string {
	text, _ := os.ReadFile(filepath.Join(p.Dir, "maillog")) // absent before the first line
	return string(text)
}
