package htmltext

import (
	"strings"

	"golang.org/x/net/html"
)

// A scanner runs the HTML tokenizer over markup without building a tree.
type scanner struct {
	*html.Tokenizer
	kind html.TokenType
	raw  string // the token as it was written
	rest string

	// tag is a tag's element, or the one whose raw text this is. Otherwise it
	// is unknownTag.
	tag *tag

	openTitle bool // no "</title>" is left to find
	bloated   bool
}

func newScanner(markup string) *scanner {
	s := &scanner{rest: markup, tag: unknownTag}
	s.restart()
	return s
}

func (s *scanner) restart() {
	s.Tokenizer, s.bloated = html.NewTokenizer(strings.NewReader(s.rest)), false
}

func (s *scanner) starts() bool {
	return s.kind == html.StartTagToken || s.kind == html.SelfClosingTagToken
}

// next moves to the next token. A tag that never ends is one last ErrorToken.
func (s *scanner) next() bool {
	if s.rest == "" {
		return false
	}
	around := unknownTag
	switch {
	case s.starts() && (s.tag.name == "noscript" || s.tag.name == "title" && s.openTitle):
		s.NextIsNotRawText() // mail clients run no scripts
	case s.starts() && s.tag.is(rawText):
		around = s.tag
	case s.bloated:
		// The tokenizer clears a table of attribute names at every tag, at the
		// size that the longest tag gave it.
		s.restart()
	}
	s.kind, s.tag = s.Next(), around
	size := len(s.Raw())
	switch s.kind {
	case html.ErrorToken:
		size = len(s.rest)
	case html.TextToken:
		if around.name == "title" && size == len(s.rest) {
			// A title left open is a slip, and not meant to swallow the page.
			s.openTitle = true
			s.restart()
			return s.next()
		}
	case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
		name, _ := s.TagName()
		s.tag = lookupTag(string(name))
		s.bloated = s.bloated || size > longTag
	}
	s.raw, s.rest = s.rest[:size], s.rest[size:]
	return true
}

// attributes returns the first few of a start tag's attributes, once.
func (s *scanner) attributes() (all []html.Attribute) {
	for len(all) < maxAttributes {
		key, value, _ := s.TagAttr()
		if key == nil {
			break
		}
		all = append(all, html.Attribute{Key: string(key), Val: string(value)})
	}
	return all
}

func attribute(all []html.Attribute, name string) string {
	for i := range all {
		if all[i].Key == name {
			return all[i].Val
		}
	}
	return ""
}
