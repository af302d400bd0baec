package mime

import (
	"cmp"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/simplifiedchinese"

	"bayesmilter/mime/internal/charset"
)

// Options say how a site's mail is read. The zero value gives the defaults.
type Options struct {
	// FallbackCharset is the charset of bytes that have no usable label, are
	// not UTF-8, and are too few to detect. Empty means GB18030.
	FallbackCharset string

	// HeaderPrefix starts the names of the headers that the filter writes.
	// Empty means "X-Spam-".
	HeaderPrefix string

	// SubjectTag is what the filter puts before the subject of spam. It is
	// taken off again, as are the usual tags of other filters.
	SubjectTag string

	// AuthservID names the site's verifier. Documents carry it, so that a lesson
	// has the same features on every host.
	AuthservID string

	// Arriving is set for mail that comes from outside. A verdict header in
	// such mail is the sender's work, and gets no say in which headers count.
	Arriving bool
}

const defaultPrefix = "x-spam-"

// Validate reports the first option that cannot be used.
func (o Options) Validate() error {
	if o.FallbackCharset != "" && charset.Lookup(strings.ToLower(o.FallbackCharset)) == nil {
		return fmt.Errorf("unknown charset %q: use a name such as gb18030, big5 or windows-1252", o.FallbackCharset)
	}
	if strings.ContainsFunc(o.HeaderPrefix, func(r rune) bool { return r <= ' ' || r > '~' || r == ':' }) {
		return fmt.Errorf("%q cannot start a header name: use letters, digits and hyphens, such as X-Spam-", o.HeaderPrefix)
	}
	return nil
}

func (o Options) prefix() string {
	return strings.ToLower(cmp.Or(o.HeaderPrefix, defaultPrefix))
}

func (o Options) charsets(n *notes, d *detector) charsets {
	c := charsets{fallback: charset.Lookup(strings.ToLower(o.FallbackCharset)), notes: n, detector: d}
	if c.fallback == nil {
		c.fallback = simplifiedchinese.GB18030
	}
	return c
}
