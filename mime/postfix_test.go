package mime

import (
	"context"
	"fmt"
	"log/slog"
	"testing"

	"bayesmilter/internal/testenv"
	"bayesmilter/milter"
	"bayesmilter/mime/internal/textbuf"
)

// This holds the other tests' picture of Postfix to the real one.
func TestFileMilterAndMailboxAgreeThroughPostfix(t *testing.T) {
	seen := make(chan *Document, 1)
	server := milter.NewServer(func(m *milter.Message) milter.Scan {
		p := NewParser(Options{Arriving: true})
		return milter.Scan{Remove: []string{"X-Spam-Verdict"}, Content: p, Respond: func() (milter.Response, error) {
			seen <- p.Document()
			verdict := milter.Header{Name: "X-Spam-Verdict", Value: fmt.Sprintf("action=tag; hops=%d; auth=%d", m.Hops, m.AuthCount)}
			return milter.Response{SubjectTag: "[SPAM]", Add: []milter.Header{verdict}}, nil
		}}
	}, slog.New(slog.DiscardHandler))
	listener, err := milter.Listen("inet:"+testenv.FreeAddress(t), 0, "")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Shutdown(context.Background()) })
	postfix := testenv.StartPostfix(t, testenv.PostfixOptions{Milter: "inet:" + listener.Addr().String()})

	for i, message := range mails(t) {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			delivered := postfix.Deliver(testenv.Envelope{}, message)
			want := <-seen
			got := read(string(delivered))
			equal(t, "mailbox", got.Delivery.DeliveredTo, []string{"user@example.test"})
			got.Delivery = Delivery{}
			equal(t, "delivered copy of "+textbuf.Clip(message, 300), got, want)
			equal(t, "file of "+textbuf.Clip(message, 300), readWith(message, Options{Arriving: true}), want)
		})
	}
}
