package htmltext

import (
	"strings"

	"golang.org/x/net/html"

	"bayesmilter/mime/internal/textbuf"
)

// A scanner splits markup into the tokens of the HTML Standard, section 13.2.5.
// Tests hold it to x/net/html's tokenizer, which copies every attribute and
// would alone cost more than all of Read.
type scanner struct {
	kind html.TokenType
	raw  string // the token as it was written
	rest string

	// tag is a tag's element, or the one whose raw text this is. Otherwise it
	// is unknownTag.
	tag        *tag
	name       string // a tag's, in lower case
	attributes attributes
	indent     int // the white space that a text starts with

	// Most start tags repeat an earlier one. Those that are in known are not read
	// again: attributes is left empty, and repeats is their element.
	known   map[string]*element
	repeats *element

	inSVG     bool // tags may close themselves, and CDATA is text
	openTitle bool // no "</title>" is left to find
}

// attributes are those of one tag, with their values as they were written.
type attributes []attribute

type attribute struct {
	name, value string
	end         int // in the tag
}

func newScanner(markup string) *scanner { return &scanner{rest: markup, tag: unknownTag} }

func (s *scanner) starts() bool {
	return s.kind == html.StartTagToken || s.kind == html.SelfClosingTagToken
}

// next moves to the next token. A tag that never ends is one last ErrorToken.
func (s *scanner) next() bool {
	if s.rest == "" {
		return false
	}
	size := 0
	if s.tag.is(rawText) && s.starts() && (s.kind == html.StartTagToken || !s.inSVG) {
		size = s.rawTextSize()
		s.kind, s.indent = html.TextToken, textbuf.Indent(s.rest[:size])
	}
	if size == 0 {
		s.tag = unknownTag
		s.kind, size = s.token()
	}
	s.raw, s.rest = s.rest[:size], s.rest[size:]
	return true
}

func (s *scanner) token() (kind html.TokenType, size int) {
	switch m := s.rest; {
	case !opensToken(m):
		s.indent = textbuf.Indent(m)
		for size = max(1, s.indent); size < len(m) && !opensToken(m[size:]); {
			size += sizeBefore(m[size+1:], '<') + 1
		}
		return html.TextToken, size
	case isLetter(m[1]):
		return s.readStartTag()
	case m[1] == '/' && isLetter(m[2]):
		return s.readTag(html.EndTagToken, len("</"))
	case strings.HasPrefix(m, "<!--"):
		return html.CommentToken, commentSize(m)
	case s.inSVG && strings.HasPrefix(m, cdata):
		s.indent = 0
		return html.TextToken, sizeThrough(m, "]]>")
	case hasPrefixFold(m, "<!doctype"):
		return html.DoctypeToken, sizeThrough(m, ">")
	default:
		return html.CommentToken, sizeThrough(m, ">")
	}
}

const cdata = "<![CDATA["

func opensToken(m string) bool {
	return len(m) > 1 && m[0] == '<' && (isLetter(m[1]) || m[1] == '/' && len(m) > 2 || m[1] == '!' || m[1] == '?')
}

func sizeThrough(m, end string) int {
	if i := strings.Index(m, end); i >= 0 {
		return i + len(end)
	}
	return len(m)
}

func sizeBefore(m string, end byte) int {
	if i := strings.IndexByte(m, end); i >= 0 {
		return i
	}
	return len(m)
}

func commentSize(m string) int {
	for size := len("<!--"); ; {
		size += sizeThrough(m[size:], ">")
		if size == len(m) || strings.HasSuffix(m[:size], "-->") || strings.HasSuffix(m[len("<!--"):size], "--!>") {
			return size
		}
	}
}

// The classes of bytes inside a tag.
const (
	space = 1 << iota
	slash
	closer
	equals
	capital
)

var classes = func() [256]uint8 {
	all := [256]uint8{' ': space, '\t': space, '\n': space, '\r': space, '\f': space, '/': slash, '>': closer, '=': equals}
	for c := 'A'; c <= 'Z'; c++ {
		all[c] = capital
	}
	return all
}()

func skip(m string, i int, class uint8) int {
	for i < len(m) && classes[m[i]]&class != 0 {
		i++
	}
	return i
}

// readName reads one byte and all others up to a stop, in lower case.
func readName(m string, from int, stop uint8) (name string, end int) {
	seen := classes[m[from]]
	for end = from + 1; end < len(m) && classes[m[end]]&stop == 0; end++ {
		seen |= classes[m[end]]
	}
	if seen&capital != 0 {
		return strings.ToLower(m[from:end]), end
	}
	return m[from:end], end
}

func (s *scanner) readStartTag() (html.TokenType, int) {
	if s.repeats = nil; !s.inSVG {
		s.repeats = s.known[s.rest[:strings.IndexByte(s.rest, '>')+1]]
	}
	if e := s.repeats; e != nil {
		s.tag, s.name, s.attributes = e.tag, e.name, s.attributes[:0]
		return e.kind, len(e.raw)
	}
	return s.readTag(html.StartTagToken, len("<"))
}

// remember adds the element of this start tag to the known ones, unless the tag
// bears on how the markup after it is read.
func (s *scanner) remember(e *element) {
	if s.known != nil && e.tag == s.tag && !s.tag.is(rawText) && s.name != "svg" && !s.inSVG {
		s.known[s.raw] = e
	}
}

func (s *scanner) readTag(kind html.TokenType, i int) (html.TokenType, int) {
	m := s.rest
	s.name, i = readName(m, i, space|slash|closer)
	for s.attributes = s.attributes[:0]; ; {
		before := i
		if i = skip(m, i, space|slash); i == len(m) {
			return html.ErrorToken, i
		}
		if m[i] == '>' {
			if kind == html.StartTagToken && i > before && m[i-1] == '/' {
				kind = html.SelfClosingTagToken
			}
			break
		}
		var a attribute
		a.name, i = readName(m, i, space|slash|closer|equals)
		if at := skip(m, i, space); at < len(m) && m[at] == '=' {
			a.value, i = readValue(m, skip(m, at+1, space))
		}
		a.end = i
		s.attributes = append(s.attributes, a)
	}
	if s.tag = lookupTag(s.name); s.name == "svg" {
		s.inSVG = kind == html.StartTagToken
	} else if s.inSVG && s.tag.is(block|inline) && !s.tag.is(drawn) && s.name != "a" {
		s.inSVG = false // HTML ends a drawing
	}
	return kind, i + 1
}

func readValue(m string, from int) (value string, end int) {
	if from < len(m) && (m[from] == '"' || m[from] == '\'') {
		size := strings.IndexByte(m[from+1:], m[from])
		if size < 0 {
			return "", len(m)
		}
		return m[from+1 : from+1+size], from + size + 2
	}
	for end = from; end < len(m) && classes[m[end]]&(space|closer) == 0; {
		end++
	}
	return m[from:end], end
}

// rawTextSize finds the end tag of an element whose content is not markup.
func (s *scanner) rawTextSize() int {
	m, name := s.rest, s.tag.name
	if name == "title" && s.openTitle {
		return 0
	}
	// Inside a script's comment, "<script>" takes the next end tag for its own.
	var commented, nested bool
	for i := 0; i < len(m) && name != "plaintext"; i++ {
		if name != "script" {
			i += sizeThrough(m[i:], "<") - 1
		}
		switch {
		case m[i] == '>' && strings.HasSuffix(m[:i], "--"):
			commented, nested = false, false
		case m[i] != '<':
		case strings.HasPrefix(m[i:], "</") && startsWithName(m[i+2:], name):
			if !nested {
				return i
			}
			nested = false
		case name == "script":
			nested = nested || commented && startsWithName(m[i+1:], name)
			commented = commented || strings.HasPrefix(m[i:], "<!--")
		}
	}
	if name == "title" { // a title left open is a slip, and not meant to swallow the page
		s.openTitle = true
		return 0
	}
	return len(m)
}

func startsWithName(m, name string) bool {
	return len(m) > len(name) && hasPrefixFold(m, name) && classes[m[len(name)]]&(space|slash|closer) != 0
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func isBlank(s string) bool { return textbuf.Indent(s) == len(s) }

// get returns the value of the first attribute of a name, or "".
func (all attributes) get(name string) string {
	for i := range all {
		if all[i].name == name {
			return unescapeValue(all[i].value)
		}
	}
	return ""
}

// unescapeValue resolves the character references in an attribute's value.
// Unlike in text, "&copy=2" and "&copyright" stay as they are.
func unescapeValue(value string) string {
	if strings.IndexByte(value, '&') < 0 {
		return value
	}
	var out strings.Builder
	out.Grow(len(value))
	for {
		at := strings.IndexByte(value, '&')
		if at < 0 {
			out.WriteString(value)
			return out.String()
		}
		end := at + 1
		for end < len(value) && (isLetter(value[end]) || value[end]-'0' <= 9 || value[end] == '#') {
			end++
		}
		if strings.HasPrefix(value[end:], ";") {
			end++
		}
		out.WriteString(value[:at])
		out.WriteString(unescapeReference(value[at:end], value[end:]))
		value = value[end:]
	}
}

func unescapeReference(reference, after string) string {
	switch {
	case reference == "&amp;":
		return "&"
	case strings.HasPrefix(reference, "&#"):
		return html.UnescapeString(reference)
	case !strings.HasSuffix(reference, ";") && strings.HasPrefix(after, "="):
		return reference
	}
	// A name that matched only in part leaves its last characters behind.
	resolved := html.UnescapeString(reference)
	if reference != "&semi;" && resolved[len(resolved)-1] == reference[len(reference)-1] {
		return reference
	}
	return resolved
}
