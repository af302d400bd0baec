package mime

import (
	"bytes"
	"slices"
	"strings"

	"github.com/emersion/go-message/textproto"

	"bayesmilter/mime/internal/textbuf"
)

// A key is one of the fields that no limit may crowd out.
type key uint8

const (
	keyType key = iota
	keyEncoding
	keyDisposition
	keyContentID
	keySubject // from here on they are part of the identity of an inner message
	keyFrom
	keyTo
	keyDate
	keyMessageID
	keyCount
	noKey = keyCount
)

var keyNames = [keyCount]string{
	"content-type", "content-transfer-encoding", "content-disposition", "content-id",
	"subject", "from", "to", "date", "message-id",
}

func keyOf[T string | []byte](name T) key {
	for k := range keyCount {
		if len(name) == len(keyNames[k]) && strings.EqualFold(string(name), keyNames[k]) {
			return k
		}
	}
	return noKey
}

// An entity is the header of a message or a part, as far as its body needs it.
type entity struct {
	values [keyCount]string // undecoded; the first of each
	top    bool             // the outermost message
	inner  bool             // a message inside another
	broken bool             // a line that is no field ended the header
}

// readHeader has go-message read the header that r starts with.
func readHeader(r *lineReader, repair *headerRepair) (header textproto.Header) {
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	*buf = repair.appendTo((*buf)[:0], r)
	repair.budget.headerBytes += len(*buf)
	withLines(bytes.NewReader(*buf), func(r *lineReader) {
		header, _ = textproto.ReadHeader(&r.Reader) // the repair leaves nothing to refuse
	})
	return header
}

// readMessageHeader fills in the entity of a message, outermost or not.
func (w *walker) readMessageHeader(r *lineReader, e *entity) {
	repair := headerRepair{budget: &w.budget}
	if e.top {
		repair.room, repair.top = maxRawHeader, &w.header
	}
	w.addFields(e, readHeader(r, &repair))
	if e.broken = repair.broken; e.top && repair.cut {
		w.limits.add(limitHeaders)
	}
}

func (w *walker) addFields(e *entity, header textproto.Header) {
	if e.top {
		w.header.fields = slices.Grow(w.header.fields, min(header.Len(), maxFields))
	}
	for f := header.Fields(); f.Next(); {
		w.addField(e, f.Key(), textbuf.Trim(f.Value()))
	}
}

func (w *walker) addField(e *entity, name, value string) {
	k := keyOf(name)
	if k == keySubject && e.top && e.values[k] == "" && w.onlyTag(value) {
		return
	}
	first := k != noKey && e.values[k] == "" && value != ""
	if first {
		e.values[k] = value
	}
	if e.top {
		w.header.add(strings.ToLower(name), value, first && k != keyContentID)
	}
}

// onlyTag reports whether a subject is no more than a spam tag, as when the
// filter has tagged a message that had none.
func (w *walker) onlyTag(subject string) bool {
	tag := w.options.SubjectTag
	w.header.subjects++
	return w.header.subjects <= 4 && len(subject) <= 64+4*len(tag) && stripTags(w.charsets.forIdentity().decodeHeader(subject), tag) == ""
}
