package milter

import (
	"encoding/binary"
	"fmt"
	"net"

	gomilter "github.com/emersion/go-milter"
)

const (
	neededActions = gomilter.OptAddHeader | gomilter.OptChangeHeader | gomilter.OptQuarantine

	// Without a [RecipientCheck] nothing is decided before the end of the
	// message, so no earlier event needs an answer.
	wantedOptions = gomilter.OptNoUnknown | gomilter.OptNoData |
		gomilter.OptNoConnReply | gomilter.OptNoHeloReply | gomilter.OptNoMailReply | unansweredRcpt |
		gomilter.OptNoHeaderReply | gomilter.OptNoEOHReply | gomilter.OptNoBodyReply
)

// wantedMacros holds whatever main.cf says about macros.
var wantedMacros = map[gomilter.Stage][]string{
	gomilter.StageMailFrom: {"{auth_authen}", "{mail_mailer}"},
	gomilter.StageEOM:      {"i"},
}

// serve reads the mail server's offer and hands the connection to go-milter.
// That would ask for the same options whatever is offered, and so get out of
// step with a Postfix that has milter_protocol = 2.
func (c *conn) serve() {
	actions, options, err := c.readOffer()
	if err != nil {
		c.report(err)
		c.Close()
		return
	}
	c.session.options = options & wantedOptions
	if c.session.check = c.session.server.Recipients(); c.session.check != nil {
		c.session.options &^= gomilter.OptNoRcptReply
	}
	protocol := gomilter.Server{
		NewMilter: func() gomilter.Milter { return &c.session },
		Actions:   actions & (neededActions | gomilter.OptSetSymList),
		Protocol:  c.session.options,
		SymList:   wantedMacros,
	}
	_ = protocol.Serve(&oneConn{c}) // returns once the connection has its goroutine
}

func (c *conn) readOffer() (gomilter.OptAction, gomilter.OptProtocol, error) {
	code, size, err := c.peekHead()
	if err != nil {
		return 0, 0, err
	}
	if code != gomilter.CodeOptNeg || size < 12 || size > bufferSize {
		return 0, 0, fmt.Errorf("%w: it does not begin by negotiating", errProtocol)
	}
	if c.pending, err = c.socket.take(headSize + size); err != nil {
		return 0, 0, err
	}
	offer := c.pending[headSize:] // version, actions, options
	actions := gomilter.OptAction(binary.BigEndian.Uint32(offer[4:]))
	if actions&neededActions != neededActions {
		return 0, 0, fmt.Errorf("%w: the mail server does not let filters change headers and hold mail", errProtocol)
	}
	return actions, gomilter.OptProtocol(binary.BigEndian.Uint32(offer[8:])), nil
}

// oneConn is a listener with a single connection. go-milter has no other way
// to be given one, and its own accept loop ends at the first error.
type oneConn struct{ conn net.Conn }

func (l *oneConn) Accept() (net.Conn, error) {
	conn := l.conn
	if conn == nil {
		return nil, net.ErrClosed
	}
	l.conn = nil
	return conn, nil
}

func (*oneConn) Close() error   { return nil }
func (*oneConn) Addr() net.Addr { return nil }
