package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"syscall"
	"time"

	"bayesmilter/internal/daemon"
	"bayesmilter/internal/milterclient"
	"bayesmilter/internal/site"
	"bayesmilter/internal/verdictheader"
)

const gtubeMail = `From: doctor@bayesmilter.invalid
To: doctor@bayesmilter.invalid
Subject: Test mail from bayesmilter doctor

XJS*C4JDBQADN1.NSBN3*2IDNEN*GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X
`

// gtubeTimeout is how long Postfix would wait.
const gtubeTimeout = 30 * time.Second

// gtube plays Postfix's part for one mail. Postfix never sees it.
func (e *exam) gtube() []Finding {
	if e.Config.ReportsOnly() {
		return nil
	}
	address := e.Config.Listen
	if e.address.path == "" {
		address = e.tcpEntry()
	}
	envelope := milterclient.Envelope{
		Client: e.stranger().String(), From: "doctor@bayesmilter.invalid", To: []string{"doctor@bayesmilter.invalid"}, QueueID: site.ProbeQueueID,
	}
	result, err := milterclient.Send(address, gtubeTimeout, envelope, milterclient.NewMail([]byte(gtubeMail)))
	verdict, headerErr := verdictheader.Parse(result.Header(e.Config.Policy.VerdictHeader()))

	f := Finding{Level: Problem}
	switch {
	case errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, fs.ErrNotExist):
		f = e.notListening(address)
	case errors.Is(err, fs.ErrPermission):
		f.Level, f.Text, f.Note = Advice, "This user may not open "+address+", so no test mail was sent.", "Run the doctor as root."
	case err != nil:
		f.Text, f.Note = "The test mail did not get through "+address+": "+err.Error(), "See the daemon's log, and whether another program has that address."
	case result.Reply == e.Config.Policy.Reply.String():
		f.Level, f.Text = OK, "A GTUBE test mail through "+address+" was refused: "+result.Reply
	case headerErr != nil:
		f.Text = "What listens on " + address + " gave the test mail no " + e.Config.Policy.VerdictHeader() + ". It is another program, or has an older config."
		f = e.thenReload(f)
	default:
		f.Level = OK
		f.Text = fmt.Sprintf("A GTUBE test mail through %s scored %s: action %s, mode %s.",
			address, result.Header(e.Config.Policy.HeaderPrefix+"Score"), verdict.Action, verdict.Mode)
	}
	return []Finding{f}
}

func (e *exam) notListening(address string) Finding {
	return e.thenStart(Finding{Level: Problem, Text: "Nothing listens on " + address + ": the daemon is down, or was started with another address."})
}

// thenStart makes it a finding's fix to start the daemon with its config.
func (e *exam) thenStart(f Finding) Finding {
	if f.Fix = daemon.RestartUnits; !e.Systemd {
		f.Fix, f.Note = e.ourCommand("serve"), "Run it as "+e.daemonUser().name+". It stays in the foreground."
	}
	return f
}

// stranger returns an address, of those set aside for examples, that is filtered.
func (e *exam) stranger() (client netip.Addr) {
	for _, written := range []string{"192.0.2.1", "198.51.100.1", "203.0.113.1", "2001:db8::1"} {
		client = netip.MustParseAddr(written)
		if _, exempt := e.Config.Policy.Exempt(client, ""); !exempt {
			break
		}
	}
	return client
}
