package milter

import (
	"bytes"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
)

// What is kept of one message is bounded, whatever the mail server sends.
const (
	maxRecipients  = 10_000
	maxAddress     = 512
	maxSubjects    = 4
	maxAuthResults = 16
	maxAuthResult  = 8 << 10
)

// usualField is room enough for most header fields.
const usualField = 1 << 10

var crlf = []byte("\r\n")

// A transaction is one message on its way to the filter.
type transaction struct {
	Message

	smtp     bool // it comes from an SMTP client, who can be refused a recipient
	begun    bool // the content has begun, and the filter has been called
	scan     Scan
	spool    spool
	failure  error // once set, the filter is called no more
	inBody   bool
	line     []byte   // in which each field is put together
	forged   []int    // the number of copies of each of scan.Remove
	subjects []string // as they came
}

func (t *transaction) addRecipient(address string) {
	if len(t.Recipients) < maxRecipients {
		t.Recipients = append(t.Recipients, clip(address))
	}
}

func clip(address string) string {
	if len(address) > maxAddress {
		return strings.Clone(address[:maxAddress])
	}
	return address
}

func (t *transaction) begin(filter Filter) {
	t.begun = true
	t.guard(func() error {
		t.scan = filter(&t.Message)
		return nil
	})
	t.forged = make([]int, len(t.scan.Remove))
}

// header notes one field and passes it on.
func (t *transaction) header(name, value []byte) {
	name = bytes.TrimRight(name, " \t")
	for i, forbidden := range t.scan.Remove {
		if named(name, forbidden) {
			t.forged[i]++
		}
	}
	switch {
	case named(name, "Received"):
		t.Hops++
	case named(name, "Subject") && len(t.subjects) < maxSubjects:
		t.subjects = append(t.subjects, string(value))
	case named(name, "Authentication-Results"):
		if t.AuthCount++; t.AuthCount > maxAuthResults {
			break
		}
		// An overlong value still takes its place, so that the next one
		// cannot pass for the topmost.
		t.AuthResults = append(t.AuthResults, unfold(string(value[:min(len(value), maxAuthResult)])))
	}

	line := append(append(slices.Grow(t.line[:0], usualField), name...), ": "...)
	for part := range bytes.SplitSeq(value, []byte("\n")) {
		line = append(append(line, bytes.TrimSuffix(part, []byte("\r"))...), crlf...)
	}
	t.line = line
	t.write(line)
}

func named(name []byte, want string) bool {
	return len(name) == len(want) && strings.EqualFold(string(name), want)
}

func unfold(value string) string {
	return strings.ReplaceAll(strings.ReplaceAll(value, "\r", ""), "\n", "")
}

func (t *transaction) endHeader() {
	if !t.inBody {
		t.inBody, t.line = true, nil
		t.write(crlf)
	}
}

func (t *transaction) write(p []byte) {
	t.Size += int64(len(p))
	if t.scan.Content != nil {
		t.guard(func() error { return t.spool.pass(t.scan.Content, p, t.Size) })
	}
}

// respond gives the filter's response or, with t.failure set, the zero one.
func (t *transaction) respond() Response {
	defer t.spool.release()
	t.guard(func() error { return t.spool.finish(t.scan.Content) })
	var response Response
	t.guard(func() (err error) {
		if t.scan.Respond == nil {
			return errors.New("the scan has no Respond function")
		}
		if response, err = t.scan.Respond(); err != nil {
			return err
		}
		return response.check()
	})
	if t.failure != nil {
		return Response{}
	}
	return response
}

// guard runs the filter's code. A panic that reached go-milter would close the
// connection, and cost the SMTP session all its further mail.
func (t *transaction) guard(call func() error) {
	if t.failure != nil {
		return
	}
	defer func() {
		if cause := recover(); cause != nil {
			t.failure = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	t.failure = call()
}
