package model

import (
	"bytes"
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

// Compare orders digests as the store does.
func (d Digest) Compare(other Digest) int { return bytes.Compare(d[:], other[:]) }

// A Key names a lesson. A message has at most one lesson of the site's, and
// one report from each user.
type Key struct {
	Identity Identity
	Owner    string // see [Teacher.Owner]
}

// Compare orders keys by identity, and the site's before any user's.
func (k Key) Compare(other Key) int {
	return cmp.Or(bytes.Compare(k.Identity[:], other.Identity[:]), cmp.Compare(k.Owner, other.Owner))
}

// Untaught returns the lesson at a key that has none.
func (k Key) Untaught() Lesson { return Lesson{Identity: k.Identity, Owner: k.Owner} }

// A Lesson is what one owner was taught about one message. It is comparable.
type Lesson struct {
	Identity Identity
	Owner    string
	State    State
	Label    Label
	Weight   Weight
	Bin      Bin
	Teacher  Teacher

	Document Digest
	Size     int64 // of the document, in bytes

	Taught int64 // when, in Unix seconds
	Sent   int64 // the message's own date, in Unix seconds
	Born   Clock // the first teaching that this node knows of, since any forget

	Stamp Stamp

	Replaced Replaced // by an administrator's correction

	// Only a report has these.
	SiteScore int8   // what the site, without reports, gave the message when it was weighed
	Verdict   string // the ID of the verdict on the reporter's copy, if known
}

// Replaced is the lower teacher's lesson that a correction took the place of,
// which returns if the correction is forgotten. It is zero if there was none.
type Replaced struct {
	State  State
	Role   Role
	Label  Label
	Weight Weight
	Bin    Bin
}

// Key returns the lesson's key.
func (l Lesson) Key() Key { return Key{l.Identity, l.Owner} }

// IsReport reports whether the lesson is a user's and not the site's.
func (l Lesson) IsReport() bool { return l.Owner != "" }

// Delta returns the change that adds the lesson to a table.
func (l Lesson) Delta(features []Slot) Delta {
	return Delta{Label: l.Label, Weight: l.Weight, Bin: l.Bin, Features: features}
}

// State says whether a lesson counts. The numbers are stored.
type State uint8

const (
	// Forgotten makes a lesson a tombstone. It keeps only its key, its stamp and a
	// role, so that an older copy on another node cannot bring it back. The role
	// is ByAdmin if the message was forgotten with all reports of it, ByUser if
	// those were left to stand, and ByFilter for an eviction.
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

// Owner returns whose the teacher's lessons are: a user's own, named with ASCII
// letters in lower case, or else the site's, which is "".
func (t Teacher) Owner() string {
	if t.Role != ByUser {
		return ""
	}
	name := []byte(t.User)
	for i, c := range name {
		if 'A' <= c && c <= 'Z' {
			name[i] += 'a' - 'A'
		}
	}
	return string(name)
}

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

// A Clock is a reading of a Lamport clock that also follows Unix microseconds.
// It never repeats, runs backwards or lags behind a clock that it has seen.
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
	// Authority is when an administrator last spoke. Lower teachers carry it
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

// Over restamps a state that must beat a higher stamp of the same authority. The
// result is just above that one. Every node computes the same, and no two states
// share it, as the state's own last tick is kept in Revision.
func (s Stamp) Over(higher Stamp) Stamp {
	if s.Teaching.Compare(s.Revision) > 0 {
		s.Revision = s.Teaching
	}
	s.Teaching = higher.Teaching.Next()
	return s
}
