package htmltext

import "slices"

// A treeCost is an upper bound on the parser's work, which no limit on size can
// give: 64 KB of unclosed "<b id=N><p>" take seconds and a gigabyte. To need no
// tree of its own, it takes an element for closed only in the plainest case: an
// inline one with nothing but such elements and text before its end tag.
type treeCost struct {
	tags   int
	steps  int // up the stack of open elements
	copied int // bytes of formatting elements that are opened again

	run      []*element       // inline elements that may yet be closed plainly
	depth    int              // elements that may be open, apart from those
	unclosed map[*element]int // the formatting ones among them
	size     int              // of a copy of each of those

	foreign bool // an svg or math element has come, in which tags mean other things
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
func (c *treeCost) start(e *element) bool {
	if len(c.run) == maxRun && e == c.run[maxRun-1] {
		return false
	}
	c.tags++
	if e.tag.is(void) && e.tag.is(inline) {
		return true
	}
	c.foreign = c.foreign || e.tag.name == "svg" || e.tag.name == "math"
	isLink := func(e *element) bool { return e.tag.name == "a" }
	if !e.tag.is(inline) || len(c.run) == maxRun || isLink(e) && slices.ContainsFunc(c.run, isLink) {
		c.search()
	}
	if e.tag.is(formatting) {
		c.steps += len(c.unclosed) // it is compared with them
	}
	if e.tag.is(void) {
		return true
	}
	if c.run = append(c.run, e); !e.tag.is(inline) {
		c.endRun()
	}
	return true
}

func (c *treeCost) end(t *tag) {
	c.tags++
	doubtful := c.foreign && (t.name == "a" || t.name == "font") // the other inline tags end a drawing
	if last := len(c.run) - 1; last >= 0 && c.run[last].tag == t && !doubtful {
		c.run = c.run[:last]
	} else {
		c.search()
	}
}

// search counts a tag that may search all open elements, and close any.
func (c *treeCost) search() {
	c.endRun()
	c.steps += min(c.depth, parserDepth)
	c.copied += c.size
}

// endRun gives up on the inline elements being closed plainly.
func (c *treeCost) endRun() {
	for _, e := range c.run {
		c.depth++
		if e.tag.is(formatting) && c.unclosed[e] < parserRepeats {
			if c.unclosed == nil {
				c.unclosed = map[*element]int{}
			}
			c.unclosed[e]++
			c.size += nodeSize + attributeSize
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
