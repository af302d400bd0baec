package dovecot

import (
	"fmt"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

func TestReportsOnAMailboxHostCountOnEveryMXForTheUserAndTheirAliases(t *testing.T) {
	t.Parallel()
	const alias, other = "orders@example.test", "dan@example.test"
	redis := testenv.StartRedis(t)
	common := fmt.Sprintf("shadow = false\nactions.quarantine = 900\nquarantine.digest_from = 'postmaster@example.test'\ncluster.url = 'redis://%s'\n", redis.Address)
	host, dovecot := startSite(t, testenv.ReportsOnly+common+"postfix.config_dir = '/nonexistent'", "")
	testenv.Eventually(t, "the doctor to miss the MXs", func() bool { return strings.Contains(host.Try("", "doctor").Stdout, "No other host") })
	scorer, spare := testenv.StartDaemon(t, common), testenv.StartDaemon(t, common)
	postfix := testenv.StartPostfix(t, testenv.PostfixOptions{Milter: scorer.Address,
		Main: []string{"virtual_transport = lmtp:inet:" + dovecot.LMTP, "virtual_alias_maps = inline:{" + alias + "=" + ann + "}"}})
	host.Run("train", "--ham", mbox(t, work, 200), "--spam", mbox(t, pills, 200))
	testenv.Eventually(t, "the training to spread", func() bool { return strings.Contains(scorer.Run("status"), "200 spam, 200 ham") })

	offer := func(n int) string { return "List-Id: <offers.example.org>\n" + mail(work, n) }
	for n := range 3 {
		postfix.Send(testenv.Envelope{To: []string{alias}}, offer(n))
	}
	client := dovecot.Login(ann)
	testenv.Eventually(t, "the deliveries", func() bool { return len(client.Messages("INBOX")) == 3 })

	t.Log("The only host that knows the envelopes is down while Ann reports.")
	scorer.Stop()
	client.MoveAll("INBOX", "Junk")
	tags := func(d *testenv.Daemon, to string) bool {
		return strings.Contains(d.Pipe(offer(9), "scan", "--recipient", to), "tag")
	}
	testenv.Eventually(t, "her reports to count", func() bool { return tags(spare, ann) })
	scorer.Start()
	for _, mx := range []*testenv.Daemon{scorer, spare} {
		testenv.Eventually(t, "her reports to count for her alias", func() bool { return tags(mx, alias) })
		if tags(mx, other) {
			t.Error("they count for another user")
		}
	}
	postfix.Send(testenv.Envelope{To: []string{alias}}, offer(3))
	testenv.Eventually(t, "the next offer to land in Junk", func() bool { return len(client.Messages("Junk")) == 4 })

	t.Log("Nothing on the mailbox host asks for Postfix.")
	testenv.WantText(t, spare.Run("status"), "(reports only)")
	testenv.Eventually(t, "a clean bill", func() bool { return host.Try("", "doctor").Exit == 0 })
	for command, want := range map[string]string{
		"status": "for users' reports only", "doctor": "Reports reach the other hosts", "report": "on an MX",
		"config check": "only takes reports", "quarantine digest": "Each MX sends its own",
	} {
		r := host.Try("", strings.Fields(command)...)
		if testenv.WantText(t, r.Output(t), want); r.Stderr != "" || strings.Contains(r.Stdout, "Postfix") {
			t.Errorf("%s says: %+v", command, r)
		}
	}
	host.Stop()
	testenv.WantText(t, host.Try("", "doctor").Stdout, "Nothing listens on", "reports reach no MX")
}
