package container

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"iter"
	"strconv"
	"strings"
)

// IsTNEF reports whether a file starts as winmail.dat does.
func IsTNEF(head []byte) bool { return bytes.HasPrefix(head, []byte("\x78\x9f\x3e\x22")) }

// An Item is something of interest in a TNEF file.
type Item struct {
	Kind    Kind
	Charset string    // of a body or a name, or ""
	Data    io.Reader // valid until the next item
}

// A Kind says what an Item is.
type Kind uint8

// The bodies are alternatives. Names and data belong to the latest NextFile.
const (
	Other Kind = iota
	PlainBody
	HTMLBody
	NextFile
	FileName
	FileData
)

// The attributes of [MS-OXTNEF], and the MAPI properties and types inside them.
const (
	attBody       = 0x800c
	attFileData   = 0x800f
	attFileTitle  = 0x8010
	attFileStart  = 0x9002
	attProperties = 0x9003
	attFileProps  = 0x9005
	attCodePage   = 0x9007

	propBody         = 0x1000
	propRTF          = 0x1009
	propHTML         = 0x1013
	propFileData     = 0x3701
	propLongFileName = 0x3707
	firstNamedProp   = 0x8000

	typeObject  = 0x000d
	typeString  = 0x001e
	typeUnicode = 0x001f
	typeGUID    = 0x0048
	typeBinary  = 0x0102
	typeList    = 0x1000
)

// TNEFItems yields an item for every attribute, so that the caller can bound the
// work, and for the properties that matter. It unpacks at most roomForRTF bytes
// of RTF, and takes them off.
func TNEFItems(r *bufio.Reader, roomForRTF *int) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		t := tnefReader{yield: yield, roomForRTF: roomForRTF}
		_, _ = r.Discard(6) // the signature and a key
		for {
			b, err := r.Peek(9) // level, ID, type, length
			if err != nil {
				return
			}
			id, data := binary.LittleEndian.Uint16(b[1:]), &fields{r, int64(binary.LittleEndian.Uint32(b[5:]))}
			if _, _ = r.Discard(9); !t.attribute(id, data) {
				return
			}
			data.skip(data.left)
			_, _ = r.Discard(2) // the checksum
		}
	}
}

type tnefReader struct {
	yield      func(Item) bool
	charset    string
	roomForRTF *int
}

func (t *tnefReader) attribute(id uint16, data *fields) bool {
	item := Item{Charset: t.charset, Data: data}
	switch id {
	case attCodePage:
		t.charset = "cp" + strconv.Itoa(int(data.number()))
	case attBody:
		item.Kind = PlainBody
	case attFileStart:
		item.Kind = NextFile
	case attFileTitle:
		item.Kind = FileName
	case attFileData:
		item.Kind = FileData
	case attProperties, attFileProps:
		for n := data.number(); n > 0 && data.left > 0; n-- {
			if !t.property(data) {
				return false
			}
		}
	}
	return t.yield(item)
}

func (t *tnefReader) property(data *fields) bool {
	tag := data.number()
	id, kind := tag>>16, tag&0xffff
	if id >= firstNamedProp {
		data.skip(16) // its set's GUID
		if byName, size := data.number() == 1, data.number(); byName {
			data.skip(padded(size))
		}
	}
	count, size := int64(1), int64(4)
	switch kind &^ typeList {
	case typeString, typeUnicode, typeBinary, typeObject:
		for n := data.number(); n > 0 && data.left > 0; n-- {
			size := data.number()
			value := &fields{data.source, min(size, data.left)}
			data.left -= value.left
			if !t.value(id, kind, value) {
				return false
			}
			value.skip(value.left)
			data.skip(padded(size) - size)
		}
		return true
	case typeGUID:
		size = 16
	case 0x05, 0x06, 0x07, 0x14, 0x40: // floats, currency, long integers and times
		size = 8
	}
	if kind&typeList != 0 {
		count = data.number()
	}
	data.skip(count * size)
	return true
}

func (t *tnefReader) value(id, kind int64, data io.Reader) bool {
	item := Item{Charset: t.charset, Data: data}
	if kind == typeUnicode {
		item.Charset = "utf-16le"
	}
	switch id {
	case propBody:
		item.Kind = PlainBody
	case propHTML:
		if item.Kind = HTMLBody; kind == typeBinary {
			item.Charset = "" // the page names its own
		}
	case propRTF:
		packed, _ := io.ReadAll(io.LimitReader(data, int64(*t.roomForRTF)))
		rtf := unpackRTF(packed, *t.roomForRTF)
		*t.roomForRTF -= len(rtf)
		item = Item{PlainBody, "utf-8", strings.NewReader(rtfText(rtf))}
	case propLongFileName:
		item.Kind = FileName
	case propFileData:
		item.Kind = FileData
	default:
		return true
	}
	return t.yield(item)
}

func padded(size int64) int64 { return (size + 3) &^ 3 }

// fields reads so many bytes of a file. Past their end, it gives zeros.
type fields struct {
	source *bufio.Reader
	left   int64
}

func (f *fields) Read(b []byte) (int, error) {
	if f.left == 0 {
		return 0, io.EOF
	}
	n, err := f.source.Read(b[:min(int64(len(b)), f.left)])
	f.left -= int64(n)
	return n, err
}

func (f *fields) number() (n int64) {
	if b, _ := f.source.Peek(4); len(b) == 4 && f.left >= 4 {
		n = int64(binary.LittleEndian.Uint32(b))
	}
	f.skip(4)
	return n
}

func (f *fields) skip(n int64) {
	n = min(n, f.left, 1<<31-1)
	f.left -= n
	if _, err := f.source.Discard(int(n)); err != nil {
		f.left = 0
	}
}
