package dovecot

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

// fillMailbox gives a user mail that they have read and sorted.
func fillMailbox(t *testing.T, dovecot *testenv.Dovecot, user string, first, count int) {
	t.Helper()
	for n := first; n < first+count; n++ {
		name := fmt.Sprintf("1704101400.M%d.mx:2,S", n)
		testenv.WriteFile(t, filepath.Join(dovecot.Maildir(user), ".Archive", "cur", name), mail(work, n))
		testenv.WriteFile(t, filepath.Join(dovecot.Maildir(user), ".Junk", "cur", name), mail(pills, 10_000+n))
	}
	const complete = `cd "$0"; for folder in . .Archive .Junk; do mkdir -p $folder/cur $folder/new $folder/tmp; done; chown -R "$1" ..`
	testenv.Capture(t, exec.Command("sh", "-ec", complete, dovecot.Maildir(user), fmt.Sprint(testenv.Nobody))).Output(t)
}

func TestFromAnUntrainedInstallToAHeldMailInItsOneUsersInbox(t *testing.T) {
	const bob, cat = "bob@example.test", "cat@example.test"
	for _, v := range versions {
		t.Run(v.name, func(t *testing.T) {
			t.Parallel()
			d, dovecot := v.startInstalled(t, "", "")
			postfix := testenv.StartPostfix(t, testenv.PostfixOptions{Milter: d.Address, Main: []string{"virtual_transport = lmtp:inet:" + dovecot.LMTP}})
			awaitDeliveries := func(n int) {
				t.Helper()
				testenv.Eventually(t, "the deliveries", func() bool { return strings.Count(postfix.Log(), "status=sent") >= n })
			}

			t.Log("The postmaster trains on the mail store, and turns on quarantine and its digest.")
			for i, user := range []string{ann, bob, cat} {
				fillMailbox(t, dovecot, user, 100*i, 80)
			}
			testenv.WantText(t, d.Run("status"), "not ready")
			d.Run("train", "--mailboxes", filepath.Join(dovecot.Dir, "home"))
			d.WantLessons(240, 240)
			for key, value := range map[string]string{
				"shadow": "false", "actions.quarantine": "8", "quarantine.digest_from": "postmaster@example.test", "postfix.config_dir": postfix.ConfigDir,
			} {
				d.Run("config", "set", key, value)
			}
			d.Run("reload")

			t.Log("A pharmacy's mail, which Ann wants, is held for her and Bob.")
			fromPharmacy := func(n int) string {
				return "From: Corner Pharmacy <orders@pharmacy.example>\n" + string(testenv.Mail(mail(pills, n)).Without("From"))
			}
			score := func(user string) string { return d.Try(fromPharmacy(2), "scan", "--recipient", user).Stdout }
			before := score(ann)
			id := postfix.Send(testenv.Envelope{To: []string{ann, bob}}, fromPharmacy(1)).QueueID()
			testenv.WantText(t, d.Run("quarantine", "list", "--recipient", ann, "pharmacy"), id)

			t.Log("She finds it in her digest, and follows the link.")
			d.Run("quarantine", "digest")
			awaitDeliveries(2)
			client := dovecot.Login(ann)
			wantMessages(t, client, "INBOX", 1)
			digest := client.Messages("INBOX")[0]
			testenv.WantText(t, digest.Text(), "Corner Pharmacy")
			request := digest.Mailtos()[0]
			if reply := postfix.Send(testenv.Envelope{From: ann, Login: ann, To: []string{request.Header("To")}}, string(request)); reply.Code != 250 {
				t.Fatalf("her request gets %v", reply)
			}

			t.Log("It reaches her inbox and nobody else's, and the filter has learned for her.")
			awaitDeliveries(3)
			if inbox := client.Messages("INBOX"); len(inbox) != 2 || inbox[1].Header("Message-ID") != "<1@example.org>" {
				t.Fatalf("her inbox holds %q", inbox)
			}
			wantMessages(t, dovecot.Login(bob), "INBOX", 1) // his digest
			wantMessages(t, dovecot.Login(cat), "INBOX", 0)
			wantMessages(t, dovecot.Login("postmaster@example.test"), "INBOX", 0)
			testenv.WantText(t, d.Run("quarantine", "list", "--recipient", bob), id)
			testenv.WantText(t, d.Run("quarantine", "list", "--recipient", ann), "Nothing matches")
			testenv.WantText(t, d.Run("reporters"), ann)
			if after := score(ann); after == before || after == score(bob) {
				t.Errorf("the pharmacy's next mail scored %s, and now %s for Ann and %s for Bob", before, after, score(bob))
			}
			wantNoComplaint(t, dovecot)
		})
	}
}
