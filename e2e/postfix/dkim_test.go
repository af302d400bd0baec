package postfix

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/emersion/go-msgauth/dkim"

	"bayesmilter/internal/testenv"
)

// startOpenDKIM returns the address of an OpenDKIM that signs for example.org
// what comes from 198.51.100.1 and verifies the rest, and the key's DNS record,
// which it reads from a file.
func startOpenDKIM(t *testing.T) (address, record string) {
	program, dir, listen := testenv.Program(t, "opendkim"), testenv.Dir(t), testenv.FreeAddress(t)
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	public, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
	if err != nil {
		t.Fatal(err)
	}
	record = "v=DKIM1; k=rsa; p=" + base64.StdEncoding.EncodeToString(public)
	private := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	host, port, _ := strings.Cut(listen, ":")
	// The simple canonicalization forgives no change at all, not even of a space.
	conf := testenv.WriteFile(t, filepath.Join(dir, "opendkim.conf"), fmt.Sprintf(`Socket inet:%s@%s
Mode sv
Canonicalization simple/simple
Domain example.org
Selector test
KeyFile %s
RequireSafeKeys no
InternalHosts 198.51.100.1
AuthservID mx.example.test
TestPublicKeys %s
`, port, host, testenv.WriteFile(t, filepath.Join(dir, "key"), string(private)),
		testenv.WriteFile(t, filepath.Join(dir, "dns"), "test._domainkey.example.org "+record+"\n")))
	testenv.StartProcess(t, exec.Command(program, "-f", "-x", conf)).Await("OpenDKIM to listen", func() bool { return testenv.Listening("tcp", listen) })
	return "inet:" + listen, record
}

func TestASignedMailStillVerifiesAfterShadowAndAfterTag(t *testing.T) {
	t.Parallel()
	openDKIM, record := startOpenDKIM(t)
	d := testenv.StartDaemon(t, "")
	// OpenDKIM comes last here, so that it verifies what we leave.
	p := testenv.StartPostfix(t, testenv.PostfixOptions{Milter: d.Address + " " + openDKIM})
	signed := string(p.Deliver(testenv.Envelope{Client: "198.51.100.1", Login: "ann"},
		"From: Ann <ann@example.org>\nTo: user@example.test\nDate: Fri, 1 Jan 2027 10:00:00 +0000\n"+
			"Subject:  two spaces,\n\tfolded =?utf-8?B?5L2g5aW9?=\n\nTrailing space \n.dot\n"+testenv.GTUBE+"\n\n"))
	signed = string(testenv.Mail(signed).Without("Return-Path", "X-Original-To", "Delivered-To"))

	for _, c := range []struct {
		config, flag string
		passes       bool
	}{
		{"shadow = true\nsubject_tag = \"[SPAM]\"", "", true},
		{"shadow = false", "YES", true},
		{"shadow = false\nsubject_tag = \"[SPAM]\"", "YES", false}, // why that is off by default
	} {
		d.Reload(c.config)
		mail := p.Deliver(testenv.Envelope{}, "X-Spam-Score: -99.0\n"+signed)
		if mail.Header("X-Spam-Score") != "1000.0" || mail.Header("X-Spam-Flag") != c.flag {
			t.Errorf("with %q the mail is not marked as it should be:\n%s", c.config, mail)
		}
		byOpenDKIM := strings.Contains(mail.Header("Authentication-Results"), "dkim=pass")
		results, err := dkim.VerifyWithOptions(strings.NewReader(strings.ReplaceAll(string(mail), "\n", "\r\n")),
			&dkim.VerifyOptions{LookupTXT: func(string) ([]string, error) { return []string{record}, nil }})
		if err != nil || len(results) != 1 {
			t.Fatalf("verifying: %v, %v\n%s", results, err, mail)
		}
		if asDelivered := results[0].Err == nil; byOpenDKIM != c.passes || asDelivered != c.passes {
			t.Errorf("with %q it passes OpenDKIM: %t, and as delivered: %t; want %t\n%s", c.config, byOpenDKIM, asDelivered, c.passes, mail)
		}
	}

	// In the order that the doctor asks for, OpenDKIM vouches for a sender.
	d.Reload("shadow = false\nauthserv_id = \"mx.example.test\"\n[lists]\nallow = [\"ann@example.org\"]")
	// By itself it would leave all of these forgeries but the first.
	checks := testenv.WriteFile(t, filepath.Join(testenv.Dir(t), "header_checks"), `/^Authentication-Results:.*mx\.example\.test/ IGNORE`+"\n")
	p = testenv.StartPostfix(t, testenv.PostfixOptions{Milter: openDKIM + " " + d.Address, Main: []string{"header_checks = regexp:" + checks}})
	harmless := "From: ann@example.org\nDate: Fri, 1 Jan 2027 10:00:00 +0000\nSubject: hello\n\nSee you at noon.\n"
	genuine := p.Deliver(testenv.Envelope{Client: "198.51.100.1", Login: "ann"}, harmless).Without("Return-Path", "X-Original-To", "Delivered-To")
	messages := map[string]bool{string(genuine): true}
	const dmarc = "; dmarc=pass header.from=example.org"
	for _, forged := range []string{
		": mx.example.test; dkim=pass header.d=example.org",
		": mx.example.test;; dkim=pass header.d=example.org",
		": mx.example.test" + dmarc,
		" : (a comment)\n MX.example.test" + dmarc,
		`: mx."example".test` + dmarc,
		": mx.example.te\u017ft" + dmarc,
	} {
		messages["Authentication-Results"+forged+"\n"+harmless] = false
	}
	for message, allowed := range messages {
		if verdict := p.Deliver(testenv.Envelope{}, message).Header("X-Spam-Verdict"); strings.Contains(verdict, "list=allow") != allowed {
			t.Errorf("verdict %q, want allowed = %t, for:\n%s", verdict, allowed, message)
		}
	}
}
