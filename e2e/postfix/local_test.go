package postfix

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"bayesmilter/internal/doctor"
	"bayesmilter/internal/testenv"
)

const holding = "shadow = false\n[actions]\nquarantine = 10"

func TestFilteringLocalMailIsAProblemIfItBouncesOrIsHeldByAccident(t *testing.T) {
	const inherited, named = "$smtpd_milters", rightEntry
	d, p, fill := mistake{milters: rightEntry}.build(t)
	for _, c := range []struct {
		list, config string
		want         doctor.Level
	}{
		{dkimMilter, holding, doctor.OK},
		{inherited, "", doctor.Advice},
		{inherited, holding, doctor.Problem},
		{inherited, "[recipients.'example.test']\nquarantine = 10", doctor.Problem},
		{named, holding, doctor.Advice},
		{named, "[actions]\nreject = 15", doctor.Problem},
	} {
		p.Run("postconf", "-e", "non_smtpd_milters="+fill(c.list))
		d.Configure(c.config + fmt.Sprintf("\n[postfix]\nconfig_dir = %q\n", p.ConfigDir))
		if f := finding(t, d, "local-mail"); f.Level != c.want {
			t.Errorf("with %s and %q, want %s: %+v", c.list, c.config, c.want, f)
		}
	}
}

func TestTheDoctorsFixLetsLocalMailThrough(t *testing.T) {
	d, p, _ := mistake{config: holding, milters: rightEntry, main: []string{"non_smtpd_milters = $smtpd_milters"}}.build(t)
	submit := func() {
		sendmail := exec.Command(testenv.Program(t, "sendmail"), "-C", p.ConfigDir, "-f", "cron@example.test", "user@example.test")
		sendmail.Stdin = strings.NewReader("Subject: cron\n\n" + testenv.GTUBE + "\n")
		testenv.Capture(t, sendmail).Output(t)
	}
	submit()
	testenv.Eventually(t, "the mail to be held", func() bool { return len(p.Held()) == 1 })

	shell(t, finding(t, d, "local-mail").Fix)
	// A cleanup process from before the reload may take one more mail.
	testenv.Eventually(t, "local mail to be delivered", func() bool {
		before := len(p.Held())
		submit()
		testenv.Eventually(t, "the mail's fate", func() bool { return len(p.Held())+len(p.Inbox()) > before })
		return len(p.Inbox()) > 0
	})
	if mail := p.Inbox()[0]; mail.Header("X-Spam-Verdict") != "" {
		t.Errorf("still filtered:\n%s", mail)
	}
}
