package dovecot

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"bayesmilter/internal/testenv"
)

// startPostfix starts a Postfix that asks the daemon and delivers to Dovecot.
// deliver returns the score that a message arrives with, and its folder. It
// releases what is held.
func startPostfix(t *testing.T, d *testenv.Daemon, dovecot *testenv.Dovecot) (deliver func(to, message string) (float64, string)) {
	return startPostfixWith(t, d, dovecot, nil)
}

// startPostfixWith is startPostfix with the mailboxes that aliases lead to.
func startPostfixWith(t *testing.T, d *testenv.Daemon, dovecot *testenv.Dovecot, aliases map[string]string) func(to, message string) (float64, string) {
	settings := []string{"virtual_transport = lmtp:inet:" + dovecot.LMTP, "virtual_alias_maps ="}
	for alias, mailbox := range aliases {
		settings[1] += " inline:{" + alias + "=" + mailbox + "}"
	}
	postfix := testenv.StartPostfix(t, testenv.PostfixOptions{Milter: d.Address, Main: settings})
	return func(to, message string) (score float64, folder string) {
		t.Helper()
		reply := postfix.Send(testenv.Envelope{To: []string{to}}, message)
		if reply.QueueID() == "" {
			t.Fatalf("Postfix answered %v", reply)
		}
		for _, id := range postfix.Held() {
			postfix.Run("postsuper", "-H", id)
			postfix.Run("postqueue", "-i", id)
		}
		client := dovecot.Login(cmp.Or(aliases[to], to))
		defer client.Close()
		var found testenv.Mail
		testenv.Eventually(t, "the delivery", func() bool {
			for _, folder = range []string{"INBOX", "Junk"} {
				for _, found = range client.Messages(folder) {
					if strings.Contains(strings.Join(found.Headers("Received"), " "), reply.QueueID()) {
						return true
					}
				}
			}
			return false
		})
		score, err := strconv.ParseFloat(found.Header("X-Spam-Score"), 64)
		testenv.Check(t, err)
		return score, folder
	}
}

func TestMovesTeachTheFilterAndARollbackUndoesABadImport(t *testing.T) {
	t.Parallel()
	d, dovecot := startSite(t, "shadow = false", "")
	deliver := startPostfix(t, d, dovecot)
	d.Run("train", "--ham", mbox(t, work, 200), "--spam", mbox(t, pills, 200))
	client := dovecot.Login(ann)
	// Ann's score for one and the same mail, which nobody teaches.
	nextCruise := func() float64 {
		var scanned struct{ Score float64 }
		testenv.Check(t, json.Unmarshal([]byte(d.Pipe(mail(cruises, 2), "scan", "--json", "--recipient", ann)), &scanned))
		return scanned.Score
	}

	before := nextCruise()
	if _, folder := deliver(ann, mail(cruises, 1)); folder != "INBOX" {
		t.Fatalf("an unknown kind of mail went to %s", folder)
	}
	client.MoveAll("INBOX", "Junk")
	d.WantLessons(201, 200)
	reported := nextCruise()
	if reported <= before {
		t.Errorf("the move to Junk took the score from %.1f to %.1f", before, reported)
	}

	client.MoveAll("Junk", "INBOX")
	d.WantLessons(200, 201)
	undone := nextCruise()
	if undone > before {
		t.Errorf("the move back left the score at %.1f, above the first %.1f", undone, before)
	}

	if score, folder := deliver(ann, mail(pills, 1)); folder != "Junk" {
		t.Fatalf("spam of score %.1f went to %s", score, folder)
	}
	client.MoveAll("Junk", "Trash")
	d.WantLessons(200, 201)

	d.Run("train", "--spam", mbox(t, cruises, 50))
	spoiled, folder := deliver("bob@example.test", mail(cruises, 2))
	if folder != "Junk" {
		t.Errorf("after the bad import, mail of score %.1f went to %s", spoiled, folder)
	}
	d.Run("model", "rollback")
	d.WantLessons(200, 201)
	if restored := nextCruise(); restored != undone {
		t.Errorf("the rollback gave the score %.1f, want %.1f", restored, undone)
	}

	testenv.WantText(t, d.Run("forget", "--user", ann), "Forgot 1 ")
	d.WantLessons(200, 200)
	wantNoComplaint(t, dovecot)
	t.Logf("at first %.1f, reported %.1f, moved back %.1f, after the bad import %.1f", before, reported, undone, spoiled)
}

func TestASendersOwnFlagFilesNothingInShadow(t *testing.T) {
	t.Parallel()
	d, dovecot := startSite(t, "", "")
	deliver := startPostfix(t, d, dovecot)
	forged := "X-Spam-Flag: YES\nX-Spam-Verdict: action=tag; mode=enforce\n" + mail(work, 1)
	for _, message := range []string{forged, mail(pills, 1) + testenv.GTUBE + "\n"} {
		if score, folder := deliver(ann, message); folder != "INBOX" {
			t.Errorf("mail of score %.1f went to %s", score, folder)
		}
	}
}

func TestReleasedMailGoesToTheInbox(t *testing.T) {
	t.Parallel()
	d, dovecot := startSite(t, "shadow = false\nactions.quarantine = 10", "")
	if score, folder := startPostfix(t, d, dovecot)(ann, mail(pills, 1)+testenv.GTUBE+"\n"); score < 10 || folder != "INBOX" {
		t.Errorf("mail of score %.1f went to %s", score, folder)
	}
}

func TestOnlyAMoveToAFolderOfGoodMailIsHam(t *testing.T) {
	t.Parallel()
	d, dovecot := startSite(t, "", "namespace inbox {\n mailbox Papierkorb {\n special_use = \\Trash\n }\n}")
	client := dovecot.Login(ann)
	var spam, ham int64
	for i, test := range []struct {
		folder string
		isHam  bool
	}{
		{"Trash", false}, {"Papierkorb", false}, {"Deleted Items", false}, {"已删除", false}, {"Junk.2023", false}, {"Spam", false},
		{"INBOX", true}, {"Archive.2024", true}, {"工作", true}, {"Not Spam", true},
	} {
		if test.folder != "Trash" && test.folder != "INBOX" {
			client.MakeFolder(test.folder)
		}
		client.Upload("Junk", mail(cruises, i))
		d.WantLessons(spam+1, ham)
		client.MoveAll("Junk", test.folder)
		if test.isHam {
			ham++
		} else {
			spam++
		}
		t.Log("moved to", test.folder)
		d.WantLessons(spam, ham)
		wantMessages(t, client, test.folder, 1)
	}
	client.MoveAll("Trash", "INBOX")
	d.WantLessons(spam, ham)
	wantNoComplaint(t, dovecot)
}

func TestAMoveSucceedsWhateverBecomesOfItsReport(t *testing.T) {
	t.Parallel()
	d, dovecot := startSite(t, "", "")
	client := dovecot.Login(ann)
	client.Upload("Junk", mail(cruises, 1)+strings.Repeat("more than a socket holds\n", 40000))
	client.MoveAll("Junk", "INBOX")
	d.WantLessons(0, 1)

	d.Signal(syscall.SIGSTOP)
	client.MoveAll("INBOX", "Junk")
	wantMessages(t, client, "Junk", 1)
	dovecot.WaitLog("the spam report of " + ann + " was not learned")

	d.Kill()
	client.MoveAll("Junk", "INBOX")
	wantMessages(t, client, "INBOX", 1)
	wantMessages(t, client, "Junk", 0)
	dovecot.WaitLog("the ham report of " + ann + " was not learned")
}

func TestTheShippedConfigKeepsTheSitesPlugins(t *testing.T) {
	t.Parallel()
	_, dovecot := startSite(t, "", "mail_plugins = quota\nprotocol imap {\n mail_plugins = $mail_plugins imap_quota\n}")
	testenv.WantText(t, dovecot.Run("doveconf", "-f", "protocol=imap", "mail_plugins"), "quota imap_quota imap_sieve")
}
