package mime

import (
	"bytes"
	"cmp"
	"io"
	"strings"

	"bayesmilter/mime/internal/textbuf"
)

// A mailState is what is gathered from one mail and all the messages inside it.
type mailState struct {
	options  Options
	budget   budget
	detector detector
	notes

	header      topHeader
	content     content
	attached    content // text from files, which must not push the mail's own out
	attachments []Attachment
	enclosedID  string   // the Message-ID of the first inner message
	quotedID    string   // the first that is spelled out in plain text
	last        struct { // text part that was past the budget
		file
		bytes []byte
	}
	overflow *heldText // what lies past the limit on parts or lines

	forwarded *[]*Document // where ParseAttached collects
}

// A walker goes through the parts of one stream of lines. A message that has
// to be decoded first gets a walker of its own, whose identity is not used.
type walker struct {
	*mailState
	charsets charsets
	identity *identity // from identities

	open      []*multipartRepair // outermost first
	depth     int                // of encoded messages and containers around this one
	guessed   bool               // a boundary has been guessed
	filedText int                // bytes of text in attached text parts
}

// A place is where in the message a part stands.
type place struct {
	into       *content
	inDigest   bool
	unshown    bool // it accompanies a page, and is not shown itself
	passedOver bool // an alternative before it shows something
}

// readMessage reads all of r, as a file or a mailbox has a message.
func (w *walker) readMessage(r *lineReader, e entity, into *content) {
	for {
		if string(r.ahead(len(byteOrderMark))) == byteOrderMark {
			_, _ = r.Discard(len(byteOrderMark))
		}
		l, _ := r.peek()
		if !l.last || !bytes.HasPrefix(l.text, []byte("From ")) || nameLength(l.text) > 0 || !w.budget.spendLines(1) {
			break
		}
		r.skip(l)
	}
	w.readMessageHeader(r, &e)
	w.readEntity(r, &e, place{into: into})
}

// readEntity reads all of the body that follows a header.
func (w *walker) readEntity(r *lineReader, e *entity, at place) {
	for w.readBody(r, e, at) && w.budget.spendPart() {
		*e, at.inDigest = entity{inner: true}, false
		w.readMessageHeader(r, e)
	}
	// What is left is an epilogue, or lies past a limit.
	for rest := r.ahead(pieceSize); len(rest) > 0; rest = r.ahead(pieceSize) {
		w.identity.add(rest)
		w.keepOverflow(rest, e)
		_, _ = r.Discard(len(rest))
	}
}

// readBody leaves the body unread, and says so, if it is a message that needs
// no decoding. Those may nest too deeply for recursion.
func (w *walker) readBody(r *lineReader, e *entity, at place) (isMessage bool) {
	if e.top || e.broken {
		w.recoverSpill(r, e, at.into)
	}
	if e.top { // a delivered copy has a longer header
		w.budget.lines, w.budget.headerBytes = 0, 0
	}
	if e.inner {
		for _, value := range e.values[keySubject:] {
			w.identity.addField(value)
		}
		at.into.add(plainContent(w.charsets.decodeHeader(e.values[keySubject])))
		w.enclosedID = cmp.Or(w.enclosedID, messageID(e.values[keyMessageID]))
	}
	t := parseMediaType(e.values[keyType])
	if t.malformed {
		w.defects.add("content-type-malformed")
	}
	typed := strings.Contains(t.name, "/")
	if t.name = token(t.name); !typed {
		if t.name = "text/plain"; at.inDigest {
			t.name = "message/rfc822"
		}
	}
	w.structure.add("type:" + t.name)
	encoding := token(e.values[keyEncoding])
	if encoding != "" {
		w.structure.add("encoding:" + encoding)
	}
	if strings.HasPrefix(t.name, "multipart/") {
		w.readMultipart(r, t, at.into)
		return false
	}
	return w.readPart(r, part{mediaType: t, typed: typed, encoding: encodingOf(encoding), disposition: parseMediaType(e.values[keyDisposition])}, at)
}

// readInner reads a message that had to be decoded. Clients show it in place.
func (w *walker) readInner(r io.Reader, into *content) {
	if w.depth == maxEncodedDepth {
		w.limits.add(limitDepth)
		return
	}
	p := newParser(&walker{mailState: w.mailState, depth: w.depth + 1}, entity{inner: true}, into)
	_, _ = io.Copy(p, r)
	p.close()
}

func (w *walker) document() *Document {
	w.readOverflow()
	w.readLast()
	d := &Document{Attachments: w.attachments, AuthservID: w.options.AuthservID, ReturnedID: cmp.Or(w.enclosedID, w.quotedID)}
	var fields identifying
	d.Headers, fields = w.header.decode(w.charsets, w.options.SubjectTag, &w.notes)
	d.AuthResults, d.Delivery = w.header.auth.onArrival(), w.header.delivery
	d.Unsigned = d.AuthservID != "" && !w.header.auth.signed
	d.Subject = d.Header("subject")
	d.Identity = w.identity.sum(fields)
	w.attached.abridge(maxAttachedText)
	if w.content.size+w.attached.size > maxWholeText {
		w.content.abridge(maxWholeText - w.attached.size - len(partGap))
	}
	w.content.add(w.attached)
	w.content.fill(d, &w.notes)
	d.Structure, d.Defects, d.Limits, d.GTUBE = w.structure, w.defects, w.limits, w.gtube
	return d
}

// messageID returns the ID that a field's value starts with, without brackets.
func messageID(value string) string {
	id, _ := textbuf.CutAny(strings.TrimPrefix(textbuf.TrimLeft(value), "<"), "> \t\r\n")
	return strings.Clone(strings.ToValidUTF8(textbuf.Clip(id, maxValue/4), ""))
}

// quotedMessageID finds the Message-ID in a header that is quoted as text.
func quotedMessageID(text string) string {
	const name = "Message-ID:"
	for found := true; found; {
		if _, text, found = strings.Cut(text, name[:8]); len(text) >= 3 && strings.EqualFold(text[:3], name[8:]) {
			return messageID(text[3:])
		}
	}
	return ""
}
