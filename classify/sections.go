package classify

import "bayesmilter/model"

// A Section is the part of a document that a feature comes from.
type Section uint8

// The sections, in the order in which [Features] holds them.
const (
	Headers   Section = iota // which way the mail came, and what wrote it
	Sender                   // the From address, and then its registered domain
	List                     // the List-Id
	Layout                   // types, charsets, markup and the form of the subject
	Shape                    // what the sender looks like, whoever it is
	Structure                // defects and attachments
	Links
	Subject
	Text // from top to bottom

	// NoSection is that of evidence which is not a feature.
	NoSection
)

func (s Section) String() string {
	return [...]string{"headers", "sender", "list", "layout", "shape", "structure", "links", "subject", "text", "none"}[s]
}

// Features are the distinct features of one document.
type Features struct {
	Slots  []model.Slot
	Bounds Bounds
}

// Bounds tells where in a list of features each section starts, and where the
// last one ends.
type Bounds [NoSection + 1]uint16

// In returns the features of one section.
func (f Features) In(s Section) []model.Slot { return f.Slots[f.Bounds[s]:f.Bounds[s+1]] }

// of returns the section of the feature at an index.
func (b *Bounds) of(i int) Section {
	s := Headers
	for s < NoSection && i >= int(b[s+1]) {
		s++
	}
	return s
}
