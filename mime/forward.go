package mime

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// ErrOutlookAttached is returned for a forward that has a message attached in
// Outlook's own format.
var ErrOutlookAttached = errors.New("a message is attached in Outlook's .msg format, which is not a mail: " +
	"open it in Outlook on the web or the new Outlook, choose Save as, and use the .eml file")

// ParseAttached reads the messages attached to a forward: its message/rfc822
// parts and .eml files. Each reads as it would alone. It fails if the reader
// does, if there are more than 500, or with [ErrOutlookAttached].
func ParseAttached(r io.Reader, o Options) ([]*Document, error) {
	var docs []*Document
	p := NewParser(o)
	p.walker.forwarded = &docs
	if err := p.readFrom(r); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(p.Document().Attachments, func(a Attachment) bool {
		return !a.Archived && (extension(a.Name) == ".msg" || a.Type == "application/vnd.ms-outlook")
	}) {
		return nil, ErrOutlookAttached
	}
	if len(docs) > maxForwarded {
		return nil, fmt.Errorf("more than %d messages are attached: forward them in smaller batches", maxForwarded)
	}
	return docs, nil
}

// readForwarded reads a message that ParseAttached returns by itself.
func (w *walker) readForwarded(r io.Reader) {
	if len(*w.forwarded) > maxForwarded {
		return
	}
	o := w.options
	o.Arriving = false
	p := NewParser(o)
	_, _ = io.Copy(p, r)
	if d := p.Document(); !d.Empty() {
		*w.forwarded = append(*w.forwarded, d)
	}
}
