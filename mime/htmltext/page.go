// Package htmltext reduces the HTML of a mail to what a person sees: its
// visible text, the text that styles hide, and its links.
//
// goquery builds the tree that a browser would. Since that can take seconds and
// a gigabyte for 64 KB of markup, the work is counted first against a [Budget].
package htmltext

import (
	"slices"
	"strings"
)

// A Page is what was read from one HTML text.
type Page struct {
	Text   string // what a person sees
	Hidden string // text that markup keeps out of sight
	Links  []Link

	// Structure names, once each, what the page is built of, such as "tag:font"
	// or "hidden:color".
	Structure []string

	CutText   bool // visible text was left out
	CutMarkup bool // styles were left out, so hidden text may count as visible
}

// PasswordForm is in the Structure of a page that has a field for a password.
const PasswordForm = "form:password"

// A Link is an address that a page points to, as it is written there.
type Link struct {
	URL   string
	Text  string // what the reader sees in its place
	Image bool   // the source of a picture rather than something to click
}

// Read reads markup in UTF-8, however broken, and charges the work to b.
func Read(markup string, b *Budget) *Page {
	p := new(Page)
	d := newDraft(markup, p)
	d.read(b, p)
	if p.blank() && d.openComment > 0 {
		// Older clients end a comment that is never closed at the next ">".
		at := len(markup) - d.openComment
		newDraft(markup[:at]+strings.ReplaceAll(markup[at:], "<!--", "<!"), p).read(b, p)
	}
	return p
}

func (p *Page) blank() bool { return p.Text == "" && len(p.Links) == 0 }

func (p *Page) note(name string) {
	if !slices.Contains(p.Structure, name) {
		p.Structure = append(p.Structure, name)
	}
}

func (d *draft) read(b *Budget, p *Page) {
	markup := d.markup.String()
	t := d.tree(b)
	p.CutMarkup = p.CutMarkup || t == nil || t.cut
	if t != nil {
		r := newRenderer(len(markup), p)
		r.walk(t, t.root, place{looks: plainLooks(t.rules)})
		// Nobody sends a blank page: the sender counts on a client that
		// ignores the style.
		if r.finish(); !p.blank() || p.Hidden == "" {
			return
		}
	}
	r := newRenderer(len(markup), p)
	r.flatten(markup)
	r.finish()
}
