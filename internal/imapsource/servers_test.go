package imapsource

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bayesmilter/internal/testenv"
)

func TestAMessageThatCannotBeFetchedIsSkippedAndTriedAgain(t *testing.T) {
	for _, onFailure := range []string{"disconnect-immediately", "disconnect-after", "no-after"} {
		t.Run(onFailure, func(t *testing.T) {
			d := testenv.StartDovecot(t, "imap_fetch_failure = "+onFailure)
			ann := d.Login(user)
			for _, subject := range []string{"one", "locked", "locked too", "four"} {
				ann.Upload("Junk", message(subject))
			}
			ann.Upload("INBOX", message("five"))
			chmod := func(mode os.FileMode) {
				for _, path := range testenv.Must(filepath.Glob(d.Maildir(user) + "/.Junk/*/*")) {
					if strings.Contains(string(testenv.Must(os.ReadFile(path))), "locked") {
						testenv.Check(t, os.Chmod(path, mode))
					}
				}
			}
			chmod(0)
			got, bookmarks, err := read(t.Context(), settingsFor(d), nil)
			testenv.Check(t, err)
			if len(got) != 5 {
				t.Errorf("got %q", got)
			}
			testenv.WantText(t, strings.Join(got, "\n"), "Junk#1 spam one", "Junk#2 spam "+skipUnfetched, "Junk#3 spam "+skipUnfetched,
				"Junk#4 spam four", "INBOX#1 ham five")
			chmod(0o600)
			expect(t, settingsFor(d), expect(t, settingsFor(d), bookmarks, "Junk#2 spam locked", "Junk#3 spam locked too"))
		})
	}
}

func TestNamesStayInModifiedUTF7WhereIMAP4rev2IsOnlyOffered(t *testing.T) {
	d := testenv.StartDovecot(t, "imap_capability = +IMAP4rev2")
	folder := filepath.Join(d.Maildir(user), ".&V4NXPpCuTvY-")
	d.Login(user).Upload("Junk", message("发票"))
	testenv.Check(t, os.Rename(filepath.Join(d.Maildir(user), ".Junk"), folder))
	settings := settingsFor(d)
	settings.Spam = []string{"垃圾邮件"}
	expect(t, settings, nil, "垃圾邮件#1 spam 发票")
}

func TestATokenLogsInByEitherMechanism(t *testing.T) {
	for _, mechanism := range []string{"xoauth2", "oauthbearer"} {
		t.Run(mechanism, func(t *testing.T) {
			// Without an OAuth server to ask, Dovecot checks a token as it would a password.
			d := testenv.StartDovecot(t, "auth_mechanisms = plain "+mechanism+"\npassdb {\ndriver = static\nargs = password=eyJ0.b2tlbg\n}")
			d.Login(user).Upload("Junk", message("one"))
			settings := settingsFor(d)
			settings.PasswordFile, settings.TokenFile = "", testenv.WriteFile(t, filepath.Join(d.Dir, "token"), "eyJ0.b2tlbg\r\n")
			expect(t, settings, nil, "Junk#1 spam one")
			testenv.WriteFile(t, settings.TokenFile, "hunter2")
			expectRefusal(t, settings, "may have expired")
			testenv.WriteFile(t, settings.TokenFile, `{"access_token":"hunter2"}`)
			expectRefusal(t, settings, "the access token alone")
		})
	}
}

// serveLike163 opens no folder before ID, and gives NIL for the first of two messages.
func serveLike163(conn net.Conn) {
	defer conn.Close()
	fmt.Fprint(conn, "* OK [CAPABILITY IMAP4rev1 ID] ready\r\n")
	named := false
	for lines := bufio.NewScanner(conn); lines.Scan(); {
		tag, command, _ := strings.Cut(lines.Text(), " ")
		status := "OK done"
		switch is := func(name string) bool { return strings.HasPrefix(command, name) }; {
		case is("CAPABILITY"):
			fmt.Fprint(conn, "* CAPABILITY IMAP4rev1 ID\r\n")
		case is("ID ("):
			named = true
		case is("EXAMINE") && !named:
			status = "NO EXAMINE Unsafe Login"
		case is("EXAMINE"):
			fmt.Fprint(conn, "* 2 EXISTS\r\n* OK [UIDVALIDITY 1] ok\r\n")
		case is("UID SEARCH"):
			fmt.Fprint(conn, "* SEARCH 1 2\r\n")
		case is("UID FETCH"):
			fmt.Fprint(conn, "* 1 FETCH (UID 1 BODY[] NIL)\r\n")
			if !is("UID FETCH 1 ") {
				fmt.Fprintf(conn, "* 2 FETCH (UID 2 BODY[] {%d}\r\n%s)\r\n", len(message("two")), message("two"))
			}
		}
		fmt.Fprintf(conn, "%s %s\r\n", tag, status)
	}
}

func TestTheClientNamesItselfAndCountsAMessageWithoutText(t *testing.T) {
	dir := t.TempDir()
	certFile, keyFile := testenv.Certificate(t, dir)
	listener := testenv.Must(tls.Listen("tcp", "127.0.0.1:0", &tls.Config{
		MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{testenv.Must(tls.LoadX509KeyPair(certFile, keyFile))},
	}))
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			serveLike163(conn)
		}
	}()
	expect(t, Settings{
		URL: "imaps://ann@" + listener.Addr().String(), CAFile: certFile, Spam: []string{"Junk"},
		PasswordFile: testenv.WriteFile(t, filepath.Join(dir, "password"), "secret"),
	}, nil, "Junk#2 spam two", "Junk#1 spam "+skipUnfetched)
}
