package mime

import (
	"bytes"
	"slices"
	"strings"

	"github.com/emersion/go-message/textproto"

	"bayesmilter/mime/internal/textbuf"
)

// readMultipart reads up to the closing delimiter.
func (w *walker) readMultipart(r *lineReader, t mediaType, into *content) {
	boundary, _ := t.param("boundary")
	// The copy lets go of the header that the string was cut from.
	m := &multipartRepair{source: r, budget: &w.budget, boundary: strings.Clone(textbuf.TrimRight(boundary))}
	outer := w.flattenInto(m.boundary)
	if !w.readPreamble(m, outer, t, into) || outer != nil {
		return
	}
	w.open = append(w.open, m)
	start, _ := t.param("start")
	weighed := (t.name == "multipart/alternative" || t.name == "multipart/related" && start != "") && w.budget.choices < maxChoices
	switch {
	case weighed && t.name == "multipart/alternative":
		w.readAlternatives(m, into)
	case weighed:
		w.readRelated(m, messageID(start), into)
	default:
		at, related := place{into: into, inDigest: t.name == "multipart/digest"}, t.name == "multipart/related"
		w.eachPart(m, func(r *lineReader, e *entity) {
			w.readEntity(r, e, at)
			at.unshown = related && !into.blank()
		})
	}
	if w.open = w.open[:len(w.open)-1]; !m.closed {
		w.defects.add("multipart-unclosed")
	}
}

// flattenInto returns the open multipart that has to read the parts of a new one
// as its own, if the new one has the same boundary or lies too deep.
func (w *walker) flattenInto(boundary string) *multipartRepair {
	for _, outer := range w.open {
		if outer.boundary == boundary {
			outer.reused++
			return outer
		}
	}
	if len(w.open) < maxDepth {
		return nil
	}
	w.limits.add(limitDepth)
	w.open[maxDepth-1].loose = true
	return w.open[maxDepth-1]
}

// eachPart has go-message walk the parts.
func (w *walker) eachPart(m *multipartRepair, read func(*lineReader, *entity)) {
	parts := textproto.NewMultipartReader(m, m.shortBoundary())
	for {
		part, err := parts.NextPart()
		if err != nil { // the repair leaves no error but the end
			return
		}
		e := entity{broken: m.header.broken}
		w.addFields(&e, part.Header)
		part.Header = textproto.Header{} // it would stay in memory with the part
		withLines(part, func(r *lineReader) { read(r, &e) })
	}
}

func (w *walker) readAlternatives(m *multipartRepair, into *content) {
	var c choice
	w.budget.choices++
	w.eachPart(m, func(r *lineReader, e *entity) {
		w.readEntity(r, e, place{into: &c.candidate, passedOver: !c.shown.blank()})
		c.next(&w.notes)
	})
	w.budget.choices--
	into.add(c.shown)
}

// readRelated shows the part whose Content-ID is start, or else the first
// (RFC 2387 section 3.2).
func (w *walker) readRelated(m *multipartRepair, start string, into *content) {
	var shown content
	found := false
	w.budget.choices++
	w.eachPart(m, func(r *lineReader, e *entity) {
		if found || messageID(e.values[keyContentID]) != start {
			w.readEntity(r, e, place{into: &shown, unshown: !shown.blank()})
			return
		}
		var root content
		w.readEntity(r, e, place{into: &root})
		if found = true; !root.blank() {
			root.hide(shown.text())
			root.hide(shown.hidden)
			shown = root
		}
	})
	w.budget.choices--
	into.add(shown)
}

// readPreamble reports whether a part follows. If none does, it reads the body
// by the boundary that it really uses, or else as text.
func (w *walker) readPreamble(m, outer *multipartRepair, t mediaType, into *content) bool {
	held := w.newHeldText(false)
	defer held.release()
	for w.budget.spendLines(1) {
		l, ok := m.source.peek()
		kind := m.kindOf(l)
		if kind == partDelimiter || !ok && outer != nil && !outer.ended {
			return true
		}
		if m.source.skip(l); !ok || kind == closeDelimiter {
			break
		}
		w.identity.add(l.text)
		held.write(l.withEnding())
	}
	w.defects.add("boundary-missing")
	boundary := guessBoundary(*held.bytes)
	if boundary == "" || w.guessed {
		label, _ := t.param("charset")
		w.readText(held, file{format: untypedText, label: token(label)}, into)
		return false
	}
	if w.guessed = true; held.cut {
		w.limits.add(limitText)
	}
	header := "Content-Type: " + t.name + `; boundary="` + boundary + "\"\n\n"
	w.readInner(bytes.NewReader(slices.Concat([]byte(header), *held.bytes)), into)
	return false
}

// guessBoundary finds a line of dashes that a part's header follows.
func guessBoundary(body []byte) string {
	var previous []byte
	for text := range bytes.Lines(body) {
		boundary, dashed := bytes.CutPrefix(previous, []byte("--"))
		if dashed && len(text) > 8 && bytes.EqualFold(text[:8], []byte("content-")) {
			return string(textbuf.TrimRight(boundary))
		}
		previous = text
	}
	return ""
}
