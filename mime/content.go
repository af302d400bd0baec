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
	text, hidden string
	links        []Link
	linkBytes    int

	html     bool // some of it came from markup
	cut      bool // text was left out
	cutLinks bool
}

func plainContent(s string) content {
	w := textbuf.NewWriter(len(s), maxText)
	w.Add(s, true)
	return content{text: w.String(), cut: w.Cut()}
}

func (c *content) blank() bool { return c.text == "" && len(c.links) == 0 }

func (c *content) add(more content) {
	c.cut = c.cut || more.cut || len(c.text)+len(more.text) > maxText
	c.cutLinks = c.cutLinks || more.cutLinks
	c.html = c.html || more.html
	c.text = joinText(c.text, more.text, maxText)
	c.hidden = joinText(c.hidden, more.hidden, maxHidden)
	if c.links == nil {
		c.links, c.linkBytes = more.links, more.linkBytes
		return
	}
	for _, l := range more.links {
		c.addLink(l)
	}
}

func joinText(a, b string, most int) string {
	const gap = "\n\n"
	if a == "" {
		return trimRight(clip(b, most))
	}
	if b == "" || len(a)+len(gap) >= most {
		return a
	}
	return trimRight(a + gap + clip(b, most-len(a)-len(gap)))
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
	d.Text, d.Hidden, d.Links = c.text, c.hidden, c.links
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
		c.shown.hidden = joinText(old.hidden, later.hidden, maxHidden)
	case old.html && !later.html:
		// Some clients show the last part and some prefer HTML.
		if !c.repeats(later.text, old.text) {
			c.shown.add(later)
		}
	default:
		c.shown = later
		if !c.repeats(old.text, later.text) {
			n.defects.add("alternative-differs")
			c.shown.hidden = joinText(later.hidden, old.text, maxHidden)
		}
	}
}

// repeats reports whether a says much the same as b. It looks for short runs
// of letters from all over a, which works with or without spaces between words.
func (c *choice) repeats(a, b string) bool {
	if c.compared++; c.compared > maxCompared {
		return a == ""
	}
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
