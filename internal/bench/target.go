package bench

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/textproto"
	"strings"
	"time"

	"bayesmilter/internal/milterclient"
	"bayesmilter/milter"
)

// Milter is the target at an address in Postfix's spelling.
func Milter(address string) (Target, error) {
	network, target, err := milter.SplitAddress(address)
	if err != nil {
		return nil, err
	}
	if network == "tcp" {
		if target, err = loopback(target); err != nil {
			return nil, err
		}
	}
	return func(raw []byte) Send {
		events := eventsOf(milterclient.NewMail(raw))
		return func() (bool, error) { return sendEvents(network, target, events) }
	}, nil
}

// loopback checks a HOST:PORT. It looks up no name, so no resolver has a say in
// where mail goes.
func loopback(address string) (string, error) {
	if port, found := strings.CutPrefix(address, "localhost:"); found {
		address = "127.0.0.1:" + port
	}
	if parsed, err := netip.ParseAddrPort(address); err != nil || !parsed.Addr().IsLoopback() {
		return "", fmt.Errorf("%q is not a loopback address with a port, such as 127.0.0.1:8897: bench loads only this machine", address)
	}
	return address, nil
}

// SMTP is the target of a mail server at HOST:PORT, which will really deliver
// every message to recipient. The sender is empty, so nothing bounces.
func SMTP(address, recipient string) (Target, error) {
	address, err := loopback(address)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(recipient, "@") || strings.ContainsFunc(recipient, func(r rune) bool { return r <= ' ' || r == '<' || r == '>' }) {
		return nil, fmt.Errorf("%q is not a mail address", recipient)
	}
	return func(raw []byte) Send {
		content := dotStuffed(raw)
		return func() (bool, error) { return sendSMTP(address, recipient, content) }
	}, nil
}

func dotStuffed(raw []byte) []byte {
	var content bytes.Buffer
	w := textproto.NewWriter(bufio.NewWriter(&content)).DotWriter()
	_, _ = w.Write(raw) // a bytes.Buffer takes everything
	_ = w.Close()
	return content.Bytes()
}

func sendSMTP(address, recipient string, content []byte) (refused bool, err error) {
	conn, err := net.DialTimeout("tcp", address, messageTimeout)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(messageTimeout)); err != nil {
		return false, err
	}
	replies := textproto.NewReader(bufio.NewReader(conn))
	exchange := func(request []byte, class int) error {
		if _, err := conn.Write(request); err != nil {
			return err
		}
		_, _, err := replies.ReadResponse(class)
		return err
	}

	if _, _, err := replies.ReadResponse(2); err != nil {
		return false, fmt.Errorf("no SMTP greeting from %s: %w", address, err)
	}
	for _, step := range []struct {
		command string
		class   int
	}{{"EHLO client.example.org", 2}, {"MAIL FROM:<>", 2}, {"RCPT TO:<" + recipient + ">", 2}, {"DATA", 3}} {
		if err := exchange([]byte(step.command+"\r\n"), step.class); err != nil {
			return false, fmt.Errorf("%s: %w", step.command, err)
		}
	}
	err = exchange(content, 2)
	_, _ = conn.Write([]byte("QUIT\r\n")) // the message's fate is known already
	if reply, ok := errors.AsType[*textproto.Error](err); ok && reply.Code >= 500 {
		return true, nil
	}
	return false, err
}
