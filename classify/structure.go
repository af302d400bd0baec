package classify

import (
	"path"
	"strings"

	"bayesmilter/mime"
)

const (
	maxAttachments     = 4
	maxAttachmentWords = 4
	preheaderBytes     = 400 // honest mail hides a line or two
)

// addMarkup adds how a message uses HTML. Hidden text gives one feature, that it
// is there: its words are the sender's to choose at no cost.
func (x *extractor) addMarkup(d *mime.Document) {
	x.addEntries(d.Structure, true)
	if d.Hidden != "" {
		x.addNamed(x.family("hidden"), either(len(d.Hidden) > preheaderBytes, "much", "some"), " text")
	}
	if len(d.Links) > 0 {
		x.addNamed(x.family("link"), rough(len(d.Links)), " in the markup")
	}
}

// addEntries adds the entries of a document's structure that are of markup, or the others.
func (x *extractor) addEntries(structure []string, ofMarkup bool) {
	for _, entry := range structure {
		if name, value, _ := strings.Cut(entry, ":"); ofMarkup == (name == "tag" || entry == "type:text/html") {
			x.addNamed(x.family(name), value)
		}
	}
}

// addStructure adds what a message is built of.
func (x *extractor) addStructure(d *mime.Document) {
	x.addEntries(d.Structure, false)
	for _, defect := range d.Defects {
		x.addNamed(x.family("defect"), defect)
	}
	f := x.family("attachment")
	for _, a := range d.Attachments[:min(len(d.Attachments), maxAttachments)] {
		x.addNamed(f, a.Type)
		if extension := path.Ext(a.Name); extension != "" {
			x.addNamed(f, strings.ToLower(extension))
		}
		x.addWords(f, inHeader, a.Name, maxAttachmentWords, false)
	}
}
