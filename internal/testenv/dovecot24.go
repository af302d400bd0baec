package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// debian13 is where .ci/run installs that system, with its Dovecot 2.4.
const debian13 = "/var/cache/bayesmilter-ci/trixie"

// dovecot24Conf is read after the config that Debian ships.
const dovecot24Conf = `base_dir = {dir}/run
state_dir = {dir}/state
log_path = /dev/stderr
listen = 127.0.0.1
postmaster_address = postmaster@example.test
ssl_server {
  cert_file = {dir}/cert.pem
  key_file = {dir}/key.pem
}
mail_driver = maildir
mail_home = {dir}/home/%{user}
mail_path = ~/Maildir
mail_inbox_path =
mail_privileged_group =
mail_fsync = never
passdb static {
  password = {PLAIN}` + IMAPPassword + `
}
userdb static {
  allow_all_users = yes
  fields {
    uid = 65534
    gid = 65534
  }
}
protocol lmtp {
  auth_username_format = %{user | lower}
}
namespace inbox {
  mailbox Junk {
    auto = create
  }
  mailbox Trash {
    auto = create
  }
}
service imap-login {
  inet_listener imap {
    port = {starttls}
  }
  inet_listener imaps {
    port = {tls}
  }
}
service lmtp {
  inet_listener lmtp {
    port = {lmtp}
  }
}
`

// NewDovecot24 is [NewDovecot] for Debian 13's Dovecot 2.4, with a copy of the
// config that it ships, less the system's own users. It sees only the temporary
// folder of this machine.
func NewDovecot24(t testing.TB, config string) *Dovecot {
	t.Helper()
	RequireRoot(t)
	Require(t, "unshare", filepath.Join(debian13, "usr/sbin/dovecot"))
	RequireAllowed(t, "the right to mount", inRoot(debian13, "true").Run())
	d := newDovecot(t, "local.conf", dovecot24Conf+config)
	d.root = debian13
	stock := filepath.Join(debian13, "etc/dovecot")
	Capture(t, exec.Command("cp", "-R", filepath.Join(stock, "dovecot.conf"), filepath.Join(stock, "conf.d"), d.Dir)).Output(t)
	WriteFile(t, filepath.Join(d.Dir, "conf.d", "auth-system.conf.ext"), "")
	return d
}

// inRoot runs a program of another system. The mounts end with it.
func inRoot(root, program string, args ...string) *exec.Cmd {
	const script = `root=$1 temp=$2; shift 2; mkdir -p "$root$temp" &&
		mount --rbind "$temp" "$root$temp" && mount --rbind /dev "$root/dev" && mount --rbind /proc "$root/proc" && exec chroot "$root" "$@"`
	cmd := exec.Command("unshare", append([]string{"--mount", "sh", "-c", script, "sh", root, os.TempDir(), program}, args...)...)
	cmd.Env = append(os.Environ(), "PATH=/usr/sbin:/usr/bin:/sbin:/bin")
	return cmd
}
