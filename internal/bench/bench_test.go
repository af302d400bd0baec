package bench

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	gomilter "github.com/emersion/go-milter"

	"bayesmilter/internal/corpus"
	"bayesmilter/internal/testenv"
	"bayesmilter/milter"
)

func TestRunReportsRateAndPercentiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var messages []Send
		for ms := range 100 {
			messages = append(messages, func() (bool, error) {
				time.Sleep(time.Duration(ms+1) * time.Millisecond)
				return ms < 7, nil
			})
		}
		got, err := Run(t.Context(), messages, Options{Connections: 1, Duration: 5050 * time.Millisecond})
		want := Result{Messages: 100, Refused: 7, Connections: 1, Seconds: 5.05, PerSecond: 19.8, MeanMS: 50.5, P50MS: 50, P99MS: 99, MaxMS: 100}
		if err != nil || got != want {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}

		got, err = Run(t.Context(), messages[9:10], Options{Connections: 8, Duration: time.Second})
		if err != nil || got.PerSecond != 800 {
			t.Errorf("8 connections at 10 ms gave %+v, %v", got, err)
		}
	})
}

func TestRunGivesNoFiguresAfterAFailure(t *testing.T) {
	broken := errors.New("broken")
	messages := []Send{func() (bool, error) { return false, nil }, func() (bool, error) { return false, broken }}
	if _, err := Run(t.Context(), messages, Options{Connections: 2, Duration: time.Hour}); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

// Making a target opens no connection.
func TestOnlyLoopbackIsATarget(t *testing.T) {
	for address, allowed := range map[string]bool{
		"127.0.0.1:25": true, "127.8.8.8:25": true, "[::1]:25": true, "localhost:25": true,
		"192.0.2.1:25": false, "[2001:db8::1]:25": false, "0.0.0.0:25": false, ":25": false,
		"mx.example.org:25": false, "localhost.example.org:25": false, "127.0.0.1": false,
	} {
		_, milterErr := Milter("inet:" + address)
		_, smtpErr := SMTP(address, "sink@example.test")
		if (milterErr == nil) != allowed || (smtpErr == nil) != allowed {
			t.Errorf("%s: %v; %v", address, milterErr, smtpErr)
		}
	}
	if _, err := SMTP("127.0.0.1:25", "a@example.test>\r\nRCPT TO:<b@example.test"); err == nil {
		t.Error("a recipient may hold a command")
	}
}

func TestLoadShufflesTheSameWayEveryTime(t *testing.T) {
	order := func() (sent string) {
		mail := func(yield func(corpus.Raw, error) bool) {
			for c := byte('a'); c <= 'z'; c++ {
				yield(corpus.Raw{Data: []byte{c}}, nil)
			}
		}
		messages, whole, err := Load(mail, func(raw []byte) Send {
			return func() (bool, error) { sent += string(raw); return false, nil }
		})
		if err != nil || !whole {
			t.Fatal(whole, err)
		}
		for _, send := range messages {
			_, _ = send()
		}
		return sent
	}
	if first := order(); len(first) != 26 || strings.HasPrefix(first, "abc") || first != order() {
		t.Errorf("sent %s, then %s", first, order())
	}
}

const (
	good = "Subject: Good\n\tand folded\n\n.A dot.\n"
	bad  = "Subject: Bad\r\n\r\nRefuse this.\r\n"
)

// pickyMilter accepts only the good message, and only if that arrives intact.
func pickyMilter(t *testing.T) (address string) {
	listener, err := milter.Listen("inet:127.0.0.1:0", 0, "")
	if err != nil {
		t.Fatal(err)
	}
	server := milter.NewServer(func(*milter.Message) milter.Scan {
		var content bytes.Buffer
		return milter.Scan{Content: &content, Respond: func() (milter.Response, error) {
			if content.String() == strings.ReplaceAll(good, "\n", "\r\n") {
				return milter.Response{}, nil
			}
			return milter.Response{Reject: "550 5.7.1 No"}, nil
		}}
	}, slog.Default())
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Shutdown(t.Context()) })
	return "inet:" + listener.Addr().String()
}

func checkTarget(t *testing.T, target Target, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	for message, want := range map[string]bool{good: false, bad: true} {
		if refused, err := target([]byte(message))(); err != nil || refused != want {
			t.Errorf("%q: refused is %v, %v", message, refused, err)
		}
	}
}

func TestMilterTargetPassesMailIntact(t *testing.T) {
	target, err := Milter(pickyMilter(t))
	checkTarget(t, target, err)
}

func TestSMTPTargetPassesMailIntact(t *testing.T) {
	postfix := testenv.StartPostfix(t, testenv.PostfixOptions{Milter: pickyMilter(t)})
	target, err := SMTP(postfix.Address, "sink@example.test")
	checkTarget(t, target, err)
}

// A talkativeMilter answers every event, and has seen enough after one chunk.
type talkativeMilter struct {
	gomilter.NoOpMilter
	chunks *atomic.Int32
}

func (m talkativeMilter) BodyChunk([]byte, *gomilter.Modifier) (gomilter.Response, error) {
	m.chunks.Add(1)
	return gomilter.NewResponse(byte(gomilter.ActSkip), nil), nil
}

func (talkativeMilter) Body(m *gomilter.Modifier) (gomilter.Response, error) {
	return gomilter.RespDiscard, m.InsertHeader(0, "X-Other", "milter")
}

func TestMilterTargetFollowsAnotherMiltersOptions(t *testing.T) {
	listener, err := milter.Listen("inet:127.0.0.1:0", 0, "")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	var chunks atomic.Int32
	server := gomilter.Server{NewMilter: func() gomilter.Milter { return talkativeMilter{chunks: &chunks} }, Protocol: gomilter.OptSkip}
	go func() { _ = server.Serve(listener) }()

	target, err := Milter(fmt.Sprint("inet:", listener.Addr()))
	if err != nil {
		t.Fatal(err)
	}
	if refused, err := target([]byte(good + strings.Repeat("More.\n", 50_000)))(); err != nil || !refused || chunks.Load() != 1 {
		t.Errorf("refused is %v, %v, after %d chunks", refused, err, chunks.Load())
	}
}
