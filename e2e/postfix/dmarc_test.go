package postfix

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"bayesmilter/internal/doctor"
	"bayesmilter/internal/testenv"
)

// serveTXT runs a name server on loopback that knows one record, and returns its address.
func serveTXT(t *testing.T, name, text string) string {
	host := fmt.Sprintf("127.53.%d.%d", os.Getpid()>>8&0xff, os.Getpid()&0xff) // resolv.conf names no port
	conn := testenv.Must(net.ListenPacket("udp", host+":53"))
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		packet := make([]byte, 1500)
		for n, from, err := conn.ReadFrom(packet); err == nil; n, from, err = conn.ReadFrom(packet) {
			var m dnsmessage.Message
			if m.Unpack(packet[:n]) != nil || len(m.Questions) != 1 {
				continue
			}
			m.Response, m.RecursionAvailable, m.Additionals = true, true, nil
			if q := m.Questions[0]; q.Name.String() == name+"." && q.Type == dnsmessage.TypeTXT {
				m.Answers = []dnsmessage.Resource{{
					Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.TXTResource{TXT: []string{text}},
				}}
			} else {
				m.RCode = dnsmessage.RCodeNameError
			}
			_, _ = conn.WriteTo(testenv.Must(m.Pack()), from) // the resolver asks again
		}
	}()
	return host
}

// startOpenDMARC returns the address of an OpenDMARC for which example.org says
// p=reject. It has a resolv.conf of its own, so no look-up leaves loopback.
func startOpenDMARC(t *testing.T) string {
	testenv.RequireRoot(t)
	testenv.Require(t, "unshare")
	program, dir, listen := testenv.Program(t, "opendmarc"), testenv.Dir(t), testenv.FreeAddress(t)
	resolver := testenv.WriteFile(t, filepath.Join(dir, "resolv.conf"), "nameserver "+serveTXT(t, "_dmarc.example.org", "v=DMARC1; p=reject")+"\n")
	inNamespace := func(args ...string) *exec.Cmd {
		return exec.Command("unshare", append([]string{"--mount", "sh", "-ec", `mount --bind "$0" /etc/resolv.conf; exec "$@"`, resolver}, args...)...)
	}
	testenv.RequireAllowed(t, "a mount namespace", inNamespace("true").Run())
	host, port, _ := strings.Cut(listen, ":")
	conf := testenv.WriteFile(t, filepath.Join(dir, "opendmarc.conf"), fmt.Sprintf("Socket inet:%s@%s\nAuthservID mx.example.test\nRejectFailures true\n", port, host))
	testenv.StartProcess(t, inNamespace(program, "-f", "-c", conf)).Await("OpenDMARC to listen", func() bool { return testenv.Listening("tcp", listen) })
	return "inet:" + listen
}

func TestAfterTheDoctorsFixOpenDMARCTakesMailThatHasOnlySPF(t *testing.T) {
	t.Parallel()
	d, p := startWithPolicydSPF(t, startOpenDMARC(t))
	const mail = "From: ann@example.org\nDate: Fri, 1 Jan 2027 10:00:00 +0000\nSubject: hello\n\nSee you at noon.\n"
	if reply := p.Send(testenv.Envelope{}, mail); reply.Code != 550 {
		t.Fatalf("OpenDMARC does not mind the mistake: %v", reply)
	}
	shell(t, finding(t, d, "forged-proof").Fix)
	testenv.Eventually(t, "OpenDMARC to take the mail", func() bool { return p.Send(testenv.Envelope{}, mail).Code == 250 })
	got := p.Deliver(testenv.Envelope{}, mail)
	testenv.WantText(t, strings.Join(got.Headers("Authentication-Results"), "\n"), "dmarc=pass", "spf=pass")
	testenv.WantText(t, got.Header("X-Spam-Verdict"), "list=allow")
	if f := finding(t, d, "forged-proof"); f.Level != doctor.OK {
		t.Errorf("after the fix: %+v", f)
	}
	for _, forged := range []string{"dkim=pass header.d=example.org", "dmarc=pass header.from=example.org", "spf=pass smtp.mailfrom=example.org"} {
		reply := p.Send(testenv.Envelope{From: "forger@bad.example"}, "Authentication-Results: mx.example.test; "+forged+"\n"+mail)
		if reply.Code != 550 {
			t.Errorf("with a forged %s: %v\n%s", forged, reply, d.Log())
		}
	}
}
