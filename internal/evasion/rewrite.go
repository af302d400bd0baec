// Package evasion rewrites mail the way that spammers do to get past filters,
// and measures what each trick costs ours.
package evasion

import (
	"encoding/base64"
	"fmt"
	"html"
	"math/rand/v2"
	stdmime "mime"
	"regexp"
	"strings"
	"unicode"

	"bayesmilter/classify"
	"bayesmilter/mime"
)

// paddingWords is how many words of ham the shortest padding has.
const paddingWords = 300

// A Trick is one way to rewrite a message.
type Trick struct {
	Name    string
	Padding bool // it adds words that the reader sees

	letters func(*Rewriter, string) string // of subject and text
	body    func(*Rewriter, string) string // of the text alone
	markup  bool                           // body returns HTML
}

// Plain and PlainHTML change no word. They are what the tricks are compared
// with, since any rewriting loses a message's own charset and markup.
var (
	Plain     = Trick{Name: "none"}
	PlainHTML = Trick{Name: "none, as HTML", body: func(_ *Rewriter, s string) string { return toHTML(s) }, markup: true}
)

// Baseline returns the trick that writes the same kind of message honestly.
func (t Trick) Baseline() Trick {
	if t.markup {
		return PlainHTML
	}
	return Plain
}

// Tricks returns them all.
func Tricks() []Trick {
	return []Trick{
		{Name: "f r e e", letters: between(isLatin, " ")},
		{Name: "f.r.e.e", letters: between(isLatin, ".")},
		{Name: "fr-ee", letters: inTheMiddle("-")},
		{Name: "fr.ee", letters: inTheMiddle(".")},
		{Name: "免-费", letters: between(isHan, "-")},
		{Name: "免 费", letters: between(isHan, " ")},
		{Name: "免|费", letters: between(isHan, "|")},
		{Name: "zero-width characters", letters: between(unicode.IsLetter, "\u200b", "\u200c", "\u200d", "\u2060", "\ufeff", "\u00ad")},
		{Name: "look-alike letters", letters: (*Rewriter).lookAlike},
		{Name: "full-width forms", letters: func(_ *Rewriter, s string) string { return strings.Map(fullWidth, s) }},
		{Name: "Traditional for Simplified", letters: (*Rewriter).toTraditional},
		{Name: "words split by tags", markup: true, body: splitBy("<b></b>", "<span></span>", "<font></font>")},
		{Name: "words split by comments", markup: true, body: splitBy("<!-- x -->")},
		{Name: "ham hidden by inline style", markup: true, body: (*Rewriter).hideInline},
		{Name: "ham hidden by a style sheet", markup: true, body: (*Rewriter).hideBySheet},
		padded("300 ham words before", (*Rewriter).salad, paddingWords, 0),
		padded("300 ham words after", (*Rewriter).salad, 0, paddingWords),
		padded("300 ham words on both sides", (*Rewriter).salad, paddingWords, paddingWords),
		padded("a ham passage before", (*Rewriter).passage, paddingWords, 0),
		padded("a ham passage after", (*Rewriter).passage, 0, paddingWords),
		padded("a ham passage on both sides", (*Rewriter).passage, paddingWords, paddingWords),
		padded("3,000 words of ham before", (*Rewriter).passage, 10*paddingWords, 0),
		padded("3,000 words of ham on both sides", (*Rewriter).passage, 10*paddingWords, 10*paddingWords),
		padded("30,000 words of ham before", (*Rewriter).passage, 100*paddingWords, 0),
		padded("30,000 words of ham after", (*Rewriter).passage, 0, 100*paddingWords),
		padded("30,000 words of ham on both sides", (*Rewriter).passage, 100*paddingWords, 100*paddingWords),
	}
}

// padded returns the trick that writes so many words before a text, and after it.
func padded(name string, write func(*Rewriter, int) string, before, after int) Trick {
	return Trick{Name: name, Padding: true, body: func(r *Rewriter, s string) string {
		return strings.TrimSpace(write(r, before) + "\n\n" + s + "\n\n" + write(r, after))
	}}
}

// A Rewriter plays tricks. The same seed and calls give the same messages.
type Rewriter struct {
	random      *rand.Rand
	words       []string // of ham, in order
	traditional map[rune]rune
}

// New returns a rewriter that pads with words of the given ham.
func New(seed uint64, ham []*mime.Document) *Rewriter {
	r := &Rewriter{random: rand.New(rand.NewPCG(seed, 0)), traditional: map[rune]rune{}}
	for _, d := range ham {
		for field := range strings.FieldsSeq(d.Text) {
			// Most Chinese words are two characters long.
			rest := []rune(field)
			for ; len(rest) > 2 && strings.ContainsFunc(field, isHan); rest = rest[2:] {
				r.words = append(r.words, string(rest[:2]))
			}
			r.words = append(r.words, string(rest))
		}
	}
	for form := rune(0x9FFF); form >= 0x4E00; form-- {
		if simple := classify.Simplify(form); simple != form {
			r.traditional[simple] = form
		}
	}
	return r
}

// Rewrite returns a raw message with the document's headers and, after the
// trick, its subject and text.
func (r *Rewriter) Rewrite(d *mime.Document, trick Trick) []byte {
	subject, text := d.Subject, d.Text+d.Tail
	if trick.letters != nil {
		subject, text = trick.letters(r, subject), trick.letters(r, text)
	}
	if trick.body != nil {
		text = trick.body(r, text)
	}
	var raw []byte
	for _, h := range d.Headers {
		if h.Name == "subject" {
			h.Value = subject
		}
		if !strings.HasPrefix(h.Name, "content-") {
			raw = fmt.Appendf(raw, "%s: %s\n", h.Name, stdmime.BEncoding.Encode("utf-8", h.Value))
		}
	}
	kind := "plain"
	if trick.markup {
		kind = "html"
	}
	raw = fmt.Appendf(raw, "Content-Type: text/%s; charset=utf-8\nContent-Transfer-Encoding: base64\n\n", kind)
	for rest := []byte(text); len(rest) > 0; {
		n := min(len(rest), 57)
		raw, rest = append(base64.StdEncoding.AppendEncode(raw, rest[:n]), '\n'), rest[n:]
	}
	return raw
}

func isLatin(c rune) bool { return c <= 'z' && unicode.IsLetter(c) }
func isHan(c rune) bool   { return unicode.Is(unicode.Han, c) }

// between puts one of the fillers between every two letters of a kind.
func between(kind func(rune) bool, fillers ...string) func(*Rewriter, string) string {
	return func(r *Rewriter, s string) string {
		var out strings.Builder
		last := ' '
		for _, c := range s {
			if kind(c) && kind(last) {
				out.WriteString(r.pick(fillers))
			}
			out.WriteRune(c)
			last = c
		}
		return out.String()
	}
}

var longLatinWord = regexp.MustCompile(`[A-Za-z]{4,}`)

// inTheMiddle puts a separator into every Latin word of four letters or more.
func inTheMiddle(separator string) func(*Rewriter, string) string {
	return func(_ *Rewriter, s string) string {
		return longLatinWord.ReplaceAllStringFunc(s, func(word string) string { return word[:len(word)/2] + separator + word[len(word)/2:] })
	}
}

func (r *Rewriter) pick(from []string) string { return from[r.random.IntN(len(from))] }

func (r *Rewriter) lookAlike(s string) string {
	const latin = "aceijopsxyABCEHIKMNOPTX"
	others := []rune("асеіјорѕхуАВСЕНΙКМΝОРТХ")
	return strings.Map(func(c rune) rune {
		if i := strings.IndexRune(latin, c); i >= 0 && r.random.IntN(4) > 0 {
			return others[i]
		}
		return c
	}, s)
}

func fullWidth(c rune) rune {
	if c >= '!' && c <= '~' {
		return c - '!' + '！'
	}
	return c
}

func (r *Rewriter) toTraditional(s string) string {
	return strings.Map(func(c rune) rune {
		if form, ok := r.traditional[c]; ok {
			return form
		}
		return c
	}, s)
}

func toHTML(text string) string { return strings.ReplaceAll(html.EscapeString(text), "\n", "<br>\n") }

// splitBy puts markup between about a third of the neighbouring letters.
func splitBy(markup ...string) func(*Rewriter, string) string {
	return func(r *Rewriter, s string) string {
		var out strings.Builder
		last := ' '
		for _, c := range s {
			if unicode.IsLetter(c) && unicode.IsLetter(last) && r.random.IntN(3) == 0 {
				out.WriteString(r.pick(markup))
			}
			out.WriteString(toHTML(string(c)))
			last = c
		}
		return out.String()
	}
}

func (r *Rewriter) hidingStyle() string {
	return r.pick([]string{"display:none", "visibility:hidden", "font-size:0", "opacity:0", "color:#fff;background:#fff"})
}

func (r *Rewriter) hideInline(s string) string {
	return fmt.Sprintf(`<div style="%s">%s</div>%s`, r.hidingStyle(), toHTML(r.passage(paddingWords)), toHTML(s))
}

func (r *Rewriter) hideBySheet(s string) string {
	return fmt.Sprintf(`<style>.note{%s}</style><div class="note">%s</div>%s`, r.hidingStyle(), toHTML(r.passage(paddingWords)), toHTML(s))
}

// salad returns ham words drawn at random.
func (r *Rewriter) salad(n int) string {
	words := make([]string, min(n, len(r.words)))
	for i := range words {
		words[i] = r.pick(r.words)
	}
	return strings.Join(words, " ")
}

// passage returns ham words as they followed each other, so pairs match too.
func (r *Rewriter) passage(n int) string {
	n = min(n, len(r.words))
	from := r.random.IntN(len(r.words) - n + 1)
	return strings.Join(r.words[from:from+n], " ")
}
