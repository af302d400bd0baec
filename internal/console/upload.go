package console

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"net/http"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"bayesmilter/internal/corpus"
	"bayesmilter/mime"
)

// An upload is what a visitor gave in place of a file on the command line, and
// is read as the commands read that.
type upload struct {
	*visit
	content []byte
}

// uploaded returns nil if no file was chosen.
func (v *visit) uploaded() (*upload, error) {
	file, _, err := v.r.FormFile("file")
	if errors.Is(err, http.ErrMissingFile) || errors.Is(err, http.ErrNotMultipart) {
		return nil, nil
	} else if err != nil {
		return nil, errors.Join(errBadForm, err)
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	return &upload{v, content}, err
}

func (u *upload) messages() iter.Seq2[corpus.Item, error] {
	return corpus.Messages(u.ctx, nil, bytes.NewReader(u.content), u.site.Config().Reading)
}

func (u *upload) attached() iter.Seq2[corpus.Item, error] {
	return corpus.Attached(u.ctx, nil, bytes.NewReader(u.content), u.site.Config().Reading)
}

// find looks for one message among those of the file and those attached to them.
func (u *upload) find(identity [16]byte) *mime.Document {
	for _, items := range []iter.Seq2[corpus.Item, error]{u.messages(), u.attached()} {
		for item, err := range items {
			if err == nil && item.Document != nil && item.Document.Identity == identity {
				return item.Document
			}
		}
	}
	return nil
}

// pasted gives a pasted mail the bytes that it was sent as. A browser sends
// UTF-8, which would be garbled under the mail's label of, say, GB2312. It
// returns nil for a text that is no mail.
func (v *visit) pasted(text string) (*upload, error) {
	u := &upload{v, []byte(text)}
	doc, err := corpus.Only(u.messages())
	if err != nil || doc.Empty() {
		return nil, err
	}
	for _, trait := range doc.Structure {
		label, isCharset := strings.CutPrefix(trait, "charset:")
		charset, err := htmlindex.Get(label)
		if !isCharset || err != nil {
			continue
		}
		// UTF-16 would take the headers with it.
		if encoded, err := charset.NewEncoder().Bytes(u.content); err == nil && !bytes.Contains(encoded, []byte{0}) {
			return &upload{v, encoded}, nil
		}
	}
	return u, nil
}
