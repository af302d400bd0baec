package classify

import "bayesmilter/model"

// A Section is the part of a document that a feature comes from.
type Section uint8

// The sections, in the order in which [Features] holds them.
const (
	Headers   Section = iota // which way the mail came, and what wrote it
	Sender                   // the From address, then its registered domain, suffix and proof
	List                     // the List-Id
	Layout                   // types, charsets, markup and the form of the subject
	Structure                // defects and attachments
	Links
	Subject
	Text  // from top to bottom
	Shape // what the sender looks like, whoever it is

	// NoSection is that of evidence which is not a feature.
	NoSection
)

// firstGeneral follows the local sections, whose features mean something only
// at one site and time. The starter takes no side on those.
const firstGeneral = Structure

func (s Section) isLocal() bool { return s < firstGeneral }

func (s Section) String() string {
	return [...]string{"headers", "sender", "list", "layout", "structure", "links", "subject", "text", "shape", "none"}[s]
}

// Features are the distinct features of one document.
type Features struct {
	Slots  []model.Slot
	Bounds Bounds

	// Rest continues the text of a long message. It is never learned, and only
	// searched for a spam that padding has pushed out of sight.
	Rest []model.Slot
}

// Bounds tells where in a list of features each section starts, and where the
// last one ends.
type Bounds [NoSection + 1]uint16

// In returns the features of one section.
func (f Features) In(s Section) []model.Slot { return f.Slots[f.Bounds[s]:f.Bounds[s+1]] }

// contentLength counts the features of what a message says: all but the local
// ones and the shape.
func (f Features) contentLength() int { return int(f.Bounds[Shape] - f.Bounds[firstGeneral]) }
