package htmltext

// What a page may hold.
const (
	maxLinks   = 1000
	maxURL     = 256
	maxLabel   = 100     // a link's text
	maxAltText = 2 << 10 // of all its pictures
)

// What reading may cost. docs/reading.md states these limits for the operator.
const (
	maxStyledBytes   = 1 << 20 // of the pages of one message
	maxTags          = 32_000  // in the trees of one message, as are the two below
	maxTreeSteps     = 2_500_000
	maxCopied        = 24 << 20
	maxRoots         = 8
	maxSelector      = 200 // bytes
	maxBlockDepth    = 8   // of a style sheet
	maxRules         = 1000
	maxSelectorSteps = 3_000_000
)

// A Budget counts the work done for the pages of one message. It never counts
// time, so a message always reads the same. The zero Budget has spent nothing.
type Budget struct {
	bytes, tags, treeSteps, copied, selectorSteps int
}
