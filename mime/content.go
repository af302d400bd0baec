package mime

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"bayesmilter/mime/internal/textbuf"
)

// content is what one or more parts show, within the limits of a document.
type content struct {
	pieces    []string // of the text, which are joined only when it is needed
	size      int
	hidden    string
	links     []Link
	linkBytes int

	html     bool // some of it came from markup
	cut      bool // text was left out
	cutLinks bool
}

const partGap = "\n\n"

func plainContent(s string) content {
	w := textbuf.NewWriter(len(s), textbuf.MaxText)
	w.Add(s, true)
	c := content{cut: w.Cut()}
	c.addText(w.String())
	return c
}

func (c *content) blank() bool { return c.size == 0 && len(c.links) == 0 }

func (c *content) text() string { return strings.Join(c.pieces, partGap) }

func (c *content) addText(s string) {
	if s == "" {
		return
	}
	if c.size > 0 {
		c.size += len(partGap)
	}
	if c.pieces = append(c.pieces, s); len(c.pieces) > 256 { // tiny ones take more room than their text
		c.pieces = []string{c.text()}
	}
	if c.size += len(s); c.size > maxPartBytes {
		c.abridge(maxWholeText)
	}
}

// abridge cuts the text down to size, if it is longer.
func (c *content) abridge(size int) {
	if c.size > size {
		text := strings.ToValidUTF8(string(abridge([]byte(c.text()), size)), "")
		c.pieces, c.size, c.cut = []string{text}, len(text), true
	}
}

func (c *content) hide(s string) {
	switch room := maxHidden - len(c.hidden) - len(partGap); {
	case c.hidden == "":
		c.hidden = strings.Clone(textbuf.TrimRight(textbuf.Clip(s, maxHidden)))
	case s != "" && room > 0:
		c.hidden = textbuf.TrimRight(c.hidden + partGap + textbuf.Clip(s, room))
	}
}

func (c *content) add(more content) {
	c.cut = c.cut || more.cut
	c.cutLinks = c.cutLinks || more.cutLinks
	c.html = c.html || more.html
	c.addText(more.text())
	c.hide(more.hidden)
	if c.links == nil {
		c.links, c.linkBytes = more.links, more.linkBytes
		return
	}
	for _, l := range more.links {
		c.addLink(l)
	}
}

func (c *content) addLink(l Link) {
	if slices.Contains(c.links, l) {
		return
	}
	size := len(l.URL) + len(l.Text)
	if len(c.links) == maxLinks || c.linkBytes+size > maxLinkBytes {
		c.cutLinks = true
		return
	}
	// The copy lets go of the markup that the strings were cut from.
	both := strings.Join([]string{l.URL, l.Text}, "")
	l.URL, l.Text = both[:len(l.URL)], both[len(l.URL):]
	c.links = append(c.links, l)
	c.linkBytes += size
}

func (c *content) fill(d *Document, n *notes) {
	c.abridge(maxWholeText)
	text := c.text()
	d.Text = textbuf.TrimRight(textbuf.Clip(text, maxText))
	d.Tail, d.Hidden, d.Links = text[len(d.Text):], c.hidden, c.links
	if c.cut {
		n.limits.add(limitText)
	}
	if c.cutLinks {
		n.limits.add(limitLinks)
	}
}

// A choice picks the part of a multipart/alternative that a client shows. The
// others would be a free place for words that only a filter reads.
type choice struct {
	shown, candidate content
	compared         int
}

// next weighs the alternative that has just ended against those before it.
func (c *choice) next(n *notes) {
	old, later := c.shown, c.candidate
	c.candidate = content{}
	switch {
	case later.blank():
		c.shown.hide(later.hidden)
	case old.html && !later.html:
		// Some clients show the last part and some prefer HTML.
		if !c.repeats(&later, &old) {
			c.shown.add(later)
		}
	default:
		c.shown = later
		if !c.repeats(&old, &later) {
			n.defects.add("alternative-differs")
			c.shown.hide(old.text())
		}
	}
}

// repeats reports whether one says much the same as other. It looks for short runs
// of letters from all over the first, which works with or without spaces between words.
func (c *choice) repeats(one, other *content) bool {
	if c.compared++; c.compared > maxCompared {
		return one.size == 0
	}
	a, b := one.text(), other.text()
	const samples, letters = 16, 5
	found, tried := 0, 0
	for step := len(a)/samples + 1; len(a) > 0 && found*4 < samples; a = a[min(step, len(a)):] {
		start, run := 0, 0
		for i, r := range a[:min(step+letters*utf8.UTFMax, len(a))] {
			if run == letters {
				if tried++; strings.Contains(b, a[start:i]) {
					found++
				}
				break
			}
			if !unicode.IsLetter(r) {
				run = 0
			} else if run++; run == 1 {
				start = i
			}
		}
	}
	// An honest plain part spells out addresses that the markup only links to.
	return found*4 >= tried
}
