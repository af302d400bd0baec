package milterclient

import (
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

func resultOf(changes []gomilter.ModifyAction, action *gomilter.Action) (r Result) {
	for _, c := range changes {
		switch header := (milter.Header{Name: c.HeaderName, Value: strings.TrimPrefix(c.HeaderValue, " ")}); c.Code {
		case gomilter.ActAddHeader, gomilter.ActInsertHeader:
			r.Added = append(r.Added, header)
		case gomilter.ActChangeHeader:
			r.Changed = append(r.Changed, Change{header, int(c.HeaderIndex)})
		case gomilter.ActQuarantine:
			r.Quarantined = true
		}
	}
	switch action.Code {
	case gomilter.ActDiscard:
		r.Discarded = true
	case gomilter.ActReject:
		r.Reply = "550 5.7.1 Command rejected"
	case gomilter.ActTempFail:
		r.Reply = "451 4.7.1 Service unavailable"
	case gomilter.ActReplyCode:
		r.Reply = fmt.Sprint(action.SMTPCode, " ", strings.ReplaceAll(action.SMTPText, "%%", "%"))
	}
	return r
}
