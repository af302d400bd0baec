package mime

import (
	"bytes"
	"io"
	"strings"
)

// FromText makes a document of plain text, such as a comment or an SMS. It has
// the text and the identity of a mail with that body and no header.
func FromText(s string) *Document {
	t := textWriter{id: newIdentity()}
	_, _ = t.Write([]byte(s))
	return t.document()
}

// ReadText is [FromText] for a text of any length, in bounded memory.
func ReadText(r io.Reader) (*Document, error) {
	t := textWriter{id: newIdentity()}
	if _, err := io.Copy(&t, r); err != nil {
		return nil, err
	}
	return t.document(), nil
}

type textWriter struct {
	id         *identity
	text       []byte
	cut, gtube bool
}

func (t *textWriter) Write(b []byte) (int, error) {
	t.id.add(b)
	unsearched := max(0, len(t.text)-len(gtube))
	t.text = append(t.text, b...)
	t.gtube = t.gtube || bytes.Contains(t.text[unsearched:], []byte(gtube))
	if len(t.text) > maxPartBytes {
		text, cut := makeRoom(t.text)
		t.text, t.cut = text, t.cut || cut
	}
	return len(b), nil
}

func (t *textWriter) document() *Document {
	var (
		d Document
		n notes
	)
	d.Identity = t.id.sum(identifying{})
	c := plainContent(strings.ToValidUTF8(string(t.text), "\uFFFD"))
	c.cut = c.cut || t.cut
	c.fill(&d, &n)
	d.Limits, d.GTUBE = n.limits, t.gtube
	return &d
}
