package postfix

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"bayesmilter/internal/config"
	"bayesmilter/internal/doctor"
	"bayesmilter/internal/testenv"
)

// Other milters, which are down but let mail through.
const (
	dkimMilter  = "{ unix:opendkim/opendkim.sock, default_action=accept }"
	otherMilter = "{ unix:clamav/milter.sock, { connect_timeout = 5s }, default_action=accept }"
	rightEntry  = "{ US, default_action=accept }"
)

// A mistake is a way to set things up wrongly. In its texts US stands for the
// daemon's address, PORT for its port, SMTP for Postfix's address, BACK for a
// free address, and QUEUE and HOME for Postfix's and the daemon's folders.
type mistake struct {
	name     string
	config   string
	milters  string
	main     []string
	postconf []string // -P or -F, and its argument
	master   []string
	chroot   bool
	prepare  string // a shell command

	found      string // the checks that must fire, in order
	unfiltered bool   // real mail shows the mistake
	want       map[string]string
}

func mistakes() []mistake {
	inQueue := `listen = "unix:QUEUE/sockets/bm.sock"` + "\nsocket_group = \"postfix\""
	reinjection := []string{"BACK inet n - n - - smtpd -o content_filter= -o receive_override_options=no_unknown_recipient_checks",
		"smtp unix - - n - - smtp"}
	return []mistake{
		{name: "nothing", milters: dkimMilter + " " + rightEntry, chroot: true},
		{name: "nothing, by another name", milters: "inet:localhost:PORT", main: []string{"milter_default_action = accept"}},
		{name: "not listed", milters: "$signers " + otherMilter, chroot: true,
			main:  []string{"signers = " + dkimMilter, "non_smtpd_milters = $smtpd_milters"},
			found: "listed", unfiltered: true,
			want: map[string]string{"smtpd_milters": "opendkim.sock clamav/milter.sock connect_timeout=5s US", "non_smtpd_milters": "opendkim.sock clamav !US"}},
		{name: "listed twice", milters: rightEntry + " " + otherMilter + " { inet:localhost:PORT, default_action=accept }",
			found: "repeated order", unfiltered: true, want: map[string]string{"smtpd_milters": "clamav US !localhost"}},
		{name: "overridden in master.cf", milters: rightEntry, postconf: []string{"-P", "SMTP/inet/smtpd_milters={unix:clamav/milter.sock,default_action=accept}"},
			found: "listed", unfiltered: true, want: map[string]string{"SMTP/inet/smtpd_milters": "clamav US"}},
		{name: "no_milters", milters: rightEntry, main: []string{"receive_override_options = no_milters, no_address_mappings"},
			found: "listed", unfiltered: true, want: map[string]string{"SMTP/inet/receive_override_options": "no_address_mappings !no_milters"}},
		{name: "Sendmail's spelling", milters: "{ inet:PORT@127.0.0.1, default_action=accept }", found: "listed"},
		{name: "a socket outside the chroot", config: `listen = "unix:HOME/bm.sock"` + "\nsocket_mode = \"0666\"", milters: dkimMilter + "," + rightEntry, chroot: true,
			found: "socket-place", unfiltered: true, want: map[string]string{"smtpd_milters": "opendkim.sock unix:bayesmilter/milter.sock !bm.sock"}},
		{name: "a socket in a private folder", config: `listen = "unix:HOME/private/bm.sock"`, prepare: "mkdir -m 700 HOME/private", milters: rightEntry,
			found: "socket-place", unfiltered: true},
		{name: "the path from outside the chroot", config: inQueue, prepare: "mkdir QUEUE/sockets", milters: rightEntry, chroot: true,
			found: "socket-path", unfiltered: true},
		{name: "the path from inside a chroot", config: inQueue, prepare: "mkdir QUEUE/sockets", milters: "{ unix:/sockets/bm.sock, default_action=accept }",
			found: "socket-path", unfiltered: true},
		{name: "a socket that Postfix may not open", config: `listen = "unix:QUEUE/sockets/bm.sock"` + "\nsocket_mode = \"0600\"", prepare: "mkdir -m 700 QUEUE/sockets",
			milters: "{ unix:sockets/bm.sock, default_action=accept }", chroot: true, found: "socket-access socket-access", unfiltered: true},
		{name: "several at once", milters: "{ US, command_timeout=9s } " + dkimMilter + " " + otherMilter, main: []string{"enable_long_queue_ids = no"},
			found: "default-action order queue-ids", want: map[string]string{"smtpd_milters": "opendkim.sock clamav US command_timeout=9s"}},
		{name: "relays", config: `trusted_networks = ["10.0.0.0/8"]`, milters: rightEntry, prepare: "echo '203.0.113.0/24 OK # office' > HOME/relays",
			main:  []string{"mynetworks = 127.0.0.0/8 [::ffff:127.0.0.0]/104 [::1]/128 10.1.0.0/16, 198.51.100.0/24 !172.16.0.9 172.16.0.0/12 cidr:HOME/relays"},
			found: "relays", want: map[string]string{"trusted_networks": "[10.0.0.0/8 198.51.100.0/24 203.0.113.0/24] !172 !127"}},
		{name: "re-injection", milters: rightEntry, main: []string{"content_filter = smtp:BACK"}, master: reinjection,
			found: "reinjection", want: map[string]string{"BACK/inet/receive_override_options": "no_unknown_recipient_checks no_milters"}},
		{name: "re-injection with a signer", milters: dkimMilter, main: []string{"content_filter = smtp:BACK"}, master: reinjection,
			found: "listed reinjection", want: map[string]string{"BACK/inet/smtpd_milters": "opendkim.sock !US"}},
		{name: "in front of a proxy filter", milters: rightEntry, postconf: []string{"-P", "SMTP/inet/smtpd_proxy_filter=BACK"},
			master: []string{"BACK inet n - n - - smtpd -o content_filter= -o receive_override_options=no_milters"},
			found:  "listed", unfiltered: true},
		{name: "a reject of local mail", config: "[actions]\nreject = 15", milters: dkimMilter + " " + rightEntry, main: []string{"non_smtpd_milters = $smtpd_milters"},
			found: "local-mail", want: map[string]string{"non_smtpd_milters": "opendkim.sock !US"}},
		{name: "local mail, with other mistakes on its list", milters: rightEntry, main: []string{"non_smtpd_milters = US US " + dkimMilter},
			found: "repeated default-action local-mail", want: map[string]string{"non_smtpd_milters": "opendkim.sock !US"}},
		{name: "proof that can be forged", config: `authserv_id = "mx.example.test"`, milters: dkimMilter + " " + rightEntry,
			main: []string{"header_checks = regexp:{{/^X-Old:/ IGNORE}}"}, found: "forged-proof",
			want: map[string]string{"header_checks": "bayesmilter_header_checks X-Old", "nested_header_checks": "X-Old !bayesmilter"}},
		{name: "a rule against forged proof that is skipped", config: `authserv_id = "mx.example.test"`, milters: dkimMilter + " " + rightEntry,
			main:  []string{"header_checks = regexp:{{/^Authentication-Results:/ IGNORE}}", "receive_override_options = no_header_body_checks,no_address_mappings"},
			found: "forged-proof", want: map[string]string{"SMTP/inet/receive_override_options": "no_address_mappings !no_header_body_checks"}},
		{name: "a submission port that cannot take releases", config: digestFrom, milters: rightEntry,
			master: []string{"submission unix n - n - - smtpd -o smtpd_milters="}, found: "digest", want: map[string]string{"submission/unix/smtpd_milters": "US"}},
		{name: "proof from a relay in front", config: `authserv_id = "relay.example.test"`, milters: rightEntry},
		{name: "another filter", milters: "{ unix:rspamd/milter.sock, default_action=accept } " + rightEntry,
			found: "other-filter", want: map[string]string{"smtpd_milters": "rspamd US"}},
	}
}

func TestTheDoctorFindsEachMistakeAndItsCommandsFixIt(t *testing.T) {
	testenv.Require(t, "postfix")
	testenv.RequireRoot(t)
	// The cases mostly wait, for Postfix rests after every change to main.cf.
	var cases sync.WaitGroup
	for _, m := range mistakes() {
		cases.Go(func() { t.Run(m.name, func(t *testing.T) { m.try(t) }) })
	}
	cases.Wait()
}

func (m mistake) try(t *testing.T) {
	d, p, fill := m.build(t)
	if m.unfiltered && filtered(t, d, p) {
		t.Fatal("Postfix does not mind this mistake")
	}
	findings, exit := examine(t, d)
	var fired []string
	for _, f := range findings {
		if f.Level != doctor.OK && f.Check != "ready" {
			fired = append(fired, f.Check)
			shell(t, f.Fix)
			if strings.Contains(f.Note, "restart the daemon") {
				d.Stop()
				d.Address = load(t, d).Listen
				d.Start()
			}
		}
	}
	if got := strings.Join(fired, " "); got != m.found || doctor.Healthy(findings) != (exit == 0) {
		t.Fatalf("found %q, want %q; exit status %d: %+v", got, m.found, exit, findings)
	}

	findings, exit = examine(t, d)
	left := slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Level != doctor.OK && f.Check != "ready" })
	if last := findings[len(findings)-1]; left || exit != 0 || !strings.Contains(last.Text, "scored 1000.0") {
		t.Fatalf("after the fixes, exit status %d: %+v", exit, findings)
	}
	for name, parts := range m.want {
		value := fmt.Sprint(load(t, d).Policy.TrustedNetworks)
		if strings.Contains(name, "/") {
			value = p.Run("postconf", "-Phx", fill(name))
		} else if name != "trusted_networks" {
			value = p.Run("postconf", "-hx", name)
		}
		wantInOrder(t, name, value, strings.Fields(fill(parts)))
	}
	testenv.Eventually(t, "mail to be filtered", func() bool { return filtered(t, d, p) })
	d.Stop()
	if reply := p.Send(testenv.Envelope{}, "Subject: hello\n\nWe are down.\n"); reply.Code != 250 {
		t.Errorf("with the daemon down, Postfix answers %v", reply)
	}
}

func (m mistake) build(t *testing.T) (*testenv.Daemon, *testenv.Postfix, func(string) string) {
	d, back := testenv.NewDaemon(t, ""), testenv.FreeAddress(t)
	places := func(queue, smtp string) func(string) string {
		_, port, _ := strings.Cut(d.Address, "127.0.0.1:")
		return strings.NewReplacer("US", d.Address, "PORT", port, "HOME", d.Dir, "BACK", back, "QUEUE", queue, "SMTP", smtp).Replace
	}
	// Postfix's folder is not known before it starts, but its options may name it.
	d.Configure(places("/{dir}/queue", "")(m.config))
	d.Address = strings.Replace(d.Address, "/{dir}", "{dir}", 1)
	early := func(lines ...string) []string {
		return strings.Split(places("", "")(strings.Join(lines, "\n")), "\n")
	}
	p := testenv.StartPostfix(t, testenv.PostfixOptions{Milter: early(m.milters)[0], Main: early(m.main...), Master: early(m.master...), Chroot: m.chroot})

	d.Configure(places(p.QueueDir, "")(m.config) + fmt.Sprintf("\n[postfix]\nconfig_dir = %q\n", p.ConfigDir))
	fill := places(p.QueueDir, p.Address)
	shell(t, fill(m.prepare))
	if m.postconf != nil {
		p.Run("postconf", m.postconf[0], fill(m.postconf[1]))
		p.Run("postfix", "reload")
		testenv.Eventually(t, "the reload", func() bool { return strings.Contains(p.Log(), "reload -- version") })
	}
	d.Start()
	return d, p, fill
}

// filtered sends a mail, and reports whether it was scored exactly once.
func filtered(t *testing.T, d *testenv.Daemon, p *testenv.Postfix) bool {
	t.Helper()
	before, logged := len(p.Inbox()), strings.Count(d.Log(), "msg=verdict")
	if p.Send(testenv.Envelope{}, "Subject: hello\n\nSee you at noon.\n").Code != 250 {
		return false
	}
	testenv.Eventually(t, "the delivery", func() bool { return len(p.Inbox()) > before })
	header := load(t, d).Policy.VerdictHeader()
	marked := slices.ContainsFunc(p.Inbox(), func(m testenv.Mail) bool { return m.Header(header) != "" })
	return marked && strings.Count(d.Log(), "msg=verdict") == logged+1
}

// wantInOrder checks that value has the parts in order, and lacks those with a "!".
func wantInOrder(t *testing.T, name, value string, parts []string) {
	t.Helper()
	rest := value
	for _, part := range parts {
		ok := false
		if absent, negated := strings.CutPrefix(part, "!"); negated {
			ok = !strings.Contains(value, absent)
		} else {
			_, rest, ok = strings.Cut(rest, part)
		}
		if !ok {
			t.Errorf("%s = %s, want %q", name, value, parts)
			return
		}
	}
}

func examine(t *testing.T, d *testenv.Daemon) (findings []doctor.Finding, exit int) {
	t.Helper()
	result := d.Try("", "doctor", "--json")
	for line := range strings.Lines(result.Stdout) {
		var f doctor.Finding
		if err := json.Unmarshal([]byte(line), &f); err != nil {
			t.Fatal(err)
		}
		findings = append(findings, f)
	}
	return findings, result.Exit
}

func finding(t *testing.T, d *testenv.Daemon, check string) doctor.Finding {
	t.Helper()
	findings, _ := examine(t, d)
	if i := slices.IndexFunc(findings, func(f doctor.Finding) bool { return f.Check == check }); i >= 0 {
		return findings[i]
	}
	return doctor.Finding{Level: doctor.OK}
}

func shell(t *testing.T, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.Env = append(os.Environ(), "PATH=/usr/sbin:"+os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0")
	testenv.Capture(t, cmd).Output(t)
}

func load(t *testing.T, d *testenv.Daemon) *config.Config {
	t.Helper()
	cfg, err := config.Load(d.ConfigPath)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

const withoutPostfix = "\n[postfix]\nconfig_dir = \"absent\"\n"

func TestTheDoctorFindsStateOfTheWrongUser(t *testing.T) {
	testenv.RequireRoot(t)
	d := testenv.NewDaemon(t, withoutPostfix)
	d.Pipe("Subject: hello\n\nSee you at noon.\n", "learn", "ham")
	if err := os.Chown(d.StateDir, testenv.Nobody, -1); err != nil {
		t.Fatal(err)
	}
	f := finding(t, d, "state-owner")
	if f.Level != doctor.Problem || !strings.Contains(f.Text, "belongs to root") {
		t.Fatalf("found %+v", f)
	}
	shell(t, f.Fix)
	if f := finding(t, d, "state-owner"); f.Level != doctor.OK {
		t.Errorf("after the fix: %+v", f)
	}
}

func TestTheDoctorSaysHowToMakeTheModelReady(t *testing.T) {
	d := testenv.NewDaemon(t, withoutPostfix)
	f := finding(t, d, "ready")
	if f.Level != doctor.Advice || !strings.Contains(f.Text, "200 more spam") {
		t.Fatalf("found %+v", f)
	}
	for label, words := range map[string]string{"SPAM": "cheap pills today", "HAM": "minutes of the meeting"} {
		for i := range 200 {
			testenv.WriteFile(t, filepath.Join(d.Dir, label, fmt.Sprint(i, ".eml")), fmt.Sprintf("From: a@example.org\nSubject: %s %d\n\n%[1]s\n", words, i))
		}
	}
	shell(t, "cd "+d.Dir+" && "+f.Fix)
	if f := finding(t, d, "ready"); f.Level != doctor.OK {
		t.Errorf("after the fix: %+v", f)
	}
}

func TestTheDoctorEndsWithGTUBEEvenWithoutPostfix(t *testing.T) {
	d := testenv.NewDaemon(t, "shadow = false\ntrusted_networks = [\"192.0.2.0/24\"]\n[actions]\nreject = 15"+withoutPostfix)
	f := finding(t, d, "gtube")
	if f.Level != doctor.Problem || finding(t, d, "postfix").Level != doctor.Problem {
		t.Fatalf("with neither a daemon nor Postfix: %+v", f)
	}
	d.StartCommand(exec.Command("sh", "-c", "exec "+f.Fix))
	if f := finding(t, d, "gtube"); f.Level != doctor.OK || !strings.Contains(f.Text, "refused: 550") {
		t.Errorf("after the fix: %+v", f)
	}
}
