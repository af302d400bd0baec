package mime

import (
	"strings"

	"golang.org/x/net/html"
)

// A tokenizer splits markup as the HTML standard does. It cuts its strings
// from the input and so allocates nothing, which makes it several times as
// quick as the general one.
type tokenizer struct {
	rest string

	kind       tokenKind
	text       string // a tag's name, or the characters with their entities
	attributes []html.Attribute
	inside     string // the element whose raw text this is
	pending    string // the element whose raw text comes next
	openTitle  bool   // no "</title>" is left to find
}

type tokenKind uint8

const (
	characters tokenKind = iota
	rawText
	startTag
	endTag
	comment // also a doctype, or a tag that never ends
)

func (t *tokenizer) next() bool {
	s := t.rest
	if s == "" {
		return false
	}
	if t.pending != "" {
		t.inside, t.pending = t.pending, ""
		// A title left open is a slip, and not meant to swallow the page.
		if t.inside != "title" {
			return t.take(rawText, indexEndTag(s, t.inside))
		}
		if !t.openTitle {
			end := indexEndTag(s, t.inside)
			if t.openTitle = end == len(s); !t.openTitle {
				return t.take(rawText, end)
			}
		}
	}
	if s[0] != '<' || len(s) == 1 {
		end := strings.IndexByte(s[1:], '<')
		if end < 0 {
			return t.take(characters, len(s))
		}
		return t.take(characters, 1+end)
	}
	switch {
	case isLetter(s[1]):
		t.tag(startTag, 1)
	case s[1] == '/' && len(s) > 2 && isLetter(s[2]):
		t.tag(endTag, 2)
	case strings.HasPrefix(s, "<!--"):
		t.take(comment, commentLength(s))
	case s[1] == '!' || s[1] == '?' || s[1] == '/':
		_, rest, _ := strings.Cut(s, ">")
		t.take(comment, len(s)-len(rest))
	default:
		t.take(characters, 1)
	}
	return true
}

func (t *tokenizer) take(kind tokenKind, n int) bool {
	t.kind, t.text, t.rest = kind, t.rest[:n], t.rest[n:]
	return true
}

func commentLength(s string) int {
	for at := 4; ; {
		i := strings.IndexByte(s[at:], '>')
		if i < 0 {
			return len(s)
		}
		if at += i + 1; strings.HasSuffix(s[:at], "-->") || strings.HasSuffix(s[4:at], "--!>") {
			return at
		}
	}
}

func indexEndTag(s, name string) int {
	for at := 0; ; {
		i := strings.Index(s[at:], "</")
		if i < 0 {
			return len(s)
		}
		at += i + 2
		if end := at + len(name); end < len(s) && strings.EqualFold(s[at:end], name) && endsName[s[end]] {
			return at - 2
		}
	}
}

var endsName = [256]bool{' ': true, '\t': true, '\n': true, '\f': true, '\r': true, '/': true, '>': true}

func (t *tokenizer) tag(kind tokenKind, i int) {
	s, start := t.rest, i
	for i < len(s) && !endsName[s[i]] {
		i++
	}
	name := s[start:i]
	t.attributes = t.attributes[:0]
	for i < len(s) && s[i] != '>' {
		if endsName[s[i]] {
			i++
			continue
		}
		var a html.Attribute
		for start, i = i, i+1; i < len(s) && !endsName[s[i]] && s[i] != '='; {
			i++
		}
		a.Key = s[start:i]
		if rest := trimLeft(s[i:]); strings.HasPrefix(rest, "=") {
			a.Val, rest = cutValue(trimLeft(rest[1:]))
			i = len(s) - len(rest)
		}
		a.Key = strings.ToLower(a.Key)
		t.attributes = append(t.attributes, a)
	}
	if i == len(s) {
		t.take(comment, i)
		return
	}
	t.kind, t.text, t.rest = kind, name, s[i+1:]
	if kind == startTag && len(name) >= 3 {
		for _, raw := range [...]string{"style", "script", "title", "textarea", "xmp", "iframe", "noembed", "noframes"} {
			if len(raw) == len(name) && strings.EqualFold(name, raw) {
				t.pending = raw
			}
		}
	}
}

func cutValue(s string) (value, rest string) {
	if s != "" && (s[0] == '"' || s[0] == '\'') {
		value, rest, _ = strings.Cut(s[1:], s[:1])
		return value, rest
	}
	i := 0
	for i < len(s) && s[i] != '>' && !isSpace(s[i]) {
		i++
	}
	return s[:i], s[i:]
}

func (t *tokenizer) attribute(name string) string { return attribute(t.attributes, name) }

func attribute(all []html.Attribute, name string) string {
	for i := range all {
		if all[i].Key == name {
			return unescape(all[i].Val)
		}
	}
	return ""
}

// unescape spares an address such as "?a=1&copy=2", which has no entities.
func unescape(value string) string {
	if strings.IndexByte(value, '&') < 0 || !strings.ContainsAny(value, ";#") {
		return value
	}
	return html.UnescapeString(value)
}
