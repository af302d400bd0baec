package mime

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unsafe"

	"bayesmilter/mime/htmltext"
	"bayesmilter/mime/internal/charset"
	"bayesmilter/mime/internal/container"
	"bayesmilter/mime/internal/textbuf"
)

const gtube = "XJS*C4JDBQADN1.NSBN3*2IDNEN*GTUBE-STANDARD-ANTI-UBE-TEST-EMAIL*C.34X"

// readText adds what a text or a page shows, and reports whether it asks for a
// password.
func (w *walker) readText(held *heldText, f file, into *content) (passwordForm bool) {
	body := *held.bytes
	// UTF-16 may end in a byte that looks like a space.
	if extendsASCII(f.label) && len(body) > 0 && body[0] < 0xfe {
		body = textbuf.TrimRight(body)
	}
	sniffed := f.format == untypedText && looksLikeHTML(body) || f.format != htmlText && f.attached && opensAsPage(f, body)
	isPage := sniffed || f.format == htmlText
	// Half of the budget is kept for the message's own text.
	if f.attached && w.budget.textCost > maxTextCost/2 || w.budget.textCost > maxTextCost {
		w.limits.add(limitText)
		w.last.file, w.last.bytes = f, append(w.last.bytes[:0], body...)
		return false
	}
	w.budget.textBytes += len(body)
	if w.budget.textCost += len(body); isPage {
		w.budget.textCost += (markupCost - 1) * len(body)
	}
	// A copy would be a quarter of a message's garbage. The buffer is used again, so
	// whatever outlives this call is copied out, as it must be to let the rest go.
	text := unsafe.String(unsafe.SliceData(body), len(body))
	isCalendar := (f.attached || f.Type != "text/plain") && container.IsCalendar(body)
	if isCalendar {
		text = container.Unfold(text)
	}
	if isPage && charset.Lookup(f.label) == nil {
		f.label = cmp.Or(metaCharset(text), f.label)
	}
	if f.label != "" {
		w.structure.add("charset:" + f.label)
	}
	if f.sharesLabel && w.charsets.body == "" && extendsASCII(f.label) {
		w.charsets.body = strings.Clone(f.label)
	}
	text = w.charsets.decodeBody(text, f.label)

	var c content
	if isPage {
		c, passwordForm = w.pageContent(text)
	}
	switch {
	case isPage && (!sniffed || !c.blank()):
	case isCalendar:
		c = w.calendarContent(text)
	case f.unwrap:
		c = plainContent(strings.NewReplacer(" \r\n", "", " \n", "").Replace(text))
	default:
		if c = plainContent(text); w.quotedID == "" {
			w.quotedID = quotedMessageID(text)
		}
	}
	if held.cut && isPage {
		w.limits.add(limitMarkup)
	} else if held.cut {
		c.cut = true
	}
	w.gtube = w.gtube || strings.Contains(text, gtube) || isPage && strings.Contains(c.text(), gtube)
	into.add(c)
	return passwordForm
}

// readLast reads the last of the parts that were past the budget, so that no
// amount of text in front can hide it.
func (w *walker) readLast() {
	if len(w.last.bytes) == 0 {
		return
	}
	into := &w.content
	if w.last.attached {
		into = &w.attached
	}
	w.budget.textCost = 0
	w.readText(&heldText{bytes: &w.last.bytes}, w.last.file, into)
}

// pageContent reduces markup to what a person sees.
func (w *walker) pageContent(markup string) (c content, passwordForm bool) {
	page := htmltext.Read(markup, &w.budget.markup)
	for _, name := range page.Structure {
		w.structure.add(name)
	}
	if page.CutMarkup {
		w.limits.add(limitMarkup)
	}
	c = content{hidden: page.Hidden, cut: page.CutText, html: true}
	c.addText(page.Text)
	for _, l := range page.Links {
		c.addLink(Link(l))
	}
	return c, slices.Contains(page.Structure, htmltext.PasswordForm)
}

func (w *walker) calendarContent(calendar string) content {
	text, markup := container.CalendarText(calendar)
	c := plainContent(text)
	if markup != "" {
		page, _ := w.pageContent(markup)
		c.add(page)
	}
	c.html = false // it is not what a client prefers among alternatives
	return c
}

func looksLikeHTML(body []byte) bool {
	start := textbuf.TrimLeft(body)
	start = bytes.ToLower(start[:min(len(start), 16)])
	return bytes.HasPrefix(start, []byte("<html")) || bytes.HasPrefix(start, []byte("<!doctype html"))
}

// opensAsPage reports whether a file that is declared as text is a page.
func opensAsPage(f file, body []byte) bool {
	if extension(f.Name) == ".txt" {
		return false
	}
	f.Type = ""
	return textFormat(f, body[:min(len(body), pieceSize)]) == htmlText
}
