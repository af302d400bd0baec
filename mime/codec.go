package mime

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf8"
)

// formatVersion is the first byte of an encoded document. Format 2 is format 1
// with more fields at the end.
const formatVersion = 2

var errDamaged = errors.New("mime: damaged document")

// MarshalBinary encodes the document. Equal documents give equal bytes,
// which encoding/gob does not promise.
func (d *Document) MarshalBinary() ([]byte, error) {
	const others = 1024 // and the lengths, in most documents
	size := others + len(d.Subject) + len(d.Text) + len(d.Tail) + len(d.Hidden)
	for _, h := range d.Headers {
		size += len(h.Name) + len(h.Value)
	}
	for _, l := range d.Links {
		size += len(l.URL) + len(l.Text)
	}
	e := make(encoder, 0, size)
	e = append(e, formatVersion)
	e = append(e, d.Identity[:]...)
	e.flag(d.GTUBE)
	e.strings(d.Subject, d.Text, d.Hidden)
	e.count(len(d.Headers))
	for _, h := range d.Headers {
		e.strings(h.Name, h.Value)
	}
	e.count(len(d.Links))
	for _, l := range d.Links {
		e.strings(l.URL, l.Text)
		e.flag(l.Image)
	}
	e.count(len(d.Attachments))
	for _, a := range d.Attachments {
		e.strings(a.Name, a.Type)
	}
	for _, names := range [][]string{d.Structure, d.Defects, d.Limits, d.AuthResults} {
		e.count(len(names))
		e.strings(names...)
	}
	e.strings(d.Tail, d.ReturnedID, d.AuthservID)
	e.flag(d.Unsigned)
	for _, a := range d.Attachments {
		e.flag(a.Archived)
		e.flag(a.PasswordForm)
	}
	return e, nil
}

// UnmarshalBinary decodes what MarshalBinary wrote, in this format or an earlier
// one. It refuses damaged data and newer formats, and leaves the document as it
// was if it fails.
func (d *Document) UnmarshalBinary(data []byte) error {
	if len(data) > 0 && data[0] > formatVersion {
		return fmt.Errorf("mime: document format %d is newer than this program reads (%d)", data[0], formatVersion)
	}
	var doc Document
	if len(data) <= len(doc.Identity) || data[0] == 0 {
		return errDamaged
	}
	version := data[0]
	data = data[1+copy(doc.Identity[:], data[1:]):]
	r := decoder{data: data, text: string(data)}
	doc.GTUBE = r.flag()
	doc.Subject, doc.Text, doc.Hidden = r.string(), r.string(), r.string()
	doc.Headers = decodeList(&r, func() Header { return Header{r.string(), r.string()} })
	doc.Links = decodeList(&r, func() Link { return Link{r.string(), r.string(), r.flag()} })
	doc.Attachments = decodeList(&r, func() Attachment { return Attachment{Name: r.string(), Type: r.string()} })
	doc.Structure = decodeList(&r, r.string)
	doc.Defects = decodeList(&r, r.string)
	doc.Limits = decodeList(&r, r.string)
	if version >= 2 {
		doc.AuthResults = decodeList(&r, r.string)
		doc.Tail, doc.ReturnedID, doc.AuthservID = r.string(), r.string(), r.string()
		doc.Unsigned = r.flag()
		for i := range doc.Attachments {
			doc.Attachments[i].Archived, doc.Attachments[i].PasswordForm = r.flag(), r.flag()
		}
	}
	if r.damaged || r.at != len(data) {
		return errDamaged
	}
	*d = doc
	return nil
}

type encoder []byte

func (e *encoder) count(n int) { *e = binary.AppendUvarint(*e, uint64(n)) }

func (e *encoder) flag(set bool) {
	if set {
		e.count(1)
	} else {
		e.count(0)
	}
}

func (e *encoder) strings(all ...string) {
	for _, s := range all {
		e.count(len(s))
		*e = append(*e, s...)
	}
}

// A decoder cuts its strings from text, one copy of data, rather than
// allocate each.
type decoder struct {
	data    []byte
	text    string
	at      int
	damaged bool
}

func (r *decoder) number(most int) int {
	n, size := binary.Uvarint(r.data[r.at:])
	if r.damaged || size <= 0 || n > uint64(most) {
		r.damaged = true
		return 0
	}
	r.at += size
	return int(n)
}

func (r *decoder) flag() bool { return r.number(1) == 1 }

func (r *decoder) string() string {
	n := r.number(len(r.data))
	if n > len(r.data)-r.at || !utf8.ValidString(r.text[r.at:r.at+n]) {
		r.damaged = true
		return ""
	}
	r.at += n
	return r.text[r.at-n : r.at]
}

func decodeList[T any](r *decoder, item func() T) []T {
	n := r.number(len(r.data) - r.at)
	if n == 0 {
		return nil
	}
	list := make([]T, n)
	for i := range list {
		list[i] = item()
	}
	return list
}
