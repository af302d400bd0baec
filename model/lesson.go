package model

import (
	"cmp"
	"crypto/sha256"
)

// An Identity names a message, whichever copy of it is at hand.
type Identity = [16]byte

// A Digest names the bytes of one stored document.
type Digest [16]byte

// DigestOf returns the digest of an encoded document.
func DigestOf(document []byte) Digest {
	sum := sha256.Sum256(document)
	return Digest(sum[:16])
}

// A Lesson is what the model was told about one message. It is comparable.
type Lesson struct {
	Identity Identity
	State    State
	Label    Label
	Weight   Weight
	Teacher  Teacher

	Document Digest
	Size     int64 // of the document, in bytes

	Taught int64 // when, in Unix seconds
	Sent   int64 // the message's own date, in Unix seconds
	Born   Clock // the first teaching that this node knows of, since any forget

	Stamp Stamp
}

// Reteaches reports whether l says something new of its message, and does not
// merely weigh it anew.
func (l Lesson) Reteaches(before Lesson) bool {
	return l.Stamp.Teaching != before.Stamp.Teaching &&
		(l.Stamp.Teaching.Clock != before.Stamp.Teaching.Clock || l.State != before.State || l.Label != before.Label)
}

// State says whether a lesson counts. The numbers are stored.
type State uint8

const (
	// Forgotten lessons keep only their identity, their stamp and the role that
	// forgot them, so that an older copy on another node cannot bring them back.
	// A message that was never taught reads as forgotten, with a zero stamp.
	Forgotten State = 0
	// Active lessons are summed in the table.
	Active State = 1
	// Suspended lessons are kept, but count for nothing.
	Suspended State = 2
)

// A Teacher is who gave a lesson.
type Teacher struct {
	Role Role
	User string // with ByUser
}

// Role ranks teachers: none overrules a higher one. The numbers are stored.
type Role uint8

// The roles, lowest first.
const (
	ByFilter Role = 0 // tagged mail that nobody disputed
	ByUser   Role = 1 // a mailbox owner's report
	ByImport Role = 2 // an administrator's bulk training
	ByAdmin  Role = 3 // an administrator's correction
)

func (t Teacher) String() string {
	switch t.Role {
	case ByFilter:
		return "the filter"
	case ByUser:
		return "user " + t.User
	case ByImport:
		return "training"
	}
	return "an administrator"
}

// A Clock is a logical time. It follows Unix microseconds, but never repeats,
// runs backwards or lags behind a clock that it has seen.
type Clock int64

// A Tick is a clock reading made unique by the node that took it.
type Tick struct {
	Clock Clock
	Node  int64
}

// Compare orders ticks by clock, then node.
func (t Tick) Compare(other Tick) int {
	return cmp.Or(cmp.Compare(t.Clock, other.Clock), cmp.Compare(t.Node, other.Node))
}

// Next returns a tick that is later than t, and earlier than any taken after t.
// Node numbers are random and sparse, so no node ever takes it.
func (t Tick) Next() Tick { return Tick{t.Clock, t.Node + 1} }

// A Stamp orders the states of one lesson, so that nodes that have seen the
// same states keep the same one: the highest.
type Stamp struct {
	// Authority is when an administrator last spoke. Users' reports carry it
	// on unchanged, so they lose to a correction that they had not yet seen.
	Authority Clock
	// Teaching is the last learn, flip or forget. A rollback or an eviction
	// moves it to its [Tick.Next]: that outranks every retrain, and undoes no
	// teaching that it had not yet seen.
	Teaching Tick
	// Revision is the last bulk work that set the weight or the state.
	Revision Tick
}

// Compare returns -1, 0 or 1 as s is older than, the same as or newer than other.
func (s Stamp) Compare(other Stamp) int {
	return cmp.Or(cmp.Compare(s.Authority, other.Authority), s.Teaching.Compare(other.Teaching), s.Revision.Compare(other.Revision))
}

// Over returns a stamp for the state that s stands for, just above a higher one
// of the same authority. Every node computes the same, and no two states share it.
func (s Stamp) Over(higher Stamp) Stamp {
	if s.Teaching.Compare(s.Revision) > 0 {
		s.Revision = s.Teaching
	}
	s.Teaching = higher.Teaching.Next()
	return s
}
