package quarantine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
)

const (
	mailID   = "4dQm1x0Zk9z5Wq"
	mailText = "Subject: Minutes\n\nThe first line.\nThe last line.\n"
)

func response(content string, r reply) string {
	var chunks strings.Builder
	for line := range strings.Lines(content) {
		fmt.Fprintf(&chunks, "%x\r\n%s\r\n", len(line), line)
	}
	return chunks.String() + "0\r\n" + string(testenv.Must(json.Marshal(r)))
}

// A scriptedHelper gives every show the same response, and grants every release.
type scriptedHelper struct {
	show     atomic.Pointer[string]
	releases atomic.Int32
}

func (h *scriptedHelper) start(t *testing.T) *Quarantine {
	socket := filepath.Join(testenv.Dir(t), "helper.sock")
	listener := testenv.Must(net.Listen("unix", socket))
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if req, _ := readRequest(conn); req.verb == verbRelease {
				h.releases.Add(1)
				fmt.Fprint(conn, response("", reply{}))
			} else {
				fmt.Fprint(conn, *h.show.Load())
			}
			conn.Close()
		}
	}()
	return &Quarantine{ask: helperClient{socket, testenv.Patience}.answer}
}

func TestMailThatIsCutShortIsNeitherShownNorReleasedNorTaught(t *testing.T) {
	var helper scriptedHelper
	q := helper.start(t)
	var taught []string
	teach := func(_ context.Context, doc *mime.Document) error {
		taught = append(taught, doc.Text)
		return nil
	}
	whole := response(mailText, reply{answer: answer{Held: []held{{Mail: Mail{ID: mailID}}}}})
	broken := []string{response(mailText[:20], reply{Error: "the queue file is damaged"})}
	for cut := range len(whole) {
		broken = append(broken, whole[:cut])
	}
	for _, show := range broken {
		helper.show.Store(&show)
		c, showErr := q.Show(t.Context(), mailID)
		rawErr := q.WriteRaw(t.Context(), io.Discard, mailID)
		released, releaseErr := q.Release(t.Context(), Release{ID: mailID, TeachHam: teach})
		if c.Document != nil || showErr == nil || rawErr == nil || released || releaseErr == nil {
			t.Errorf("%q passed for whole: show: %v; raw: %v; release: %v", show, showErr, rawErr, releaseErr)
		}
	}

	helper.show.Store(&whole)
	if released, err := q.Release(t.Context(), Release{ID: mailID, TeachHam: teach}); !released || err != nil {
		t.Errorf("the whole mail was not released: %v", err)
	}
	if n := helper.releases.Load(); n != 1 || len(taught) != 1 || !strings.Contains(taught[0], "The last line.") {
		t.Errorf("%d releases taught %q, want only the whole mail", n, taught)
	}
}

func TestAHelperThatSaysNothingIsGivenUpWithAdvice(t *testing.T) {
	socket := filepath.Join(testenv.Dir(t), "helper.sock")
	defer testenv.Must(net.Listen("unix", socket)).Close()
	q := &Quarantine{ask: helperClient{socket, time.Millisecond}.answer}
	_, err := q.List(t.Context())
	if !errors.Is(err, ErrHelperSilent) || !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "systemctl restart") {
		t.Errorf("the error is %v", err)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestABusyHelperIsHeardFromAndItsReplyStillReads(t *testing.T) {
	sent, heard := new(strings.Builder), make(chan struct{}, 100)
	r := withHeartbeat(writerFunc(func(p []byte) (int, error) {
		heard <- struct{}{}
		return sent.Write(p)
	}), func() reply {
		<-heard
		return reply{Error: "late"}
	})
	got, err := readReply(strings.NewReader(strings.Replace(response("", r), "{", sent.String()+"{", 1)), io.Discard)
	if err != nil || got.Error != "late" {
		t.Errorf("read %+v, %v", got, err)
	}
}

func TestFindingThousandsOfIDsReadsTheQueueOnce(t *testing.T) {
	var all []held
	ids := []string{"unknown", "ALL", "QUEUE0"}
	for i := range 2000 {
		all = append(all, held{Mail: Mail{ID: fmt.Sprint("QUEUE", i), VerdictID: fmt.Sprint("verdict", i)}})
		ids = append(ids, all[i].VerdictID)
	}
	lists := 0
	q := &Quarantine{ask: func(_ context.Context, req request, _ io.Writer) (answer, error) {
		if req.verb != verbList {
			return answer{}, nil
		}
		lists++
		return answer{Held: all}, nil
	}}
	mails, err := q.Find(t.Context(), ids...)
	if len(mails) != len(all) || lists != 1 || !errors.Is(err, ErrNotFound) || strings.Count(err.Error(), "\n") != 1 {
		t.Errorf("found %d mails in %d readings, with %v", len(mails), lists, err)
	}
}
