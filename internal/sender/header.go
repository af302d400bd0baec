package sender

import (
	"bytes"

	"bayesmilter/mime"
)

// A HeaderReader parses the header of a message that is written to it, and
// discards the body. That is all that [Memory.NoteSent] needs.
type HeaderReader struct {
	parser  *mime.Parser
	midLine bool
	ended   bool
}

// NewHeaderReader returns a reader for one message.
func NewHeaderReader(options mime.Options) *HeaderReader {
	return &HeaderReader{parser: mime.NewParser(options)}
}

func (r *HeaderReader) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		if r.ended {
			break
		}
		if _, err := r.parser.Write(line); err != nil {
			return 0, err
		}
		whole, blank := bytes.HasSuffix(line, []byte("\n")), !r.midLine && len(bytes.TrimRight(line, "\r\n")) == 0
		r.ended, r.midLine = whole && blank, !whole && !blank
	}
	return len(p), nil
}

// Document returns what was read.
func (r *HeaderReader) Document() *mime.Document { return r.parser.Document() }
