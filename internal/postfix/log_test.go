package postfix

import (
	"strings"
	"testing"
)

func TestAMailsFateIsThatOfItsLastQueueID(t *testing.T) {
	const (
		queued  = "AAAAA1: message-id=<d@x>\n"
		again   = "BBBBB2: message-id=<d@x>\n"
		sent    = ": to=<a@x>, relay=x[192.0.2.1]:24, delay=0, dsn=2.0.0, status=sent (250 ok)\n"
		bounced = ": to=<b@x>, relay=virtual, delay=0, dsn=5.2.2, status=bounced (full, status=sent)\n"
	)
	for log, want := range map[string]Fate{
		"":                          Unknown,
		queued + "AAAAA1" + sent:    Delivered,
		queued + "AAAAA1" + bounced: Bounced,
		queued + "CCCCC3" + sent:    Unknown,
		queued + "AAAAA1: to=<a@x>, relay=none, status=deferred (down)\n": Unknown,
		queued + "AAAAA1: from=<>, status=expired, returned to sender\n":  Bounced,
		queued + "AAAAA1" + sent + "AAAAA1" + bounced:                     Delivered,
		queued + again + "AAAAA1" + sent:                                  Unknown,
		queued + again + "BBBBB2" + bounced + "AAAAA1" + sent:             Bounced,
		queued + "AAAAA1: message-id=<other@x>\nAAAAA1" + sent:            Unknown,
	} {
		inFile := strings.ReplaceAll("\n"+log, "\n", "\nJan 04 07:00:01 mx postfix/qmgr[12]: ")
		for _, text := range []string{log, inFile} {
			if fates, err := readFates(strings.NewReader(text), []string{"d@x"}); err != nil || fates["d@x"] != want {
				t.Errorf("got %v, %v; want %v for:\n%s", fates, err, want, text)
			}
		}
	}
}
