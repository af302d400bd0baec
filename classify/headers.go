package classify

import "bayesmilter/mime"

func (x *extractor) addHeaders(d *mime.Document) {
	for _, h := range d.Headers[:min(len(d.Headers), 40)] {
		if h.Name != "subject" {
			x.addNamed(x.family("header:"), h.Name)
			x.addText(x.family(h.Name+":"), h.Value, 20)
		}
	}
}

func (x *extractor) addStructure(d *mime.Document) {
	for _, name := range d.Structure {
		x.addNamed(x.family(""), name)
	}
	for _, name := range d.Defects {
		x.addNamed(x.family("defect:"), name)
	}
	for _, link := range d.Links[:min(len(d.Links), 10)] {
		x.addText(x.family("link:"), link.URL, 15)
	}
}
