package htmltext

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"bayesmilter/mime/internal/textbuf"
)

// A draft is markup made ready for the HTML parser, whose cost no limit on
// size can bound: 64 KB of unclosed "<b id=N><p>" take seconds and a gigabyte.
// It has no comments or scripts, and no "<" but those of the tags that were
// counted, so that the parser cannot find others.
type draft struct {
	markup      strings.Builder
	cost        treeCost
	styled      bool // it has a style element
	roots       int  // html and body tags
	openComment int  // the length of a comment that never ends
}

// standIns replace the elements that the parser would read otherwise than the
// scanner does, or that would make it discard the body.
var standIns = map[string]string{"noscript": "span", "xmp": "pre", "plaintext": "pre", "frameset": "span", "frame": "embed"}

func newDraft(markup string, n *Page) *draft {
	d := new(draft)
	d.markup.Grow(len(markup))
	seen := map[*tag]bool{}
	for s := newScanner(markup); s.next(); {
		if s.starts() && !seen[s.tag] {
			seen[s.tag] = true
			n.note(s.tag.feature)
		}
		switch {
		case s.kind == html.CommentToken:
			if s.rest == "" && strings.HasPrefix(s.raw, "<!--") && !strings.HasSuffix(s.raw, "-->") {
				d.openComment = len(s.raw)
			}
		case s.kind == html.DoctypeToken:
			d.markup.WriteString(s.raw)
		case s.kind == html.ErrorToken, s.tag.is(rawText) && s.tag.is(unshown) && s.tag.name != "style":
		case s.kind != html.TextToken:
			d.addTag(s)
		case s.tag.name == "style":
			d.markup.WriteString(strings.ReplaceAll(strings.ReplaceAll(s.raw, "<!--", ""), "<", " "))
		case s.tag.name != "iframe":
			d.markup.WriteString(strings.ReplaceAll(s.raw, "<", "&lt;"))
		}
	}
	d.styled = seen[tags["style"]]
	return d
}

func (d *draft) addTag(s *scanner) {
	raw := s.raw
	var attributes []html.Attribute
	if s.tag.is(formatting) || len(raw) > longTag {
		attributes = s.attributes()
	}
	if len(raw) > longTag {
		name, _ := textbuf.CutAny(strings.TrimLeft(raw, "</"), " \t\n\f\r/>")
		raw = html.Token{Type: s.kind, Data: name, Attr: attributes}.String()
	}
	if standIn := standIns[s.tag.name]; standIn != "" {
		at := len(raw) - len(strings.TrimLeft(raw, "</"))
		raw = raw[:at] + standIn + raw[at+len(s.tag.name):]
	}
	if s.starts() && (s.tag.name == "html" || s.tag.name == "body") {
		// The parser merges their attributes, going over all of them each time.
		if d.roots++; d.roots > maxRoots {
			return
		}
	}
	if !s.starts() {
		d.cost.end(s.tag)
	} else if !d.cost.start(opened{s.tag, raw, len(attributes)}) {
		return
	}
	d.markup.WriteString(raw)
}

// A treeCost is an upper bound on the parser's work. To need no tree of its
// own, it takes an element for closed only in the plainest case: an inline one
// with nothing but such elements and text before its end tag.
type treeCost struct {
	tags   int
	steps  int // up the stack of open elements
	copied int // bytes of formatting elements that are opened again

	run   []opened       // inline elements that may yet be closed plainly
	depth int            // elements that may be open, apart from those
	loose map[string]int // the formatting ones among them, by their start tag
	size  int            // of a copy of each of those

	foreign bool // an svg or math element has come, in which tags mean other things
}

type opened struct {
	tag        *tag
	raw        string
	attributes int
}

// Facts about the parser.
const (
	parserDepth   = 512 // it gives up past this
	parserRepeats = 3   // equal formatting elements that it opens again
	nodeSize      = 112
	attributeSize = 48
)

// maxRun is how deep inline elements are followed.
const maxRun = 8

// start counts a start tag, or reports that it adds nothing to the page.
func (c *treeCost) start(e opened) bool {
	if len(c.run) == maxRun && e == c.run[maxRun-1] {
		return false
	}
	c.tags++
	if e.tag.is(void) {
		return true
	}
	c.foreign = c.foreign || e.tag.name == "svg" || e.tag.name == "math"
	isLink := func(e opened) bool { return e.tag.name == "a" }
	if !e.tag.is(inline) || len(c.run) == maxRun || isLink(e) && slices.ContainsFunc(c.run, isLink) {
		c.disturb()
	}
	if e.tag.is(formatting) {
		c.steps += len(c.loose) // it is compared with them
	}
	if c.run = append(c.run, e); !e.tag.is(inline) {
		c.loosen()
	}
	return true
}

func (c *treeCost) end(t *tag) {
	c.tags++
	doubtful := c.foreign && (t.name == "a" || t.name == "font") // the other inline tags end a drawing
	if last := len(c.run) - 1; last >= 0 && c.run[last].tag == t && !doubtful {
		c.run = c.run[:last]
	} else {
		c.disturb()
	}
}

// disturb counts a tag that may search all open elements, and close any.
func (c *treeCost) disturb() {
	c.loosen()
	c.steps += min(c.depth, parserDepth)
	c.copied += c.size
}

func (c *treeCost) loosen() {
	for _, e := range c.run {
		c.depth++
		if e.tag.is(formatting) && c.loose[e.raw] < parserRepeats {
			if c.loose == nil {
				c.loose = map[string]int{}
			}
			c.loose[e.raw]++
			c.size += nodeSize + attributeSize*e.attributes + len(e.raw)
		}
	}
	c.run = c.run[:0]
}

// payForTree reports whether the message can still afford a tree, and if so
// takes its cost.
func (b *Budget) payForTree(c *treeCost) bool {
	tags, steps, copied := b.tags+c.tags, b.treeSteps+c.steps, b.copied+c.copied
	if tags > maxTags || steps > maxTreeSteps || copied > maxCopied {
		return false
	}
	b.tags, b.treeSteps, b.copied = tags, steps, copied
	return true
}
