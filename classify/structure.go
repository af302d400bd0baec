package classify

import (
	"path"
	"strings"

	"bayesmilter/mime"
)

// addMarkup adds the types and the markup that a message uses. Hidden text gives one feature, that it
// is there: its words are the sender's to choose at no cost.
func (x *extractor) addMarkup(d *mime.Document) {
	for _, entry := range d.Structure {
		name, value, _ := strings.Cut(entry, ":")
		x.addNamed(x.family(name), value)
	}
	if d.Hidden != "" {
		x.addNamed(x.family("hidden"), either(len(d.Hidden) > preheaderBytes, "much", "some"), " text")
	}
	if len(d.Links) > 0 {
		x.addNamed(x.family("link"), rough(len(d.Links)), " in the markup")
	}
}

// addStructure adds the defects and the attachments.
func (x *extractor) addStructure(d *mime.Document) {
	for _, defect := range d.Defects {
		x.addNamed(x.family("defect"), defect)
	}
	f := x.family("attachment")
	for _, a := range d.Attachments[:min(len(d.Attachments), maxAttachments)] {
		x.addNamed(f, a.Type)
		if extension := path.Ext(a.Name); extension != "" {
			x.addNamed(f, strings.ToLower(extension))
		}
		x.addWords(f, a.Name, maxAttachmentWords, false)
	}
}
