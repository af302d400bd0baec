package htmltext

// What a page may hold.
const (
	maxLinks = 1000
	maxURL   = 256
	maxLabel = 100 // a link's text
)

// What reading may cost. docs/reading.md states these limits for the operator.
const (
	maxTags          = 32_000 // in the trees of one message, as are the two below
	maxTreeSteps     = 2_500_000
	maxCopied        = 24 << 20
	maxRoots         = 8
	longTag          = 1 << 10 // bytes; a longer tag keeps only its first attributes
	maxAttributes    = 64
	maxRules         = 1000
	maxSelectorSteps = 3_000_000
)

// A Budget counts the work done for the pages of one message. It never counts
// time, so a message always reads the same. The zero Budget has spent nothing.
type Budget struct {
	tags, treeSteps, copied, selectorSteps int
}
