package dovecot

import (
	"path/filepath"
	"testing"

	"bayesmilter/internal/testenv"
)

func TestTrainOverIMAPGoesOnWhereItStopped(t *testing.T) {
	t.Parallel()
	dovecot := testenv.StartDovecot(t, "")
	client := dovecot.Login(ann)
	for n := range 3 {
		client.Upload("Junk", mail(pills, n))
		client.Upload("INBOX", mail(work, n))
	}
	d := testenv.NewDaemon(t, "")
	train := func(more ...string) testenv.Result {
		return d.Try("", append([]string{"train", "--imap", "imaps://" + ann + "@" + dovecot.TLS, "--imap-ca-file", dovecot.CAFile,
			"--imap-password-file", dovecot.PasswordFile, "--imap-spam", "Junk", "--imap-ham", "INBOX"}, more...)...)
	}

	// Neither a failed run nor a candidate may use up the mail.
	testenv.WantText(t, train("--imap-ham", "Archiv").Stderr, `folder "Archiv"`, "Nothing was learned")
	testenv.WantText(t, train("--spam", d.Dir).Stderr, "--imap-spam")
	testenv.WantText(t, train("--candidate").Output(t), "The candidate has 3 spam and 3 ham")
	d.Run("model", "discard")
	testenv.WantText(t, train().Output(t), "Learned     3 spam, 3 ham")
	testenv.WantText(t, train().Output(t), "no new mail")

	d.Start()
	client.Upload("Junk", mail(pills, 3))
	client.MoveAll("INBOX", "Junk")
	testenv.WantText(t, train().Output(t), "Learned     1 spam, 0 ham", "Relabelled  3 spam")
	testenv.WantText(t, train().Output(t), "no new mail")
	testenv.WantText(t, train("--imap-from-start").Output(t), "7 spam, 0 ham: already learned")

	// The same mail, read from the server's disk.
	testenv.WantText(t, d.Run("train", "--ham", dovecot.Maildir(ann), "--spam", filepath.Join(dovecot.Maildir(ann), ".Junk")),
		"7 spam, 0 ham: already learned")
	d.WantLessons(7, 0)
}
