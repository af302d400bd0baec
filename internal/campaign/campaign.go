// Package campaign tells the copies of one mailing, which differ in names and
// numbers, from other mail.
package campaign

import (
	"math"
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"

	"bayesmilter/mime"
)

// A Sketch is three hashes of a message: one of its subject and sender's
// domain, and two of its text. Messages that share any of them are taken for
// copies of one mailing. A hash is zero if there was nothing to hash, but the
// first never is.
type Sketch [3]uint32

const (
	shingleLetters  = 12   // the text is compared in overlapping runs of this length
	letterBits      = 5    // a run fits a word when each letter is hashed to this size
	campaignLetters = 1500 // how far into the text
)

// Of returns the sketch of a message.
func Of(doc *mime.Document) Sketch {
	c := Sketch{uint32(xxh3.Hash(doc.Identity[:])) | 1}
	if subject := letters(doc.Subject); len(subject) > 0 {
		_, domain, _ := strings.Cut(doc.Sender(), "@")
		c[0] = uint32(xxh3.HashString(domain+" "+string(subject))) | 1
	}
	text := letters(doc.Text)
	if len(text) == 0 {
		return c
	}
	// MinHash in two bands of two (Broder, 1997): texts with 90% of their runs
	// in common match 96 times in 100, and texts with 10% twice in 100.
	least := [4]uint64{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}
	var window uint64
	for i, r := range text {
		window = window<<letterBits | uint64(uint32(r)*0x9e3779b1>>(32-letterBits))
		if i+1 < min(shingleLetters, len(text)) {
			continue
		}
		h := window & (1<<(shingleLetters*letterBits) - 1)
		for k := range least {
			h = (h ^ h>>29 + 1) * 0xbf58476d1ce4e5b9
			least[k] = min(least[k], h)
		}
	}
	c[1] = uint32(least[0]^least[1]) | 1
	c[2] = uint32(least[2]^least[3]) | 1
	return c
}

// letters leaves out the numbers, spacing and punctuation that mailings vary.
func letters(s string) []rune {
	out := make([]rune, 0, min(len(s), campaignLetters))
	for _, r := range s {
		if len(out) == campaignLetters {
			break
		}
		if unicode.IsLetter(r) {
			out = append(out, unicode.ToLower(r))
		}
	}
	return out
}

// A Set holds the sketches of several campaigns.
type Set map[uint32]struct{}

// Add puts c into the set, and reports whether its campaign was new.
func (s Set) Add(c Sketch) bool {
	isNew := true
	for _, hash := range c {
		if _, seen := s[hash]; seen {
			isNew = false
		}
	}
	for _, hash := range c {
		if hash != 0 {
			s[hash] = struct{}{}
		}
	}
	return isNew
}
