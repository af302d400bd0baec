package htmltext

import (
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"

	"bayesmilter/mime/internal/textbuf"
)

// A cssReader groups the tokens of a style sheet or attribute into statements.
type cssReader struct {
	source string
	at     int
	seen   int // the next significant byte, if it has been looked for

	lexing bool // input holds the source
	input  parse.Input
	lexer  css.Lexer
	buffer []byte
}

func (r *cssReader) reset(source string) { r.source, r.at, r.seen, r.lexing = source, 0, -1, false }

func (r *cssReader) token() (kind css.TokenType, text string) {
	if r.at == len(r.source) {
		return css.ErrorToken, ""
	}
	kind, size := plainToken(r.source[r.at:])
	if size == 0 {
		if !r.lexing {
			r.buffer = append(append(r.buffer[:0], r.source...), 0) // the lexer wants room for a NUL
			r.input = *parse.NewInputBytes(r.buffer[:len(r.source)])
			r.lexer, r.lexing = *css.NewLexer(&r.input), true
		}
		r.input.Move(r.at - r.input.Offset())
		r.input.Skip()
		var data []byte
		kind, data = r.lexer.Next()
		size = len(data)
	}
	r.at += size
	return kind, r.source[r.at-size : r.at]
}

// plainToken spares the lexer the tokens that nearly all selectors and
// declarations consist of. It returns a size of 0 for any other.
func plainToken(s string) (kind css.TokenType, size int) {
	switch c := s[0]; {
	case punctuation[c] != css.ErrorToken:
		return punctuation[c], 1
	case c == '.' && len(s) > 1 && isLetter(s[1]):
		return css.DelimToken, 1
	case classes[c]&space != 0:
		return css.WhitespaceToken, skip(s, 0, space)
	case isLetter(c):
		for size < len(s) && isNameByte(s[size]) && s[size] != '\\' {
			size++
		}
		if size == len(s) || s[size] != '(' && s[size] != '\\' && s[size] != '+' { // as in "url(" and "u+26"
			return css.IdentToken, size
		}
	}
	return css.ErrorToken, 0
}

var punctuation = [256]css.TokenType{
	';': css.SemicolonToken, ':': css.ColonToken, ',': css.CommaToken, '>': css.DelimToken,
	'{': css.LeftBraceToken, '}': css.RightBraceToken, '[': css.LeftBracketToken, ']': css.RightBracketToken,
	'(': css.LeftParenthesisToken, ')': css.RightParenthesisToken,
}

// statement reads up to a semicolon or brace outside brackets, and returns the
// text before it without comments. At the end of the source, end is ErrorToken.
func (r *cssReader) statement() (text string, end css.TokenType) {
	var before []byte // what came before the last comment
	closers := make([]css.TokenType, 0, 8)
	for from := r.at; ; {
		r.skipPlainWords()
		kind, token := r.token()
		switch kind {
		case css.CDOToken, css.CDCToken:
			if len(before) == 0 && textbuf.TrimRight(r.source[from:r.at-len(token)]) == "" {
				from = r.at
			}
			continue
		case css.CommentToken:
			before, from = appendBeforeComment(before, r.source[from:r.at-len(token)], r.source[r.at:]), r.at
			continue
		case css.FunctionToken, css.LeftParenthesisToken:
			closers = append(closers, css.RightParenthesisToken)
		case css.LeftBracketToken:
			closers = append(closers, css.RightBracketToken)
		case css.SemicolonToken, css.LeftBraceToken, css.RightBraceToken, css.ErrorToken:
			if len(closers) == 0 || kind == css.ErrorToken {
				if text = r.source[from : r.at-len(token)]; len(before) > 0 {
					text = string(before) + text
				}
				return textbuf.Trim(text), kind
			}
			if kind == css.LeftBraceToken {
				closers = append(closers, css.RightBraceToken)
			}
		default:
		}
		if last := len(closers) - 1; last >= 0 && closers[last] == kind {
			closers = closers[:last]
		}
	}
}

// significant marks the bytes that can end a statement or hide its end.
var significant = func() (set [256]bool) {
	for _, c := range []byte(`;{}()[]"'\/<>`) {
		set[c] = true
	}
	return set
}()

// skipPlainWords spares the lexer the words before the next significant byte,
// but for one that may belong to it, as in "url(" or "-->".
func (r *cssReader) skipPlainWords() {
	if r.at <= r.seen {
		return
	}
	rest, size := r.source[r.at:], 0
	for size < len(rest) && !significant[rest[size]] {
		size++
	}
	if r.seen = r.at + size; size < len(rest) && (rest[size] == '(' || rest[size] == '\\' || rest[size] == '>') {
		for size > 0 && (isNameByte(rest[size-1]) || rest[size-1] == '#' || rest[size-1] == '@') {
			size--
		}
	}
	r.at += size
}

// appendBeforeComment keeps a comment from joining two words into one.
func appendBeforeComment(before []byte, text, after string) []byte {
	if len(before) == 0 {
		text = textbuf.TrimLeft(text)
	}
	before = append(before, text...)
	if len(before) > 0 && after != "" && isNameByte(before[len(before)-1]) && isNameByte(after[0]) {
		before = append(before, ' ')
	}
	return before
}

var nameBytes = func() (set [256]bool) {
	for c := range set {
		set[c] = isLetter(byte(c)) || c >= '0' && c <= '9' || c == '-' || c == '_' || c == '\\' || c >= 0x80
	}
	return set
}()

func isNameByte(c byte) bool { return nameBytes[c] }

// skipBlock reads past the end of the block that has just been opened.
func (r *cssReader) skipBlock() {
	for depth := 1; depth > 0; {
		switch _, end := r.statement(); end {
		case css.LeftBraceToken:
			depth++
		case css.RightBraceToken:
			depth--
		case css.ErrorToken:
			return
		default:
		}
	}
}

// unescapeName resolves escapes such as `\69 ` and `\:`.
func unescapeName(s string, allowed func(rune) bool) string {
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	var out strings.Builder
	for {
		before, after, _ := strings.Cut(s, `\`)
		if out.WriteString(before); after == "" {
			return out.String()
		}
		digits := after[:min(6, len(after))]
		digits = digits[:len(digits)-len(strings.TrimLeft(digits, "0123456789abcdefABCDEF"))]
		escaped := after[:1]
		if s = after[max(1, len(digits)):]; digits != "" {
			n, _ := strconv.ParseInt(digits, 16, 32)
			if escaped = string(rune(n)); s != "" && textbuf.IsSpace(s[0]) {
				s = s[1:]
			}
		}
		if allowed != nil && !allowed(rune(escaped[0])) {
			escaped = "\ufffd"
		}
		out.WriteString(escaped)
	}
}

// foldValue spells a property's name or value in one way. An escape stands for
// part of a word, never for a digit or a "#".
func foldValue(s string) string {
	s = textbuf.Trim(s)
	for i := range len(s) {
		if s[i]-'A' <= '\\'-'A' { // the backslash follows the capitals
			return strings.ToLower(unescapeName(s, func(r rune) bool { return r == '-' || isLetter(byte(r)) }))
		}
	}
	return s
}
