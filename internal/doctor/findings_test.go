package doctor

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bayesmilter/internal/config"
	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/postfix"
	"bayesmilter/internal/testenv"
)

// A setup is config files that no server reads, so it needs no root. In its
// texts US is our entry for a list of milters, and DIR the folder of the files.
type setup struct {
	name, config, main, master string
	files                      map[string]string
	history                    []history.Record
	noHistory                  bool

	want string   // "check:level" for each finding
	says []string // parts of their texts and fixes; those with a "!" must be absent
}

const (
	mainCF = `compatibility_level = 3.6
myhostname = mx.example.test
virtual_mailbox_domains = example.test
mynetworks = 127.0.0.0/8
alias_maps =
enable_long_queue_ids = yes
milter_default_action = accept
`
	holding   = "actions.quarantine = 10\nquarantine.digest_from = 'postmaster@example.test'\n"
	verifying = "authserv_id = 'mx.example.test'\n"
)

func (s setup) build(t *testing.T) *exam {
	t.Helper()
	testenv.Require(t, "postconf")
	dir := t.TempDir()
	fill := strings.NewReplacer("US", "inet:127.0.0.1:8897", "DIR", dir).Replace
	write := func(name, text string) {
		// Postfix waits for a fresh file to cool down before it reads it.
		past := time.Now().Add(-time.Minute)
		testenv.Check(t, os.Chtimes(testenv.WriteFile(t, filepath.Join(dir, name), fill(text)+"\n"), past, past))
	}
	if !strings.Contains(s.main, "smtpd_milters") {
		s.main += "\nsmtpd_milters = US"
	}
	write("main.cf", mainCF+s.main)
	write("master.cf", "smtp inet n - n - - smtpd\ncleanup unix n - n - 0 cleanup\n"+s.master)
	for name, text := range s.files {
		write(name, text)
	}
	cfg := testenv.Must(config.Parse(filepath.Join(dir, "b.toml"), []byte(s.config)))
	e := &exam{Installation: Installation{Config: cfg, Program: "bayesmilter"}, instance: postfix.Instance{ConfigDir: dir}, address: parseAddress(cfg.Listen)}
	e.postfix = testenv.Must(e.instance.Config(t.Context()))
	if !s.noHistory {
		e.Search = func(q history.Query) (history.Page, error) {
			other := func(r history.Record) bool { return !strings.HasPrefix(r.Client, q.Client) }
			return history.Page{Records: slices.DeleteFunc(slices.Clone(s.history), other)}, nil
		}
	}
	return e
}

func (s setup) check(t *testing.T, checks []check) {
	t.Helper()
	var got []string
	var said string
	for _, c := range checks {
		for _, f := range c.run() {
			if c.name != "authserv-id" { // which reads this machine's own files
				got, said = append(got, c.name+":"+string(f.Level)), said+fmt.Sprintln(f.Text, f.Fix, f.Note)
			}
		}
	}
	if strings.Join(got, " ") != s.want {
		t.Fatalf("found %q, want %q:\n%s", got, s.want, said)
	}
	for _, part := range s.says {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(said, part) == absent {
			t.Errorf("%q should be there: %t, in:\n%s", part, !absent, said)
		}
	}
}

func mailFrom(client, sender, recipient string, action policy.Action) history.Record {
	return history.Record{Client: client, Sender: sender, Recipients: []string{recipient}, Verdict: policy.Verdict{Action: action}}
}

func TestFindingsAboutPostfix(t *testing.T) {
	const (
		dkim      = "smtpd_milters = inet:127.0.0.1:8891 US\n"
		deleteAll = "header_checks = regexp:{{/^Authentication-Results:/ IGNORE}}\n"
		spf       = "smtpd_recipient_restrictions = check_policy_service unix:private/policy\n"
		spawn     = "policy unix - n n - 0 spawn user=nobody argv=/usr/bin/policyd-spf DIR/spf.conf"
	)
	asAR, asReceived := map[string]string{"spf.conf": "#Header_Type = SPF\nHeader_Type = AR"}, map[string]string{"spf.conf": "#Header_Type = AR"}
	webmail := mailFrom("127.0.0.1", "ann@example.test", "customer@example.org", policy.Tag)
	fetched := mailFrom("127.0.0.1", "friend@example.org", "ann@example.test", policy.None)
	for _, s := range []setup{
		{name: "nothing"},
		{name: "not listed", main: "smtpd_milters = unix:clamav", want: "listed:problem", says: []string{"unix:clamav,{inet:127.0.0.1:8897,default_action=accept}"}},
		{name: "listed twice", main: "smtpd_milters = US inet:localhost:8897", want: "repeated:problem"},
		{name: "mail is deferred while we are down", main: "smtpd_milters = {US, default_action=tempfail}", want: "default-action:problem"},
		{name: "a socket outside the chroot", config: "listen = 'unix:/run/b.sock'", master: "25 inet n - y - - smtpd", want: "socket-place:problem"},
		{name: "scored again after a content filter", main: "content_filter = smtp:[127.0.0.1]:10024",
			master: "127.0.0.1:10025 inet n - n - - smtpd -o content_filter=", want: "reinjection:problem other-filter:advice"},
		{name: "local mail", main: "smtpd_milters = US\nnon_smtpd_milters = $smtpd_milters", config: holding, want: "local-mail:problem"},

		{name: "a scanner after us", main: "smtpd_milters = US unix:clamav", want: "order:advice"},
		{name: "a scanner that held mail skips", main: "smtpd_milters = US unix:clamav", config: holding, want: "order:problem", says: []string{"=unix:clamav,{inet"}},
		{name: "rspamd after us", main: "smtpd_milters = US inet:localhost:11332", config: "header_prefix = 'X-Bayes-'", want: "order:problem", says: []string{"DKIM"}},

		{name: "forged proof", config: verifying, main: dkim, want: "forged-proof:problem", says: []string{"IGNORE", "!DUNNO"}},
		{name: "forged proof beside greylisting", config: verifying, main: dkim + "smtpd_recipient_restrictions = check_policy_service inet:127.0.0.1:10023",
			want: "forged-proof:problem", says: []string{"!DUNNO"}},
		{name: "forged proof beside an unknown policy service", config: verifying, main: dkim + "smtpd_recipient_restrictions = check_policy_service { inet:127.0.0.1:9, timeout=1s }",
			want: "forged-proof:problem", says: []string{"DUNNO", "delete that rule"}},
		{name: "the SPF result deleted before a verifier that we do not know", config: verifying, master: spawn, files: asAR, want: "forged-proof:problem", says: []string{"DUNNO"},
			main: "smtpd_milters = inet:127.0.0.1:7 US\nheader_checks = regexp:{{/^Authentication-Results:/ IGNORE}}\n" + spf},
		{name: "forged proof beside policyd-spf", config: verifying, main: dkim + spf, master: spawn, files: asAR, want: "forged-proof:problem", says: []string{"DUNNO"}},
		{name: "policyd-spf's header is deleted", config: verifying, main: dkim + spf + deleteAll, master: spawn, files: asAR,
			want: "forged-proof:problem", says: []string{"may reject, good mail", "DUNNO"}},
		{name: "policyd-spf writes Received-SPF", config: verifying, main: dkim + spf + deleteAll, master: spawn, files: asReceived},
		{name: "SPF results are kept for nobody", config: verifying, main: dkim + "header_checks = regexp:DIR/checks",
			files: map[string]string{"checks": spareSPF + "\n/^Authentication-Results:/ IGNORE"}, want: "forged-proof:problem", says: []string{"!DUNNO"}},
		{name: "a verifier behind a content filter", config: verifying, main: dkim + "content_filter = scan:",
			master: "127.0.0.1:10025 inet n - n - - smtpd -o content_filter= -o smtpd_milters=inet:127.0.0.1:8893",
			want:   "forged-proof:problem", says: []string{"10025/inet/receive_override_options=no_header_body_checks"}},
		{name: "a proxy filter that may verify", config: verifying, main: dkim + "smtpd_proxy_filter = 127.0.0.1:9",
			master: "127.0.0.1:10025 inet n - n - - smtpd -o smtpd_proxy_filter=", want: "forged-proof:advice", says: []string{"!IGNORE"}},

		{name: "webmail is tagged", history: []history.Record{webmail}, want: "own-mail:problem", says: []string{"trusted_networks 127.0.0.1"}},
		{name: "a program writes to a colleague", history: []history.Record{mailFrom("::1", "erp@example.test", "ann@example.test", policy.None)},
			want: "own-mail:advice", says: []string{"trusted_networks ::1"}},
		{name: "webmail is trusted", config: "trusted_networks = ['127.0.0.1']", history: []history.Record{webmail}},
		{name: "fetchmail alone", history: []history.Record{fetched}},
		{name: "webmail beside fetchmail", history: []history.Record{webmail, fetched}, want: "own-mail:problem", says: []string{"log in", "!config set"}},
		{name: "no history to tell by", noHistory: true, want: "own-mail:advice"},
		{name: "webmail, an office and a backup MX", main: "mynetworks = 127.0.0.0/8 198.51.100.0/24 203.0.113.0/24",
			history: []history.Record{webmail, mailFrom("203.0.113.5", "friend@example.org", "ann@example.test", policy.None)},
			want:    "own-mail:problem relays:advice", says: []string{"trusted_networks 127.0.0.1 198.51.100.0/24", "!203.0.113"}},

		{name: "no digest", config: "actions.quarantine = 10", want: "digest:advice", says: []string{"digest_from postmaster@example.test"}},
		{name: "a digest from elsewhere", config: "quarantine.digest_from = 'a@example.org'", want: "digest:problem"},
		{name: "submission without us", config: holding, master: "submission inet n - n - - smtpd -o receive_override_options=no_milters", want: "digest:problem"},
	} {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			s.check(t, s.build(t).postfixChecks(t.Context()))
		})
	}
}

func TestFindingsAboutSieve(t *testing.T) {
	testenv.Require(t, "doveconf", "sievec")
	const (
		dovecot = "mail_home = DIR/%d/%n\nplugin {\nsieve = file:~/sieve;active=~/.dovecot.sieve\nsieve_before = DIR/before\nsieve_after = DIR/file-spam.sieve\n}"
		user    = "example.test/ann/.dovecot.sieve"
		numeric = `header :value "ge" :comparator "i;ascii-numeric" "X-Spam-Score" "5"`
	)
	ours := string(testenv.Must(os.ReadFile(filepath.Join(testenv.Root(t), "configs", "dovecot", filingScript))))
	for _, s := range []setup{
		{name: "nothing", files: map[string]string{user: "keep;"}},
		{name: "a user's numeric rule", files: map[string]string{user: "if " + numeric + " { discard; }"}, want: "sieve-score:problem", says: []string{user, "X-Bayes-", "sed"}},
		{name: "the site's numeric rule", files: map[string]string{"before/spam.sieve": "if " + strings.ToLower(numeric) + "\n{ discard; }"}, want: "sieve-score:problem"},
		{name: "a guarded rule", files: map[string]string{user: `if allof (not header :matches "X-Spam-Score" "-*", ` + numeric + ") { discard; }"}},
		{name: "a rule in a comment", files: map[string]string{user: "# if " + numeric + " { keep; stop; }"}},
		{name: "keep and stop", files: map[string]string{user: "if true {\n keep;\n stop;\n}"}, want: "sieve-keep:advice", says: []string{`fileinto "INBOX"`}},
		{name: "another prefix", config: "header_prefix = 'X-Bayes-'", files: map[string]string{user: "if " + numeric + " { discard; }"}, want: "sieve-prefix:problem"},
	} {
		t.Run(s.name, func(t *testing.T) {
			s.files["dovecot.conf"], s.files[filingScript] = dovecot, ours
			e := s.build(t)
			t.Setenv("CONFIG_FILE", filepath.Join(e.instance.ConfigDir, "dovecot.conf"))
			e.scripts = sieveScripts(t.Context())
			s.check(t, []check{{"sieve-prefix", "", e.sievePrefix}, {"sieve-score", "", e.sieveScore}, {"sieve-keep", "", e.sieveKeep}})

			for _, f := range e.sievePrefix() {
				testenv.Capture(t, exec.Command("sh", "-c", f.Fix)).Output(t)
				if e.scripts = sieveScripts(t.Context()); e.scriptsWith(func(text string) bool { return strings.Contains(text, `"X-Spam-Flag"`) }) != "" || e.sievePrefix() != nil {
					t.Errorf("after %s: %+v", f.Fix, e.scripts)
				}
			}
		})
	}
}

func TestTheManualGivesTheDoctorsRuleForSPF(t *testing.T) {
	testenv.WantText(t, string(testenv.Must(os.ReadFile(filepath.Join(testenv.Root(t), "docs", "configuration.md")))), spareSPF)
}
