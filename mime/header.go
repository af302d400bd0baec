package mime

// A key is one of the fields that no limit may crowd out.
type key uint8

const (
	keyType key = iota
	keyEncoding
	keyDisposition
	keySubject
	keyFrom
	keyTo
	keyDate
	keyMessageID
	keyCount
	noKey = keyCount
)

func keyOf(name []byte) key {
	switch string(name) {
	case "content-type":
		return keyType
	case "content-transfer-encoding":
		return keyEncoding
	case "content-disposition":
		return keyDisposition
	case "subject":
		return keySubject
	case "from":
		return keyFrom
	case "to":
		return keyTo
	case "date":
		return keyDate
	case "message-id":
		return keyMessageID
	}
	return noKey
}

// An entity is the header of a message or a part, as far as its body needs it.
type entity struct {
	values [keyCount]string // undecoded; the first of each
	top    bool             // the outermost message
	inner  bool             // a message inside another
}

// nameLength returns the length of the field name that starts the line, or 0
// if the line is no field. The rule is Postfix's, so that a header ends on the
// same line in a file as at the milter.
func nameLength(text []byte) int {
	n := 0
	for n < len(text) && text[n] > ' ' && text[n] <= '~' && text[n] != ':' {
		n++
	}
	if rest := trimLeft(text[n:]); len(rest) == 0 || rest[0] != ':' {
		return 0
	}
	return n
}

// A fieldReader unfolds one field at a time.
type fieldReader struct {
	buf  []byte // the name in lower case, then the value
	name int    // 0 between fields
}

// continues takes the line if it belongs to the field being read.
func (f *fieldReader) continues(l line) bool {
	if l.first && (f.name == 0 || len(l.text) == 0 || l.text[0] != ' ' && l.text[0] != '\t') {
		return false
	}
	if l.first {
		f.buf = trimRight(f.buf)
		l.text = trimLeft(l.text)
		if len(f.buf) > f.name {
			f.add([]byte{' '})
		}
	}
	f.add(l.text)
	return true
}

// start begins a field, or reports that the line is none.
func (f *fieldReader) start(text []byte) bool {
	if f.name = nameLength(text); f.name == 0 {
		return false
	}
	if f.buf == nil {
		f.buf = make([]byte, 0, 512)
	}
	f.buf = append(f.buf[:0], text[:f.name]...)
	for i, c := range f.buf {
		f.buf[i] = lower(c)
	}
	f.add(trimLeft(trimLeft(text[f.name:])[1:]))
	return true
}

func (f *fieldReader) add(b []byte) {
	f.buf = append(f.buf, b[:min(len(b), maxRawField-len(f.buf))]...)
}

// end returns the finished field. Its name is empty if there is none.
func (f *fieldReader) end() (name, value []byte) {
	if f.name == 0 {
		return nil, nil
	}
	name, value = f.buf[:f.name], trim(f.buf[f.name:])
	f.name = 0
	return name, value
}

func lower(c byte) byte {
	if c-'A' <= 'Z'-'A' {
		return c + 'a' - 'A'
	}
	return c
}

func (p *Parser) headerLine(l line) {
	if p.field.continues(l) {
		return
	}
	p.addField(p.field.end())
	if p.field.start(l.text) {
		return
	}
	// Postfix puts a blank line before a malformed one, so for the top header
	// the two endings must lead to the same thing.
	if p.entity.top || !l.blank() {
		p.state = inSpill
	} else {
		p.startBody()
	}
	if !l.blank() {
		p.take(l)
	}
}

func (p *Parser) addField(name, value []byte) {
	if len(name) == 0 {
		return
	}
	k := keyOf(name)
	if k == keySubject && p.entity.top && p.entity.values[k] == "" && p.onlyTag(value) {
		return
	}
	first := k != noKey && p.entity.values[k] == "" && len(value) > 0
	if first {
		p.entity.values[k] = string(value)
	}
	if p.entity.top {
		p.header.add(name, value, first)
	}
}

// onlyTag reports whether a subject is no more than a spam tag, as when the
// filter has tagged a message that had none.
func (p *Parser) onlyTag(subject []byte) bool {
	tag := p.options.SubjectTag
	p.header.subjects++
	return p.header.subjects <= 4 && len(subject) <= 64+4*len(tag) && stripTags(p.charsets.decodeHeader(string(subject), new(notes)), tag) == ""
}
