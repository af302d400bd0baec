package postfix

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A queue file is a run of records: a type byte, a varint length and the data.
// We read it ourselves for one thing that postcat's text leaves out. Postfix
// never moves a queue file's content: what a milter adds goes at the end,
// and a pointer record leads to it. So the file shows which headers came from
// a milter on this machine and which from the sender, who can write anything.
const (
	recordSize      = 'C' // length and offset of the content
	recordTime      = 'T'
	recordWarnTime  = 'W' // when the sender is to be told of a delay, or 0
	recordSender    = 'S'
	recordAttribute = 'A' // name=value
	recordOriginal  = 'O' // the next recipient as it was before aliases
	recordRecipient = 'R'
	recordDone      = 'D' // a recipient who is no longer waiting
	recordDropped   = '/' // one whom a milter removed
	recordContent   = 'M' // the message starts
	recordLine      = 'N'
	recordLinePart  = 'L' // the line goes on in the next record
	recordExtra     = 'X' // the message ends; more of the envelope follows
	recordPointer   = 'p' // go on at this offset, unless it is 0
	recordEnd       = 'E'
)

// maxSendersHeader bounds what is kept of the header that arrived with a mail.
// Postfix limits the size of a field, but not how many there are.
const maxSendersHeader = 256 << 10

// maxBodyStart is enough to reach the first part's charset and some of its text.
const maxBodyStart = 4 << 10

var errDamaged = errors.New("not a queue file, or a damaged one")

// A Message is the envelope and header of a mail in the queue.
type Message struct {
	ID         string
	Arrived    time.Time
	Size       int64
	Sender     string // "" for a bounce
	Recipients []Recipient
	Fields     []Field // all that milters wrote, and the sender's first 256 KiB
	BodyStart  []byte  // about 4 KiB

	created, warn timer
	client        client
}

// A client is the one that sent a mail by SMTP.
type client struct{ address, name, reverseName, helo string }

// A Recipient is one delivery that a mail is waiting for.
type Recipient struct {
	Address  string // after virtual aliases
	Original string // before them

	// Bcc says that Postfix added it, as for always_bcc, and not the sender.
	Bcc bool

	bccOf  string // for recipient_bcc_maps, the Original that it is a copy of
	offset int64  // of its record
}

// A timer is a Unix time in a queue file, written in decimal.
type timer struct {
	seconds int64
	offset  int64
	width   int
}

// timerIn reads the time with which a record ends.
func timerIn(r record, digits []byte) timer {
	seconds, _ := strconv.ParseInt(string(bytes.TrimSpace(digits)), 10, 64) // 0 means that there is none
	return timer{seconds, r.end - int64(len(digits)), len(digits)}
}

// A Field is one header field, not decoded. Folded lines are joined by "\n".
type Field struct {
	Name, Value string
	ByMilter    bool // a milter wrote it here; it did not arrive with the mail
}

type record struct {
	kind     byte
	data     []byte // valid until the next record is read
	appended bool   // it opens something that was added after the mail arrived

	start, end int64 // offsets in the file
}

// A queueFile reads records in their logical order.
type queueFile struct {
	file       io.ReaderAt
	size       int64
	contentEnd int64
	offset     int64 // of the next record
	unread     int64 // no record comes twice, so reading more than the file holds is a loop
	in         *bufio.Reader
	data       []byte
}

func newQueueFile(file io.ReaderAt, size int64) *queueFile {
	return &queueFile{file: file, size: size, unread: size, in: bufio.NewReader(io.NewSectionReader(file, 0, size))}
}

func (q *queueFile) seek(offset int64) {
	q.offset = offset
	q.in.Reset(io.NewSectionReader(q.file, offset, q.size-offset))
}

func (q *queueFile) next() (record, error) {
	appended := false
	for {
		head, _ := q.in.Peek(1 + binary.MaxVarintLen32) // the last record is shorter
		if len(head) == 0 {
			return record{}, errDamaged
		}
		kind, start := head[0], q.offset
		length, width := binary.Uvarint(head[1:])
		if width <= 0 || length >= uint64(q.unread) {
			return record{}, errDamaged
		}
		_, _ = q.in.Discard(1 + width) // they are in the buffer
		q.offset += int64(1+width) + int64(length)
		q.unread -= int64(length) + 1
		q.data = slices.Grow(q.data[:0], int(length)+1)[:length] // with room for a line ending
		if _, err := io.ReadFull(q.in, q.data); err != nil {
			return record{}, errDamaged
		}
		if kind != recordPointer {
			return record{kind, q.data, appended, start, q.offset}, nil
		}

		offset, err := strconv.ParseInt(strings.TrimSpace(string(q.data)), 10, 64)
		if err != nil || offset < 0 || offset > q.size {
			return record{}, errDamaged
		}
		if offset != 0 {
			q.seek(offset)
			appended = offset > q.contentEnd
		}
	}
}

// envelope reads envelope records into m, up to a record of the given kind.
func (q *queueFile) envelope(m *Message, until byte) error {
	// A recipient's attributes come before it. Postfix gives each one that the
	// sender named an ORCPT (RFC 3461), and each copy of its own NOTIFY=NEVER.
	var original, lastNamed string
	var hasORCPT, notifyNever bool
	for {
		r, err := q.next()
		if err != nil {
			return err
		}
		switch r.kind {
		case until:
			return nil
		case recordSize:
			var offset int64
			if _, err := fmt.Sscan(string(r.data), &m.Size, &offset); err != nil || offset < 0 || m.Size < 0 {
				return errDamaged
			}
			q.contentEnd = offset + m.Size
		case recordTime:
			var seconds, micros int64
			if _, err := fmt.Sscan(string(r.data), &seconds, &micros); err != nil {
				return errDamaged
			}
			m.Arrived = time.UnixMicro(seconds*1e6 + micros)
		case recordSender:
			m.Sender = string(r.data)
		case recordWarnTime:
			m.warn = timerIn(r, r.data)
		case recordAttribute:
			switch name, value, _ := bytes.Cut(r.data, []byte("=")); string(name) {
			case "create_time":
				m.created = timerIn(r, value)
			case "client_address":
				m.client.address = string(value)
			case "client_name":
				m.client.name = string(value)
			case "reverse_client_name":
				m.client.reverseName = string(value)
			case "helo_name":
				m.client.helo = string(value)
			case "dsn_orig_rcpt":
				hasORCPT = true
			case "notify_flags":
				notifyNever = string(value) == "1"
			}
		case recordOriginal:
			original = string(r.data)
		case recordRecipient, recordDone, recordDropped:
			to := Recipient{Address: string(r.data), Original: cmp.Or(original, string(r.data)), offset: r.start}
			if to.Bcc = notifyNever && !hasORCPT; to.Bcc {
				to.bccOf = lastNamed
			} else {
				lastNamed = to.Original
			}
			if r.kind == recordRecipient {
				m.Recipients = append(m.Recipients, to)
			}
			original, hasORCPT, notifyNever = "", false, false
		}
	}
}

// text returns the next record of the message, or false at its end.
func (q *queueFile) text() (r record, more bool, err error) {
	for {
		if r, err = q.next(); err != nil || r.kind == recordExtra {
			return record{}, false, err
		}
		if r.kind == recordLine || r.kind == recordLinePart { // the others are padding
			return r, true, nil
		}
	}
}

// lines calls visit with each line of the message, until it returns false. It
// holds a line whole: Postfix limits those of the header, but not of the body.
func (q *queueFile) lines(visit func(line []byte, appended bool) bool) error {
	var line []byte
	appended := false
	for {
		r, more, err := q.text()
		if !more {
			if err == nil && len(line) > 0 {
				visit(line, appended)
			}
			return err
		}
		if len(line) == 0 {
			appended = r.appended
		}
		line = append(line, r.data...)
		if r.kind == recordLine {
			if !visit(line, appended) {
				return nil
			}
			line = line[:0]
		}
	}
}

// header reads the fields, and reports whether a body follows them.
func (q *queueFile) header() (fields []Field, hasBody bool, err error) {
	var value strings.Builder
	started, byMilter, room := false, false, maxSendersHeader
	err = q.lines(func(line []byte, appended bool) bool {
		folded := started && len(line) > 0 && (line[0] == ' ' || line[0] == '\t')
		name, rest, isField := bytes.Cut(line, []byte(":"))
		if !folded {
			if hasBody = !isField; hasBody {
				return false
			}
			started, byMilter = true, appended
		}
		if !byMilter {
			if room -= len(line) + 1; room < 0 {
				return true
			}
		}
		if folded {
			value.WriteByte('\n')
			value.Write(line)
		} else {
			value.Reset()
			value.Write(bytes.TrimLeft(rest, " \t"))
			fields = append(fields, Field{Name: string(name), ByMilter: byMilter})
		}
		fields[len(fields)-1].Value = value.String()
		return true
	})
	return fields, hasBody, err
}

func (q *queueFile) bodyStart() (start []byte, err error) {
	for len(start) < maxBodyStart {
		r, more, err := q.text()
		if !more {
			return start, err
		}
		if start = append(start, r.data...); r.kind == recordLine {
			start = append(start, '\n')
		}
	}
	return start, nil
}

// message reads the envelope and the header, and skips most of the body.
func (q *queueFile) message() (Message, error) {
	var m Message
	if err := q.envelope(&m, recordContent); err != nil {
		return m, err
	}
	fields, hasBody, err := q.header()
	if m.Fields = fields; err == nil && hasBody {
		m.BodyStart, err = q.bodyStart()
	}
	if err != nil {
		return m, err
	}
	// Mail from sendmail(1) has its recipients after the content.
	q.seek(q.contentEnd)
	return m, q.envelope(&m, recordEnd)
}

// writeAsSent writes the message without the fields that milters added.
func (q *queueFile) writeAsSent(w io.Writer) (failure error) {
	if err := q.envelope(new(Message), recordContent); err != nil {
		return err
	}
	inHeader, byMilter := true, false
	err := q.lines(func(line []byte, appended bool) bool {
		if inHeader = inHeader && len(line) > 0; !inHeader || line[0] != ' ' && line[0] != '\t' {
			byMilter = inHeader && appended
		}
		if !byMilter {
			_, failure = w.Write(append(line, '\n'))
		}
		return failure == nil
	})
	return cmp.Or(err, failure)
}

// writeContent writes the whole message as postcat -bh prints it, a record at a time.
func (q *queueFile) writeContent(w io.Writer) error {
	if err := q.envelope(new(Message), recordContent); err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 64<<10)
	for inLine := false; ; {
		r, more, err := q.text()
		if err != nil {
			return err
		}
		if !more {
			if inLine {
				_ = out.WriteByte('\n') // Flush reports a failure
			}
			return out.Flush()
		}
		if inLine = r.kind == recordLinePart; !inLine {
			r.data = append(r.data, '\n')
		}
		if _, err := out.Write(r.data); err != nil {
			return err
		}
	}
}
