package testenv

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
)

// IMAPPassword lets any user into a private Dovecot.
const IMAPPassword = "correct horse 电池"

const dovecotConf = `base_dir = {dir}/run
state_dir = {dir}/state
log_path = /dev/stderr
protocols = imap lmtp
listen = 127.0.0.1
hostname = mx.example.test
postmaster_address = postmaster@example.test
ssl = required
ssl_cert = <{dir}/cert.pem
ssl_key = <{dir}/key.pem
auth_failure_delay = 0
mail_location = maildir:~/Maildir
mail_fsync = never
passdb {
  driver = passwd-file
  args = username_format=anyone {dir}/passwd
}
userdb {
  driver = static
  args = uid=65534 gid=65534 home={dir}/home/%u allow_all_users=yes
}
namespace inbox {
  inbox = yes
  mailbox Junk {
    auto = create
    special_use = \Junk
  }
  mailbox Trash {
    auto = create
    special_use = \Trash
  }
}
service anvil {
  unix_listener anvil-auth-penalty {
    mode = 0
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

// A Dovecot is a private instance. Every user exists, and has the folders
// INBOX, Junk and Trash, which belong to [Nobody].
type Dovecot struct {
	*Process

	TLS, StartTLS string // the addresses of its IMAP server
	LMTP          string
	CAFile        string // its self-signed certificate, for 127.0.0.1
	PasswordFile  string // holds IMAPPassword
	Dir           string // holds dovecot.conf

	t    testing.TB
	root string // of the system that has it; "" for this one
}

// StartDovecot starts a private Dovecot, which requires it and root, with
// config added to its own.
func StartDovecot(t testing.TB, config string) *Dovecot {
	t.Helper()
	d := NewDovecot(t, config)
	d.Start()
	return d
}

// NewDovecot is [StartDovecot] without the start.
func NewDovecot(t testing.TB, config string) *Dovecot {
	t.Helper()
	Require(t, "dovecot")
	return newDovecot(t, "dovecot.conf", dovecotConf+config)
}

func newDovecot(t testing.TB, file, config string) *Dovecot {
	t.Helper()
	RequireRoot(t)
	d := &Dovecot{TLS: FreeAddress(t), StartTLS: FreeAddress(t), LMTP: FreeAddress(t), Dir: Dir(t), t: t}
	d.CAFile, _ = Certificate(t, d.Dir)
	d.PasswordFile = WriteFile(t, filepath.Join(d.Dir, "password"), IMAPPassword+"\n")
	WriteFile(t, filepath.Join(d.Dir, "passwd"), "anyone:{PLAIN}"+IMAPPassword+"\n")
	check(t, os.Mkdir(filepath.Join(d.Dir, "home"), 0o755))
	check(t, os.Chown(filepath.Join(d.Dir, "home"), Nobody, Nobody))
	port := func(address string) string { return address[strings.LastIndex(address, ":")+1:] }
	fill := strings.NewReplacer("{dir}", d.Dir, "{tls}", port(d.TLS), "{starttls}", port(d.StartTLS), "{lmtp}", port(d.LMTP))
	WriteFile(t, filepath.Join(d.Dir, file), fill.Replace(config)+"\n")
	return d
}

// Command prepares a run of a program on the system that has this Dovecot.
func (d *Dovecot) Command(program string, args ...string) *exec.Cmd {
	d.t.Helper()
	if d.root != "" {
		return inRoot(d.root, program, args...)
	}
	return exec.Command(Program(d.t, program), args...)
}

// Start starts the server, and waits until it is up.
func (d *Dovecot) Start() {
	t := d.t
	t.Helper()
	master := d.Command("dovecot", "-F", "-c", d.configPath())
	master.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	d.Process = StartProcess(t, master)
	t.Cleanup(func() { _ = syscall.Kill(-d.PID(), syscall.SIGKILL) }) // its servers too
	d.WaitLog("starting up")
}

func (d *Dovecot) configPath() string { return filepath.Join(d.Dir, "dovecot.conf") }

// Run runs one of Dovecot's tools, such as sievec, on this instance. It must
// succeed.
func (d *Dovecot) Run(tool string, args ...string) string {
	d.t.Helper()
	return Capture(d.t, d.Command(tool, append([]string{"-c", d.configPath()}, args...)...)).Output(d.t)
}

// Maildir returns the path of a user's mail.
func (d *Dovecot) Maildir(user string) string { return filepath.Join(d.Dir, "home", user, "Maildir") }

// A MailClient is a user's IMAP session. All that it does must succeed.
type MailClient struct {
	*imapclient.Client
	t testing.TB
}

// Login opens a session.
func (d *Dovecot) Login(user string) *MailClient {
	d.t.Helper()
	certificate, err := os.ReadFile(d.CAFile)
	check(d.t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	client, err := imapclient.DialTLS(d.TLS, &imapclient.Options{TLSConfig: &tls.Config{RootCAs: roots}})
	check(d.t, err)
	d.t.Cleanup(func() { client.Close() })
	check(d.t, client.Login(user, IMAPPassword).Wait())
	return &MailClient{client, d.t}
}

// MakeFolder creates a folder.
func (c *MailClient) MakeFolder(name string) {
	c.t.Helper()
	check(c.t, c.Create(name, nil).Wait())
}

// Upload puts a message into a folder.
func (c *MailClient) Upload(folder, message string, flags ...imap.Flag) {
	c.t.Helper()
	message = strings.ReplaceAll(message, "\n", "\r\n")
	command := c.Append(folder, int64(len(message)), &imap.AppendOptions{Flags: flags})
	_, err := command.Write([]byte(message))
	check(c.t, err)
	check(c.t, command.Close())
	_, err = command.Wait()
	check(c.t, err)
}

// MoveAll moves every message of a folder.
func (c *MailClient) MoveAll(from, to string) {
	c.t.Helper()
	_, err := c.Select(from, nil).Wait()
	check(c.t, err)
	_, err = c.Move(imap.SeqSet{{Start: 1}}, to).Wait()
	check(c.t, err)
}

// Messages returns the messages of a folder, oldest first, and marks none as seen.
func (c *MailClient) Messages(folder string) (messages []Mail) {
	c.t.Helper()
	status, err := c.Select(folder, &imap.SelectOptions{ReadOnly: true}).Wait()
	check(c.t, err)
	if status.NumMessages == 0 {
		return nil
	}
	fetched, err := c.Fetch(imap.SeqSet{{Start: 1}}, &imap.FetchOptions{BodySection: []*imap.FetchItemBodySection{{Peek: true}}}).Collect()
	check(c.t, err)
	for _, message := range fetched {
		messages = append(messages, Mail(strings.ReplaceAll(string(message.BodySection[0].Bytes), "\r\n", "\n")))
	}
	return messages
}
