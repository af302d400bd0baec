package mime

import (
	"slices"

	"bayesmilter/mime/htmltext"
	"bayesmilter/mime/internal/textbuf"
)

// What a document may hold. docs/reading.md states these limits, and those
// below, for the operator.
const (
	maxText         = 16 << 10 // in Text
	maxWholeText    = 96 << 10 // in Text and Tail
	maxAttachedText = 32 << 10 // of that, from files
	maxHidden       = textbuf.MaxHidden
	maxLinks        = 100
	maxLinkBytes    = 12 << 10
	maxLabel        = 100 // a link's text, an attachment's name or type
	maxAttachments  = 32
	maxNames        = 128 // entries of Structure

	maxFields     = 128
	maxFieldBytes = 8 << 10
	maxValue      = 1 << 10
	maxReceived   = 20
)

// What reading may cost.
const (
	maxRawField     = 8 << 10  // one field, before it is decoded
	maxRawHeader    = 64 << 10 // the outermost header, beside the fields that have a key
	maxRawFields    = 1024
	maxSpill        = 16 << 10  // header lines that ended up in the body
	maxPartBytes    = 128 << 10 // held of one text part
	maxCondensings  = 256
	maxTextCost     = 12 << 20 // all text parts together
	maxHeaderBytes  = 1 << 20  // the fields that describe the parts, all together
	maxParts        = 10_000
	maxDepth        = 32
	maxChoices      = 3 // multiparts that pick one part to show, nested in each other
	maxCompared     = 8 // alternatives in one multipart
	maxEncodedDepth = 3 // messages and containers inside each other that need decoding
	maxLines        = 3_000_000
	bytesPerLine    = 256     // that count as a line when they pass through a multipart
	maxDetections   = 4       // of a charset
	maxRTF          = 1 << 20 // unpacked
	markupCost      = 4       // times that of a byte of plain text
	maxZipNames     = 10_000
	maxForwarded    = 500
)

// The names in Document.Limits.
const (
	limitText        = "text"
	limitLinks       = "links"
	limitAttachments = "attachments"
	limitHeaders     = "headers"
	limitMarkup      = "markup"
	limitParts       = "parts"
	limitDepth       = "depth"
	limitLines       = "lines"
)

// A budget counts the work done for one message, the messages inside it
// included. It never counts time, so a message always reads the same.
type budget struct {
	lines, parts, headerBytes, textBytes                 int
	condensings, choices, zipNames, textCost, roomForRTF int
	markup                                               htmltext.Budget
}

// spendLines and spendPart report whether the reading may go on.
func (b *budget) spendLines(n int) bool {
	b.lines += n
	return !b.outOfLines()
}

func (b *budget) spendPart() bool {
	b.parts++
	return !b.outOfParts()
}

func (b *budget) outOfLines() bool { return b.lines > maxLines }
func (b *budget) outOfParts() bool { return b.parts > maxParts || b.headerBytes > maxHeaderBytes }

// notes collects what is noticed along the way.
type notes struct {
	structure, defects, limits names
	gtube                      bool
}

// names is a small set that keeps its order.
type names []string

func (n *names) add(name string) {
	if *n == nil {
		*n = make(names, 0, 8)
	}
	if len(*n) < maxNames && !slices.Contains(*n, name) {
		*n = append(*n, name)
	}
}
