package mime

import (
	"bytes"
	"strings"

	"bayesmilter/mime/internal/textbuf"
)

// recoverSpill looks for the rest of a header in the first paragraph of a body,
// where a malformed line has put it. Postfix puts a blank line before such a
// line, so the outermost header may have spilled even if it ended well.
func (w *walker) recoverSpill(r *lineReader, e *entity, into *content) {
	l, _ := r.peek()
	headless := e.top && w.header.empty()
	for headless && l.blank() && w.budget.spendLines(1) {
		r.skip(l)
		l, _ = r.peek()
	}
	isField := nameLength(l.text) > 0
	if l.blank() || isField && !headless || e.values[keySubject] != "" && e.values[keyType] != "" && e.values[keyEncoding] != "" {
		return
	}
	paragraph := firstParagraph(r.ahead(maxSpill))
	if !completesHeader(paragraph, e, headless) {
		return
	}
	// A file that merely starts with blank lines has a sound header.
	sound := headless && isField
	if !sound {
		w.defects.add("header-malformed")
	}
	w.header.settle(&w.notes)
	var shown []byte
	withLines(bytes.NewReader(paragraph), func(r *lineReader) {
		for l, ok := r.peek(); ok && w.budget.spendLines(1); l, ok = r.peek() {
			if !l.first || nameLength(l.text) == 0 {
				shown = append(append(shown, l.text...), '\n')
				r.skip(l)
				continue
			}
			header := readHeader(r, &headerRepair{budget: &w.budget, room: maxRawHeader})
			for f := header.Fields(); f.Next(); {
				if k := keyOf(f.Key()); sound || k != noKey && k != keyContentID && e.values[k] == "" {
					w.addField(e, f.Key(), textbuf.Trim(f.Value()))
				} else {
					shown = append(append(shown, f.Value()...), '\n')
				}
			}
		}
	})
	_, _ = r.Discard(len(paragraph))
	if l, _ = r.peek(); l.blank() {
		r.skip(l)
	}
	w.identity.add(shown)
	into.add(plainContent(w.charsets.decode(string(shown), "")))
}

// firstParagraph returns the whole lines before a blank one or a delimiter.
func firstParagraph(b []byte) []byte {
	n := 0
	for text := range bytes.Lines(b) {
		if len(text) == 1 || text[len(text)-1] != '\n' || bytes.HasPrefix(text, []byte("--")) {
			break
		}
		n += len(text)
	}
	return b[:n]
}

// completesHeader reports whether the paragraph has a field that matters to
// the reading, and that the header lacks.
func completesHeader(paragraph []byte, e *entity, headless bool) bool {
	found := false
	for text := range bytes.Lines(paragraph) {
		k := keyOf(text[:nameLength(text)])
		if k == noKey || k == keyContentID || e.values[k] != "" {
			continue
		}
		if k == keyType && e.top {
			// Clients show this body, so it may not call itself a picture.
			value := strings.ToLower(string(text))
			if !strings.Contains(value, "text/") && !strings.Contains(value, "multipart/") {
				return false
			}
		}
		found = found || k == keyType || k == keyEncoding || k == keySubject || headless
	}
	return found
}
