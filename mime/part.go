package mime

import (
	"bytes"
	"cmp"
	"io"
	"strings"

	"bayesmilter/mime/internal/textbuf"
)

// A part is the header of a body that is no multipart.
type part struct {
	mediaType
	disposition mediaType
	typed       bool // it states its type
	encoding    transferEncoding
}

// readPart reads a body that is no multipart, unless it is a message that needs
// no decoding.
func (w *walker) readPart(r *lineReader, p part, at place) (isMessage bool) {
	label, _ := p.param("charset")
	f := file{
		Attachment: Attachment{Name: p.fileName(&w.charsets), Type: p.name},
		label:      token(label),
		unwrap:     strings.EqualFold(p.params["format"], "flowed") && strings.EqualFold(p.params["delsp"], "yes"),
	}
	hashedName := p.fileName(w.charsets.forIdentity())
	f.attached = hashedName != "" || p.disposition.name == "attachment"
	f.format = w.declaredFormat(p, extension(hashedName), f.attached, at)
	listed := f.attached || f.format == unknownFormat
	if listed {
		w.identity.addField(hashedName)
	}
	position := len(w.attachments)
	b := body{source: r, walker: w, transfer: newTransfer(p.encoding), format: f.format}
	defer b.transfer.release()
	switch {
	case f.format == messageFormat && w.forwarded != nil:
		w.readForwarded(&b)
	case f.format == messageFormat && p.encoding == unencoded:
		isMessage = true
	case f.format == messageFormat:
		w.readInner(&b, at.into)
	case f.format == unknownFormat:
		f.attached = f.attached || at.passedOver || at.unshown
		f.PasswordForm = w.readFile(&b, f, at.into)
	default:
		f.PasswordForm = w.readTextPart(&b, f, at)
	}
	if !isMessage {
		b.drain()
	}
	if listed {
		w.attach(position, f.Attachment)
	}
	return isMessage
}

// declaredFormat says which parts the identity takes as text, decoded and without
// white space. Any other is hashed as it was sent, and read by its content.
// Lessons are stored under identities, so this rule cannot change.
func (w *walker) declaredFormat(p part, extension string, attached bool, at place) format {
	switch {
	case p.name == "message/rfc822", p.name == "message/global", w.forwarded != nil && extension == ".eml":
		return messageFormat
	case attached && (w.filedText > maxText || w.budget.textBytes > 512<<10):
		return unknownFormat
	case p.name == "text/html", p.name == "application/xhtml+xml", extension == ".htm", extension == ".html":
		return htmlText
	case !p.typed:
		return untypedText
	case p.name == "text/plain", !at.passedOver && (strings.HasPrefix(p.name, "text/") || p.name == "message/delivery-status"):
		return plainText
	}
	return unknownFormat
}

func (w *walker) readTextPart(b *body, f file, at place) (passwordForm bool) {
	held := w.newHeldText(f.format == htmlText)
	defer held.release()
	for text, ok := b.next(held.room()); ok; text, ok = b.next(held.room()) {
		held.write(text)
	}
	if b.transfer.base64.junk || len(b.prose) > 0 {
		w.defects.add("base64-junk")
	}
	if len(b.prose) > len(*held.bytes) {
		*held.bytes = append(b.prose, *held.bytes...)
	}
	var c content
	f.sharesLabel = true
	passwordForm = w.readText(held, f, &c)
	switch {
	case at.unshown:
		at.into.hide(c.text())
	case f.attached:
		w.filedText += c.size
		w.attached.add(c)
	default:
		at.into.add(c)
	}
	return passwordForm
}

func (p part) fileName(cs *charsets) string {
	decode := func(name, label string) string {
		name = name[:min(len(name), maxValue)]
		if label != "" {
			return textbuf.OneLine(cs.decode(name, label))
		}
		return cs.decodeHeader(name)
	}
	return shortName(cmp.Or(decode(p.disposition.param("filename")), decode(p.param("name"))))
}

// A body reads a part without its transfer encoding, and hashes it.
type body struct {
	source   *lineReader
	walker   *walker
	transfer transfer
	format   format

	decoded int
	prose   []byte // unencoded lines among base64
	rest    []byte // of the line that Read is at
}

// take returns the next line, still encoded, and hashes that of a file.
func (b *body) take() (l line, ok bool) {
	if l, ok = b.source.peek(); !ok || !b.walker.budget.spendLines(1) {
		return l, false
	}
	if b.source.skip(l); b.hashedAsSent() {
		b.walker.identity.addExact(textbuf.Trim(l.text))
	}
	return l, true
}

// hashedAsSent is true of a file's base64, which is as good as the decoded bytes.
func (b *body) hashedAsSent() bool {
	return b.format == unknownFormat && b.transfer.encoding == base64Encoded
}

// next decodes the next line, or several if they fit in room. The text is valid
// until the next call.
func (b *body) next(room int) (text []byte, ok bool) {
	if text, ok = b.nextLines(room); !ok {
		text, ok = b.nextLine()
	}
	if b.decoded += len(text); !b.hashedAsSent() {
		b.walker.identity.add(text)
	}
	return text, ok
}

// nextLines takes the lines at hand together, if none needs a look of its own.
func (b *body) nextLines(room int) (text []byte, ok bool) {
	if b.hashedAsSent() || b.walker.budget.lines+pieceSize > maxLines {
		return nil, false
	}
	lines := b.source.atHand(room)
	if text, size := b.transfer.decodeLines(lines); size > 0 {
		b.walker.budget.spendLines(bytes.Count(lines[:size], []byte{'\n'}))
		_, _ = b.source.Discard(size)
		return text, true
	}
	return nil, false
}

func (b *body) nextLine() (text []byte, ok bool) {
	l, ok := b.take()
	if !ok {
		return nil, false
	}
	if !b.hashedAsSent() && b.transfer.encoding == base64Encoded && b.mayHaveProse() && l.first && l.last && isProse(l.text) {
		if b.walker.identity.add(l.text); len(b.prose) < maxText {
			b.prose = append(b.prose, l.withEnding()...)
		}
		return nil, true
	}
	return b.transfer.decode(l), true
}

// mayHaveProse is true for the start of a part. How far is part of the identity.
func (b *body) mayHaveProse() bool {
	return b.decoded < 48<<10 || b.format == htmlText && b.decoded < 128<<10 || b.format == messageFormat
}

func (b *body) Read(p []byte) (n int, err error) {
	if b.decoded == 0 { // most files are known by their first bytes, and need no more decoding
		p = p[:min(len(p), sniffSize)]
	}
	for n < len(p) {
		if len(b.rest) == 0 {
			var ok bool
			if b.rest, ok = b.next(0); !ok { // one line, or each nested message would hold a block
				return n, io.EOF
			}
		}
		more := copy(p[n:], b.rest)
		n, b.rest = n+more, b.rest[more:]
	}
	return n, nil
}

// drain hashes what was not read. The base64 of a file is not even decoded.
func (b *body) drain() {
	for ok := true; ok; {
		if b.hashedAsSent() {
			_, ok = b.take()
		} else {
			_, ok = b.next(pieceSize)
		}
	}
}
