package mime

import "bayesmilter/mime/htmltext"

// htmlContent reduces markup to what a person sees.
func htmlContent(markup string, b *budget, n *notes) content {
	page := htmltext.Read(markup, &b.markup)
	for _, name := range page.Structure {
		n.structure.add(name)
	}
	if page.CutMarkup {
		n.limits.add(limitMarkup)
	}
	c := content{text: page.Text, hidden: page.Hidden, cut: page.CutText, html: true}
	for _, l := range page.Links {
		c.addLink(Link(l))
	}
	return c
}
