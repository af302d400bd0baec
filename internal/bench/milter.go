package bench

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	gomilter "github.com/emersion/go-milter"

	"bayesmilter/internal/milterclient"
)

// go-milter's client writes each packet by itself and waits for every answer,
// so it would measure mostly itself. This one sends as Postfix does.

var errNotMilter = errors.New("the answer is not the milter protocol")

const (
	version    = 6
	allActions = 1<<9 - 1
	allOptions = gomilter.OptHeaderLeadingSpace - 1 // header values are sent without it
	maxAnswer  = 1 << 20
)

// An event is a packet that the milter may have declined to get or to answer.
type event struct {
	code                 gomilter.Code
	data                 []byte
	unwanted, unanswered gomilter.OptProtocol
}

// eventsOf lists what a milter is told of one message from a stranger.
func eventsOf(mail *milterclient.Mail) []event {
	events := []event{
		{gomilter.CodeConn, []byte("client.example.org\x004\xc0\x00192.0.2.7\x00"), gomilter.OptNoConnect, gomilter.OptNoConnReply},
		{gomilter.CodeHelo, []byte("client.example.org\x00"), gomilter.OptNoHelo, gomilter.OptNoHeloReply},
		{gomilter.CodeMail, []byte("<sender@example.org>\x00"), gomilter.OptNoMailFrom, gomilter.OptNoMailReply},
		{gomilter.CodeRcpt, []byte("<user@example.net>\x00"), gomilter.OptNoRcptTo, gomilter.OptNoRcptReply},
	}
	for _, header := range mail.Headers {
		events = append(events, event{gomilter.CodeHeader, header, gomilter.OptNoHeaders, gomilter.OptNoHeaderReply})
	}
	events = append(events, event{gomilter.CodeEOH, nil, gomilter.OptNoEOH, gomilter.OptNoEOHReply})
	for chunk := range slices.Chunk(mail.Body, gomilter.MaxBodyChunk) {
		events = append(events, event{gomilter.CodeBody, chunk, gomilter.OptNoBody, gomilter.OptNoBodyReply})
	}
	return append(events, event{code: gomilter.CodeMacro, data: []byte("Ei\x00BENCH\x00")}, event{code: gomilter.CodeEOB})
}

// A wire is the buffers of one connection.
type wire struct {
	in     *bufio.Reader
	out    *bufio.Writer
	answer []byte
}

var wires = sync.Pool{New: func() any { return &wire{in: bufio.NewReader(nil), out: bufio.NewWriterSize(nil, 64<<10)} }}

// sendEvents passes one message over a connection of its own, and reports whether it was refused.
func sendEvents(network, address string, events []event) (refused bool, err error) {
	conn, err := (&net.Dialer{Timeout: messageTimeout, KeepAlive: -1}).Dial(network, address)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	w := wires.Get().(*wire)
	defer wires.Put(w)
	w.in.Reset(conn)
	w.out.Reset(conn)
	if err := conn.SetDeadline(time.Now().Add(messageTimeout)); err != nil {
		return false, err
	}
	refused, err = w.converse(events)
	w.write(gomilter.CodeQuit, nil)
	_ = w.out.Flush() // the milter may have hung up first
	return refused, err
}

func (w *wire) converse(events []event) (refused bool, err error) {
	options, err := w.negotiate()
	if err != nil {
		return false, err
	}
	var skipped gomilter.Code
	for _, e := range events {
		if options&e.unwanted != 0 || e.code == skipped {
			continue
		}
		w.write(e.code, e.data)
		if e.code == gomilter.CodeMacro || options&e.unanswered != 0 {
			continue
		}
		switch action, err := w.readAction(); action {
		case gomilter.ActContinue:
		case gomilter.ActSkip:
			skipped = e.code
		default:
			return err == nil && action != gomilter.ActAccept, err
		}
	}
	return false, nil
}

func (w *wire) negotiate() (gomilter.OptProtocol, error) {
	offer, _ := binary.Append(nil, binary.BigEndian, []uint32{version, allActions, uint32(allOptions)}) // it cannot fail
	w.write(gomilter.CodeOptNeg, offer)
	if err := w.read(); err != nil {
		return 0, err
	}
	if gomilter.Code(w.answer[0]) != gomilter.CodeOptNeg || len(w.answer) <= len(offer) {
		return 0, errNotMilter
	}
	return gomilter.OptProtocol(binary.BigEndian.Uint32(w.answer[9:])), nil
}

// readAction passes over changes to the message, and returns the answer to an event.
func (w *wire) readAction() (gomilter.ActionCode, error) {
	for {
		if err := w.read(); err != nil {
			return 0, err
		}
		switch action := gomilter.ActionCode(w.answer[0]); action {
		case gomilter.ActContinue, gomilter.ActSkip, gomilter.ActAccept, gomilter.ActDiscard, gomilter.ActReject, gomilter.ActTempFail, gomilter.ActReplyCode:
			return action, nil
		}
	}
}

// write buffers a packet. A failure sticks, and the next read returns it.
func (w *wire) write(code gomilter.Code, data []byte) {
	head := binary.BigEndian.AppendUint32(w.out.AvailableBuffer(), uint32(len(data)+1))
	_, _ = w.out.Write(append(head, byte(code)))
	_, _ = w.out.Write(data)
}

// read puts the next packet's code and data into w.answer.
func (w *wire) read() error {
	if err := w.out.Flush(); err != nil {
		return err
	}
	var head [4]byte
	if _, err := io.ReadFull(w.in, head[:]); err != nil {
		return fmt.Errorf("no answer from the milter: %w", err)
	}
	length := int(binary.BigEndian.Uint32(head[:]))
	if length <= 0 || length > maxAnswer {
		return errNotMilter
	}
	w.answer = slices.Grow(w.answer[:0], length)[:length]
	_, err := io.ReadFull(w.in, w.answer)
	return err
}
