package milterclient

import (
	"encoding/binary"
	"fmt"
	"strings"

	gomilter "github.com/emersion/go-milter"

	"bayesmilter/milter"
)

// A Result is what a milter did with a message.
type Result struct {
	Added       []milter.Header
	Changed     []Change
	Quarantined bool
	Discarded   bool
	Reply       string // the SMTP reply that refuses or defers it; "" if accepted
}

// A Change replaces the Index-th field of its name, counted from 1. An empty
// value deletes the field.
type Change struct {
	milter.Header
	Index int
}

// Header returns the value of an added field, or "".
func (r *Result) Header(name string) string {
	for _, h := range r.Added {
		if strings.EqualFold(h.Name, name) {
			return h.Value
		}
	}
	return ""
}

// modify notes a packet that precedes the final answer, and reports whether it
// was one.
func (r *Result) modify(code byte, data []byte) bool {
	const progress, addRcptWithArgs = 'p', '2'
	switch act := gomilter.ModifyActCode(code); act {
	case gomilter.ActAddHeader:
		r.Added = append(r.Added, parseHeader(data))
	case gomilter.ActInsertHeader, gomilter.ActChangeHeader:
		if len(data) < 4 {
			return false
		}
		if header := parseHeader(data[4:]); act == gomilter.ActInsertHeader {
			r.Added = append(r.Added, header)
		} else {
			r.Changed = append(r.Changed, Change{header, int(binary.BigEndian.Uint32(data))})
		}
	case gomilter.ActQuarantine:
		r.Quarantined = true
	case gomilter.ActAddRcpt, gomilter.ActDelRcpt, gomilter.ActReplBody, gomilter.ActChangeFrom, addRcptWithArgs, progress:
	default:
		return false
	}
	return true
}

func parseHeader(data []byte) milter.Header {
	name, value, _ := strings.Cut(strings.TrimSuffix(string(data), "\x00"), "\x00")
	return milter.Header{Name: name, Value: strings.TrimPrefix(value, " ")}
}

// conclude notes an answer that ends the milter's part in a message.
func (r *Result) conclude(code gomilter.ActionCode, data []byte) error {
	switch code {
	case gomilter.ActAccept, gomilter.ActContinue:
	case gomilter.ActDiscard:
		r.Discarded = true
	case gomilter.ActReject:
		r.Reply = "550 5.7.1 Command rejected"
	case gomilter.ActTempFail:
		r.Reply = "451 4.7.1 Service unavailable"
	case gomilter.ActReplyCode:
		r.Reply = strings.ReplaceAll(strings.TrimSuffix(string(data), "\x00"), "%%", "%")
	default:
		return fmt.Errorf("%w: unknown answer %q", ErrNotMilter, byte(code))
	}
	return nil
}
