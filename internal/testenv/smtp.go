package testenv

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/textproto"
	"strings"
	"testing"
	"time"
)

// An Envelope says who sends a message to whom. Its zero value is a stranger
// who writes to one local user.
type Envelope struct {
	Client string   // default 192.0.2.7
	Login  string   // the SASL name; default none
	From   string   // default sender@example.org; "<>" for a bounce
	To     []string // default user@example.test
}

// A Reply is an SMTP server's answer.
type Reply struct {
	Code int
	Text string
}

// QueueID returns the ID of a message that was accepted, or "".
func (r Reply) QueueID() string {
	_, id, _ := strings.Cut(r.Text, "queued as ")
	return id
}

// An SMTP is one session with a private Postfix. It may be used from any one
// goroutine: a broken connection is a [Reply] with code 0.
type SMTP struct {
	conn net.Conn
	text *textproto.Conn
}

// Dial opens a session as the envelope's Client and Login.
func (p *Postfix) Dial(envelope Envelope) *SMTP {
	p.t.Helper()
	session, reply := DialSMTP(p.Address, envelope)
	reply.must(p.t)
	p.t.Cleanup(session.Close)
	return session
}

// DialSMTP is [Postfix.Dial] for sessions that may be turned away, in which
// case it returns only the reply.
func DialSMTP(address string, envelope Envelope) (*SMTP, Reply) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return nil, Reply{Text: err.Error()}
	}
	s := &SMTP{conn, textproto.NewConn(conn)}
	xclient := "XCLIENT NAME=client.example.org ADDR=" + cmp.Or(envelope.Client, "192.0.2.7")
	if envelope.Login != "" {
		xclient += " LOGIN=" + envelope.Login
	}
	reply := s.reply()
	if reply.ok() {
		reply = s.commands(xclient, "EHLO client.example.org")
	}
	if !reply.ok() {
		conn.Close()
		return nil, reply
	}
	return s, reply
}

// Send sends one message in a session of its own, and returns the last reply.
func (p *Postfix) Send(envelope Envelope, message string) Reply {
	session, reply := DialSMTP(p.Address, envelope)
	if session == nil {
		return reply
	}
	defer session.Close()
	return session.Send(envelope, message)
}

// Deliver sends a message that must be accepted, and returns the copy that
// reaches the inbox.
func (p *Postfix) Deliver(envelope Envelope, message string) Mail {
	p.t.Helper()
	reply := p.Send(envelope, message)
	reply.must(p.t)
	return p.Delivered(reply.QueueID())
}

// Send is [SMTP.Begin] and [SMTP.Finish].
func (s *SMTP) Send(envelope Envelope, message string) Reply {
	if reply := s.Begin(envelope); !reply.ok() {
		return reply
	}
	return s.Finish(message)
}

// Begin gives the envelope's From and To.
func (s *SMTP) Begin(envelope Envelope) Reply {
	lines := []string{"MAIL FROM:<" + strings.Trim(cmp.Or(envelope.From, "sender@example.org"), "<>") + ">"}
	if len(envelope.To) == 0 {
		envelope.To = []string{"user@example.test"}
	}
	for _, to := range envelope.To {
		lines = append(lines, "RCPT TO:<"+to+">")
	}
	return s.commands(lines...)
}

// Finish is the DATA command and [SMTP.Upload].
func (s *SMTP) Finish(message string) Reply {
	if reply := s.Command("DATA"); !reply.ok() {
		return reply
	}
	return s.Upload(message)
}

// Upload sends the content, whose lines may end in LF or CRLF.
func (s *SMTP) Upload(message string) Reply {
	content := s.text.DotWriter()
	_, err := io.WriteString(content, message)
	if err = cmp.Or(err, content.Close()); err != nil {
		return Reply{Text: err.Error()}
	}
	return s.reply()
}

// Command sends one line, such as RSET.
func (s *SMTP) Command(line string) Reply {
	if err := s.text.PrintfLine("%s", line); err != nil {
		return Reply{Text: err.Error()}
	}
	return s.reply()
}

// Close drops the connection.
func (s *SMTP) Close() { s.conn.Close() }

func (s *SMTP) commands(lines ...string) (reply Reply) {
	for _, line := range lines {
		if reply = s.Command(line); !reply.ok() {
			break
		}
	}
	return reply
}

func (s *SMTP) reply() Reply {
	_ = s.conn.SetReadDeadline(time.Now().Add(Patience)) // a closed connection fails the read
	code, text, err := s.text.ReadResponse(0)
	if err != nil {
		return Reply{Text: err.Error()}
	}
	return Reply{code, text}
}

func (r Reply) ok() bool { return r.Code >= 200 && r.Code < 400 }

func (r Reply) must(t testing.TB) {
	t.Helper()
	if !r.ok() {
		t.Fatalf("Postfix answered %v", r)
	}
}

func (r Reply) String() string { return fmt.Sprint(r.Code, " ", r.Text) }
