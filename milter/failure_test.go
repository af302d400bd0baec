package milter_test

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"bayesmilter/internal/milterclient"
	"bayesmilter/internal/testenv"
	"bayesmilter/milter"
)

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

func responding(d milter.Response) func() (milter.Response, error) {
	return func() (milter.Response, error) { return d, nil }
}

func TestFailedScanAcceptsTheMessageWithoutForgedHeaders(t *testing.T) {
	const rejection = "550 5.7.1 No"
	reject := responding(milter.Response{Reject: rejection})
	for cause, scan := range map[string]milter.Scan{
		"panic: in Write":      {Content: writerFunc(func([]byte) (int, error) { panic("in Write") }), Respond: reject},
		"short write":          {Content: writerFunc(func([]byte) (int, error) { return 0, io.ErrShortWrite }), Respond: reject},
		"panic: in Respond":    {Respond: func() (milter.Response, error) { panic("in Respond") }},
		"no model":             {Respond: func() (milter.Response, error) { return milter.Response{Reject: rejection}, errors.New("no model") }},
		"no Respond":           {},
		"550 4.7.1 Mixed":      {Respond: responding(milter.Response{Reject: "550 4.7.1 Mixed"})},
		"250 2.0.0 Fine":       {Respond: responding(milter.Response{Reject: "250 2.0.0 Fine"})},
		"not an SMTP reply":    {Respond: responding(milter.Response{Reject: rejection + "\r\n250 OK"})},
		"not printable":        {Respond: responding(milter.Response{Add: []milter.Header{{Name: "X-Mark", Value: "a\nBcc: b"}}})},
		"is not a header name": {Respond: responding(milter.Response{Add: []milter.Header{{Name: "X Mark", Value: "a"}}})},
	} {
		t.Run(cause, func(t *testing.T) {
			scan.Remove = marks
			f := serveFilter(t, func(*milter.Message) milter.Scan { return scan })
			client, err := milterclient.Dial(f.address, testenv.Patience)
			testenv.Check(t, err)
			defer client.Close()

			mark := milter.Header{Name: "X-Mark"}
			want := milterclient.Result{Changed: []milterclient.Change{{Header: mark, Index: 2}, {Header: mark, Index: 1}}}
			for range 2 {
				got, err := client.Send(milterclient.Envelope{QueueID: "Q1"}, milterclient.NewMail([]byte("X-Mark: a\nX-Mark: b\n"+letter)))
				if err != nil || !reflect.DeepEqual(got, want) {
					t.Fatalf("got %+v, %v; want %+v", got, err, want)
				}
			}
			if log := f.log.String(); !strings.Contains(log, "queue_id=Q1") || !strings.Contains(log, cause) || f.Failures() != 2 {
				t.Errorf("%d failures, logged as:\n%s", f.Failures(), log)
			}
		})
	}
}

func TestPanickingFilterCostsNoMailOfTheSession(t *testing.T) {
	t.Parallel()
	f := serveFilter(t, func(*milter.Message) milter.Scan { panic("at once") })
	p := f.postfix()
	session := p.Dial(stranger)
	for range 2 {
		if got := p.Delivered(session.Send(stranger, letter).QueueID()).AsSent(); got != letter {
			t.Errorf("delivered as %s", got)
		}
	}
	if log := f.log.String(); !strings.Contains(log, "panic: at once") {
		t.Errorf("the log is %q", log)
	}
}
