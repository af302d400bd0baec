package mime

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"

	"bayesmilter/mime/htmltext"
	"bayesmilter/mime/internal/container"
	"bayesmilter/mime/internal/textbuf"
)

// A file is what is known of a part, or of a file inside one, before it is read.
type file struct {
	Attachment
	format      format
	label       string // its charset
	unwrap      bool   // format=flowed with delsp=yes (RFC 3676)
	attached    bool   // it is not the message's own text
	sharesLabel bool   // raw 8-bit headers may be in its charset
}

const sniffSize = 64

// archiveExtensions open a file in an archiver, which tells its format by content.
var archiveExtensions = []string{"", ".zip", ".zipx", ".rar", ".7z", ".gz", ".tgz", ".tar", ".z", ".xz", ".bz2", ".arj", ".lzh", ".cab"}

type format uint8

const (
	unknownFormat format = iota
	untypedText
	plainText
	htmlText
	messageFormat
)

// readFile reads what a client could show of a file, which it tells by name,
// type and content. It reports whether that was a page that asks for a password.
func (w *walker) readFile(source io.Reader, f file, into *content) (passwordForm bool) {
	withLines(source, func(r *lineReader) {
		head, ext := r.ahead(sniffSize), extension(f.Name)
		if start := visibleStart(head); len(start) < sniffSize/4 || start[0] == '<' {
			head = r.ahead(maxSpill) // past any padding before the first tag
		}
		switch {
		case container.IsTNEF(head):
			w.readTNEF(r, into)
		case container.IsZip(head):
			// Documents of many kinds are zip files too, but do not open as such.
			if slices.Contains(archiveExtensions, ext) || strings.HasSuffix(f.Type, "/zip") || strings.Contains(f.Type, "/x-zip") {
				w.readZip(r)
			}
		case strings.HasSuffix(f.Type, "pkcs7-mime") || ext == ".p7m":
			if signed, ok := container.SignedContent(&r.Reader); ok {
				w.readInner(signed, into)
			}
		case ext == ".eml" || ext == ".mht" || ext == ".mhtml":
			w.readInner(r, &w.attached)
		default:
			if f.format = textFormat(f, head); f.format != unknownFormat {
				if f.attached || f.format == htmlText {
					into = &w.attached
				}
				passwordForm = w.readTextFile(r, f, into)
			}
		}
	})
	return passwordForm
}

func textFormat(f file, head []byte) format {
	switch extension(f.Name) {
	case ".htm", ".html", ".shtm", ".shtml", ".xht", ".xhtml", ".hta", ".svg":
		return htmlText
	case ".ics", ".vcs":
		return plainText
	}
	switch f.Type {
	case "text/html", "application/xhtml+xml", "image/svg+xml":
		return htmlText
	case "text/plain", "text/calendar", "message/global-headers":
		return plainText
	}
	if container.IsCalendar(head) {
		return plainText
	}
	if start := visibleStart(head); bytes.HasPrefix(start, []byte("<")) && htmltext.Sniff(start) {
		return htmlText
	}
	return unknownFormat
}

// visibleStart returns a file's head without byte order mark and white space,
// and in ASCII if the mark is that of UTF-16.
func visibleStart(head []byte) []byte {
	if isUTF16(head) {
		head = bytes.ReplaceAll(head[2:], []byte{0}, nil)
	}
	return textbuf.TrimLeft(bytes.TrimPrefix(head, []byte(byteOrderMark)))
}

func (w *walker) readTextFile(r io.Reader, f file, into *content) (passwordForm bool) {
	held := w.newHeldText(f.format == htmlText)
	defer held.release()
	withLines(r, func(r *lineReader) {
		for b := r.ahead(pieceSize); len(b) > 0; b = r.ahead(pieceSize) {
			held.write(b)
			_, _ = r.Discard(len(b))
		}
	})
	return w.readText(held, f, into)
}

// readZip lists the files in an archive. It unpacks nothing.
func (w *walker) readZip(r *lineReader) {
	for name := range container.ZipNames(&r.Reader) {
		if w.budget.zipNames++; w.budget.zipNames > maxZipNames {
			w.limits.add(limitAttachments)
			return
		}
		// Archivers write names in their system's code page, which is no defect of the mail.
		w.attach(len(w.attachments), Attachment{Name: w.memberName(name, ""), Archived: true})
	}
}

// readTNEF reads winmail.dat, in which Outlook wraps a body and attachments.
func (w *walker) readTNEF(r *lineReader, into *content) {
	if w.depth == maxEncodedDepth {
		w.limits.add(limitDepth)
		return
	}
	w.depth++
	var (
		bodies choice
		member Attachment
	)
	list := func() {
		if member != (Attachment{}) {
			w.attach(len(w.attachments), member)
		}
	}
	for item := range container.TNEFItems(&r.Reader, &w.budget.roomForRTF) {
		if !w.budget.spendPart() {
			break
		}
		switch f := (file{format: plainText, label: item.Charset}); item.Kind {
		case container.HTMLBody:
			f.format = htmlText
			fallthrough
		case container.PlainBody:
			w.readTextFile(item.Data, f, &bodies.candidate)
			bodies.next(&w.notes)
		case container.NextFile:
			list()
			member = Attachment{}
		case container.FileName: // a short one comes before the data, and a long one after
			name, _ := io.ReadAll(io.LimitReader(item.Data, pieceSize))
			if name := w.memberName(string(name), item.Charset); name != "" {
				member.Name = name
			}
		case container.FileData:
			member.PasswordForm = w.readFile(item.Data, file{Attachment: member, attached: true}, &w.attached)
		}
	}
	if list(); w.budget.roomForRTF <= 0 {
		w.limits.add(limitText)
	}
	w.depth--
	into.add(bodies.shown)
}

// memberName decodes the name of a file inside another, and drops its folder.
func (w *walker) memberName(raw, label string) string {
	cs := w.charsets
	cs.notes = new(notes) // its charset is not the mail's doing
	name := cs.decode(raw, label)
	return shortName(textbuf.OneLine(name[strings.LastIndexAny(name, `/\`)+1:]))
}

// attach lists an attachment at the given position. When the list is full,
// one of a new kind still gets in, so that pictures cannot crowd out a program.
func (w *walker) attach(position int, a Attachment) {
	if len(w.attachments) >= maxAttachments {
		w.limits.add(limitAttachments)
		ext := extension(a.Name)
		if len(w.attachments) == 2*maxAttachments || slices.ContainsFunc(w.attachments, func(b Attachment) bool {
			return b.PasswordForm == a.PasswordForm && strings.EqualFold(path.Ext(b.Name), ext)
		}) {
			return
		}
	}
	w.attachments = slices.Insert(w.attachments, position, a)
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// shortName keeps the end of a long name, for the extension says the most.
func shortName(name string) string {
	if len(name) > maxLabel {
		name = textbuf.Clip(name, maxLabel-16) + strings.ToValidUTF8(name[len(name)-16:], "")
	}
	return strings.Clone(name)
}
