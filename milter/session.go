package milter

import (
	"net"
	"net/netip"
	"strings"

	gomilter "github.com/emersion/go-milter"
)

// A session follows the SMTP session behind one connection. It is go-milter's
// backend for all of that connection's messages, so that the later ones still
// have the client's address and HELO name.
type session struct {
	gomilter.NoOpMilter // for header and body events, which conn serves itself

	server  *Server
	options gomilter.OptProtocol // as negotiated
	check   RecipientCheck       // nil for none
	client  netip.Addr
	helo    string
	current *transaction // nil between messages
	ended   bool         // a message has been seen to its end
}

// proceed is the answer to an event. An answer that the mail server does not
// wait for would be taken for the answer to a later event.
func (s *session) proceed(noReply gomilter.OptProtocol) (gomilter.Response, error) {
	if s.options&noReply != 0 {
		return nil, nil
	}
	return gomilter.RespContinue, nil
}

func (s *session) Connect(_, _ string, _ uint16, ip net.IP, _ *gomilter.Modifier) (gomilter.Response, error) {
	address, _ := netip.AddrFromSlice(ip)
	s.client, s.helo = address.Unmap(), ""
	s.drop()
	return s.proceed(gomilter.OptNoConnReply)
}

func (s *session) Helo(name string, _ *gomilter.Modifier) (gomilter.Response, error) {
	s.helo = clip(name)
	return s.proceed(gomilter.OptNoHeloReply)
}

func (s *session) MailFrom(sender string, m *gomilter.Modifier) (gomilter.Response, error) {
	s.drop()
	t := s.transaction()
	t.Sender, t.Login = clip(sender), m.Macros["{auth_authen}"]
	// For non_smtpd_milters Postfix makes up the envelope, without this macro,
	// and takes a refused recipient for a fault in its configuration.
	_, t.smtp = m.Macros["{mail_mailer}"]
	return s.proceed(gomilter.OptNoMailReply)
}

func (s *session) RcptTo(recipient string, _ *gomilter.Modifier) (gomilter.Response, error) {
	t, reply := s.transaction(), ""
	if s.check != nil && t.smtp {
		t.guard(func() error {
			reply = s.check(&t.Message, clip(recipient))
			return (&Response{Reject: reply}).check()
		})
	}
	if reply != "" && t.failure == nil {
		return refusal(reply), nil
	}
	t.addRecipient(recipient)
	return s.proceed(gomilter.OptNoRcptReply)
}

func (s *session) Abort(*gomilter.Modifier) error {
	s.drop()
	return nil
}

// drop forgets a message that has not come to its end, if there is one.
func (s *session) drop() {
	if s.current != nil {
		s.current.spool.release()
	}
	s.current = nil
}

func (s *session) transaction() *transaction {
	if s.current == nil {
		s.current = &transaction{Message: Message{Client: s.client, Helo: s.helo}, spool: spool{lanes: s.server.lanes}}
	}
	return s.current
}

// content returns the current transaction, ready for header or body.
func (s *session) content() *transaction {
	t := s.transaction()
	if !t.begun {
		t.begin(s.server.filter)
	}
	return t
}

// refusal escapes an SMTP reply, which the mail server reads as a printf format.
func refusal(reply string) gomilter.Response {
	return gomilter.NewResponseStr(byte(gomilter.ActReplyCode), strings.ReplaceAll(reply, "%", "%%"))
}

// Body is go-milter's name for the end of the message.
func (s *session) Body(m *gomilter.Modifier) (gomilter.Response, error) {
	t := s.content()
	t.endHeader()
	t.QueueID = m.Macros["i"]
	s.current, s.ended = nil, true

	response := t.respond()
	if t.failure != nil {
		s.server.failures.Add(1)
		s.server.log.Error("the filter failed, so the message is accepted unmarked", "queue_id", t.QueueID, "error", t.failure)
	}
	if response.Discard {
		return gomilter.RespDiscard, nil
	}
	if response.Reject != "" {
		return refusal(response.Reject), nil
	}
	if t.flooded() {
		s.server.log.Warn("too many forged headers to remove them all", "queue_id", t.QueueID, "limit", MaxRemovals)
	}
	return gomilter.RespAccept, t.apply(&response, m)
}
