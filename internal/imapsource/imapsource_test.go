package imapsource

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/emersion/go-imap/v2"

	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
)

const user = "ann@example.test"

func message(subject string) string {
	return "From: bob@example.org\nSubject: " + subject + "\n\nabout " + subject + "\n"
}

func settingsFor(d *testenv.Dovecot) Settings {
	return Settings{
		URL: "imaps://" + user + "@" + d.TLS, PasswordFile: d.PasswordFile, CAFile: d.CAFile,
		Spam: []string{"Junk"}, Ham: []string{"inbox"},
	}
}

// read gives "name label subject" for each message, and the bookmarks afterwards.
func read(ctx context.Context, settings Settings, bookmarks Bookmarks) (got []string, after Bookmarks, err error) {
	s, err := Open(settings, mime.Options{})
	if err != nil {
		return nil, nil, err
	}
	maps.Copy(s.Bookmarks, bookmarks)
	for item, err := range s.Items(ctx) {
		if err != nil {
			return got, s.Bookmarks, err
		}
		what := item.Skip
		if item.Document != nil {
			what = item.Document.Subject
		}
		got = append(got, fmt.Sprint(item.Name, " ", item.Label, " ", what))
	}
	return got, s.Bookmarks, nil
}

func expect(t *testing.T, settings Settings, bookmarks Bookmarks, want ...string) Bookmarks {
	t.Helper()
	got, after, err := read(t.Context(), settings, bookmarks)
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
	return after
}

func TestFoldersAreReadOverBothKindsOfTLSAndLeftAsTheyWere(t *testing.T) {
	d := testenv.StartDovecot(t, "")
	ann := d.Login(user)
	ann.MakeFolder("垃圾邮件")
	ann.Upload("垃圾邮件", message("发票"))
	ann.Upload("INBOX", message("lunch"))
	ann.Upload("INBOX", message("moved"), imap.FlagDeleted)

	settings := settingsFor(d)
	settings.Spam = []string{"Junk", "垃圾邮件", "垃圾邮件"}
	want := []string{"垃圾邮件#1 spam 发票", "INBOX#1 ham lunch", "INBOX#2 ham marked as deleted"}
	expect(t, settings, nil, want...)
	settings.URL = "imap://" + user + "@" + d.StartTLS
	expect(t, settings, nil, want...)

	status, err := ann.Status("INBOX", &imap.StatusOptions{NumUnseen: true}).Wait()
	if err != nil || *status.NumUnseen != 2 {
		t.Errorf("status %+v, %v; want two unseen messages", status, err)
	}
}

func TestReadingGoesOnFromTheBookmarks(t *testing.T) {
	d := testenv.StartDovecot(t, "")
	ann := d.Login(user)
	ann.MakeFolder("Kept")
	ann.Upload("Kept", message("one"))
	settings := settingsFor(d)
	settings.Ham = []string{"Kept"}

	bookmarks := expect(t, settings, nil, "Kept#1 ham one")
	bookmarks = expect(t, settings, bookmarks)
	ann.Upload("Kept", message("two"))
	ann.Upload("Junk", message("three"))
	bookmarks = expect(t, settings, bookmarks, "Junk#1 spam three", "Kept#2 ham two")

	relabelled := settings
	relabelled.Spam, relabelled.Ham = nil, []string{"Junk"}
	expect(t, relabelled, bookmarks, "Junk#1 ham three")

	d.Login("bob").Upload("Junk", message("bob's"))
	bob := settingsFor(d)
	bob.URL = "imaps://bob@" + d.TLS
	bookmarks = expect(t, bob, bookmarks, "Junk#1 spam bob's")

	if err := ann.Delete("Kept").Wait(); err != nil {
		t.Fatal(err)
	}
	ann.MakeFolder("Kept")
	ann.Upload("Kept", message("anew"))
	expect(t, settings, bookmarks, "Kept#1 ham anew")
}

func moved(bookmarks Bookmarks) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(bookmarks)), func(b Bookmark) bool { return b.UID != 0 || b.UIDValidity != 0 })
}

// cutOff relays one connection to address, and drops it after n bytes from there.
func cutOff(t *testing.T, address string, n int64) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		client, err := listener.Accept()
		listener.Close()
		if err != nil {
			return
		}
		defer client.Close()
		server, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		defer server.Close()
		go func() { _, _ = io.Copy(server, client) }()
		_, _ = io.CopyN(client, server, n)
	}()
	return listener.Addr().String()
}

func TestAnInterruptedReadingGivesNoHalfMessageAndMovesNoBookmark(t *testing.T) {
	d := testenv.StartDovecot(t, "")
	ann := d.Login(user)
	ann.Upload("Junk", message("small"))
	ann.Upload("Junk", message("large")+strings.Repeat("more and more words\n", 20000))

	settings := settingsFor(d)
	settings.URL = "imaps://" + user + "@" + cutOff(t, d.TLS, 200_000)
	got, bookmarks, err := read(t.Context(), settings, nil)
	if err == nil || moved(bookmarks) || !slices.Equal(got, []string{"Junk#1 spam small"}) {
		t.Errorf("got %q, bookmarks %v, error %v", got, bookmarks, err)
	}

	s, err := Open(settingsFor(d), mime.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, err := range s.Items(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		break
	}
	if done, total := s.Progress(); done != 1 || total != 2 || moved(s.Bookmarks) {
		t.Errorf("progress %d of %d, bookmarks %v", done, total, s.Bookmarks)
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := read(cancelled, settingsFor(d), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
}

func expectRefusal(t *testing.T, settings Settings, want string) {
	t.Helper()
	_, _, err := read(t.Context(), settings, nil)
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got the error %v, want one with %q and no password", err, want)
	}
}

func TestFailuresAtTheServerNameTheRemedy(t *testing.T) {
	d := testenv.StartDovecot(t, "")
	wrong := testenv.WriteFile(t, filepath.Join(d.Dir, "wrong"), "hunter2")
	for want, change := range map[string]func(*Settings){
		"give it as --imap-ca-file":                func(s *Settings) { s.CAFile = "" },
		"; if the site has its own":                func(s *Settings) { s.CAFile, s.URL = "", "imap://ann@"+d.StartTLS },
		"wanted to match localhost":                func(s *Settings) { s.URL = strings.Replace(s.URL, "127.0.0.1", "localhost", 1) },
		"takes STARTTLS, write imap://":            func(s *Settings) { s.URL = "imaps://ann@" + d.StartTLS },
		"logging in as " + user:                    func(s *Settings) { s.PasswordFile = wrong },
		`the account has "INBOX", "Junk", "Trash"`: func(s *Settings) { s.Spam = []string{"Spam"} },
	} {
		settings := settingsFor(d)
		change(&settings)
		expectRefusal(t, settings, want)
	}
}

func TestThePasswordIsNeverSentWithoutTLS(t *testing.T) {
	d := testenv.StartDovecot(t, "ssl = no\ndisable_plaintext_auth = no")
	settings := settingsFor(d)
	settings.URL = "imap://ann@" + d.StartTLS
	expectRefusal(t, settings, "STARTTLS")
	d.WaitLog("no auth attempts")
}

func TestBadSettingsAreRefusedBeforeConnecting(t *testing.T) {
	file := func(content string) string { return testenv.WriteFile(t, filepath.Join(t.TempDir(), "file"), content) }
	for want, change := range map[string]func(*Settings){
		"name the IMAP account":  func(s *Settings) { s.URL = "" },
		"takes imaps://USER@":    func(s *Settings) { s.URL = "imaps://127.0.0.1" },
		"for STARTTLS":           func(s *Settings) { s.URL = "imaps://ann:hunter2 @127.0.0.1" },
		"holds a password":       func(s *Settings) { s.URL = "imaps://ann:hunter2@127.0.0.1" },
		"ends with the host":     func(s *Settings) { s.URL += "/Junk" },
		"needs --imap-password":  func(s *Settings) { s.PasswordFile = "" },
		"alone, on one line":     func(s *Settings) { s.PasswordFile = file("ann\nhunter2\n") },
		"holds no certificate":   func(s *Settings) { s.CAFile = s.PasswordFile },
		"needs folders":          func(s *Settings) { s.Spam = nil },
		"as both --imap-spam an": func(s *Settings) { s.Ham = s.Spam },
	} {
		settings := Settings{URL: "imaps://ann@127.0.0.1", PasswordFile: file("hunter2"), Spam: []string{"Junk"}}
		change(&settings)
		if _, err := Open(settings, mime.Options{}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got the error %v, want one with %q and no password", err, want)
		}
	}
}
