// Package htmltext reduces the HTML of a mail to what a person sees: its
// visible text, the text that styles hide, and its links.
//
// A page is scanned into an outline, and its style sheets are read. goquery then
// builds the tree that a browser would, from those elements that bear on what is
// seen. Since that can take seconds and a gigabyte for 64 KB of markup, the work
// is first counted against a [Budget].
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
	if open := p.read(markup, b); p.blank() && open > 0 {
		// Older clients end a comment that is never closed at the next ">".
		at := len(markup) - open
		p.read(markup[:at]+strings.ReplaceAll(markup[at:], "<!--", "<!"), b)
	}
	return p
}

func (p *Page) blank() bool { return p.Text == "" && len(p.Links) == 0 }

func (p *Page) note(name string) {
	if !slices.Contains(p.Structure, name) {
		p.Structure = append(p.Structure, name)
	}
}

// read fills in the page, and returns the length of a comment that never ends.
func (p *Page) read(markup string, b *Budget) (openComment int) {
	o := newOutline(markup, p, b)
	defer o.release()
	t := o.tree(b)
	p.CutMarkup = p.CutMarkup || t == nil || t.sheet.cut
	if t != nil {
		p.render(t, o.textBytes)
	}
	// Nobody sends a blank page: the sender counts on a client that ignores
	// the style.
	if t == nil || p.blank() && p.Hidden != "" {
		p.flatten(o.tokens, o.textBytes)
	}
	return o.openComment
}
