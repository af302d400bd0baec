package htmltext

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// Most of a newsletter is tables inside tables that only place things. Where
// tags are well nested, the parser gets only the elements that bear on what is
// seen. The others leave a gap in the text.

// A gap stands for tags that were left out; of several in a row, the greatest
// does. These bytes never occur in UTF-8, so a page cannot forge one.
const (
	gapInline = 0xf8 + iota
	gapBlank
	gapCell
	gapLine
)

func gapFor(t *tag) byte {
	switch {
	case t.is(block):
		return gapLine
	case t.is(cell):
		return gapCell
	}
	return gapInline
}

// The parser gets an element's number in an attribute or, in a pruned stretch,
// as its name. An unknown name means the same whatever was left out around it.
const (
	numberAttribute = "_"
	numberPrefix    = "n_"
)

// write makes the markup for the parser, and counts what it will cost. That has
// no "<" but those of the tags that were counted, so the parser finds no others.
func (o *outline) write(quirks bool) (cost treeCost) {
	if !quirks {
		o.markup.WriteString("<!doctype html>")
	}
	tableEnd := 0
	for i := 0; i < len(o.tokens); i++ {
		if i == o.bodyStart && int(o.body.end) > i {
			o.markup.WriteString("<body>")
			cost.tags += o.writePruned(&o.body, i)
			i = int(o.body.end) - 1
			continue
		}
		switch t := &o.tokens[i]; {
		case t.kind == html.TextToken:
			if !t.blank || i >= max(o.bodyStart, tableEnd) {
				o.writeText(t.text)
			}
		case t.kind == html.EndTagToken:
			cost.end(t.element.tag)
			o.markup.Write(append(append(append(o.markup.AvailableBuffer(), "</"...), parserName(t.element.tag, t.text)...), '>'))
		case i < o.bodyStart && t.element.tag.is(void) && t.element.url == "" && !o.body.keepChildren:
		case cost.start(t.element):
			o.writeStartTag(t)
			if t.element.name == "table" {
				tableEnd = int(t.end)
			} else if t.element.tag.is(cell) && i < tableEnd {
				cost.tags += o.writePruned(t, i+1)
				i = int(t.end) - 1
			}
		}
	}
	return cost
}

func parserName(t *tag, written string) string {
	if t != unknownTag {
		return t.name
	}
	if strings.HasPrefix(written, numberPrefix) {
		return "x" + written
	}
	return written
}

func (o *outline) writeStartTag(t *token) {
	e := t.element
	name := parserName(e.tag, e.name)
	b := append(append(o.markup.AvailableBuffer(), '<'), name...)
	// The parser tells formatting elements apart by their attributes.
	if e.needs != 0 || e.style != nil || name != e.name || e.tag.is(formatting) && len(e.raw) > len(name)+len("<>") {
		b = strconv.AppendInt(append(b, " "+numberAttribute+"="...), int64(e.number), 10)
	}
	if t.kind == html.SelfClosingTagToken || e.tag.is(void) {
		b = append(b, " /"...)
	}
	o.markup.Write(append(b, '>'))
}

func (o *outline) writeText(text string) {
	o.markup.WriteString(strings.ReplaceAll(text, "<", "&lt;"))
}

// writePruned writes the well-nested content of a cell or of the body, and
// returns the number of elements in it.
func (o *outline) writePruned(container *token, from int) (nodes int) {
	type entered struct {
		*token
		kept bool
	}
	open := append(make([]entered, 0, 64), entered{container, true})
	w := gapWriter{outline: o}
	for i := from; i < int(container.end); i++ {
		switch t := &o.tokens[i]; t.kind {
		case html.TextToken:
			if t.blank && !o.preformatted {
				w.gap = max(w.gap, gapBlank)
			} else {
				w.text(t.text)
			}
		case html.EndTagToken:
			for ; int(open[len(open)-1].end) == i; open = open[:len(open)-1] {
				top := open[len(open)-1]
				w.tag("</", top.element, top.kept)
			}
		default:
			kept := t.needed(open[len(open)-1].token)
			if kept {
				nodes++
			}
			if w.tag("<", t.element, kept); t.element.tag.is(void) {
				w.tag("</", t.element, kept)
			} else {
				open = append(open, entered{t, kept})
			}
		}
	}
	w.flush(gapInline)
	return nodes
}

// A gapWriter holds a gap back until it is known to be needed.
type gapWriter struct {
	*outline
	gap  byte
	made byte // the gap that the last tag makes by itself; 0 after text
}

func (w *gapWriter) text(text string) {
	w.flush(0)
	w.writeText(text)
	w.made = 0
}

func (w *gapWriter) tag(opener string, e *element, kept bool) {
	if !kept {
		w.gap = max(w.gap, gapFor(e.tag))
		return
	}
	makes := gapFor(e.tag)
	if e.laidOut() {
		makes = gapInline
	}
	w.flush(makes)
	b := append(append(w.markup.AvailableBuffer(), opener...), numberPrefix...)
	w.markup.Write(append(strconv.AppendInt(b, int64(e.number), 10), '>'))
	w.made = makes
}

// flush writes the gap, unless a tag on either side of it makes as much.
func (w *gapWriter) flush(next byte) {
	if w.gap > max(w.made, next) {
		w.markup.WriteByte(w.gap)
	}
	w.gap = 0
}
