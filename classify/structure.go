package classify

import (
	"path"
	"strings"

	"bayesmilter/mime"
)

const (
	maxAttachments     = 4
	maxAttachmentWords = 4
)

// addStructure adds what a message is built of. Hidden text gives one feature,
// that it is there: its words are the sender's to choose at no cost.
func (x *extractor) addStructure(d *mime.Document) {
	for _, entry := range d.Structure {
		name, value, _ := strings.Cut(entry, ":")
		x.addNamed(x.family(name), value)
	}
	for _, defect := range d.Defects {
		x.addNamed(x.family("defect"), defect)
	}
	if d.Hidden != "" {
		// A preheader is a line long.
		x.addNamed(x.family("hidden"), either(len(d.Hidden) > 400, "much", "some"), " text")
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
