package console

import (
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"bayesmilter/mime"
)

type explainPage struct {
	frame
	Pasted  string
	Reading *reading
}

func (v *visit) explainForm() error {
	return render(v, "explain", explainPage{frame: v.frame(v.T("Explain"))})
}

// explain takes a chosen file before what was pasted. It records and teaches nothing.
func (v *visit) explain() error {
	doc, pasted, err := v.submitted()
	if err != nil {
		return err
	}
	if doc.Empty() {
		v.session.notify(notice{Text: v.T("Paste something first, or choose a file."), Bad: true})
		return v.explainForm()
	}
	r, err := v.read(doc)
	if err != nil {
		return err
	}
	return render(v, "explain", explainPage{v.frame(v.T("Explain")), pasted, r})
}

func (v *visit) submitted() (doc *mime.Document, pasted string, err error) {
	options := v.site.Config().Reading
	file, _, err := v.r.FormFile("file")
	if err != nil {
		pasted = v.field("text")
		if doc, err = mailOrText(pasted, options); err == nil {
			doc, err = mailOrText(inOwnCharset(pasted, doc), options)
		}
		return doc, pasted, err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	if err == nil {
		doc, err = mailOrText(string(content), options)
	}
	return doc, "", err
}

func mailOrText(input string, options mime.Options) (*mime.Document, error) {
	doc, err := mime.Parse(strings.NewReader(input), options)
	if err == nil && doc.Empty() {
		doc = mime.FromText(strings.TrimSpace(input))
	}
	return doc, err
}

// inOwnCharset gives a pasted mail the bytes that it was sent as. A browser
// sends UTF-8, which would be garbled under the mail's label of, say, GB2312.
func inOwnCharset(pasted string, doc *mime.Document) string {
	for _, trait := range doc.Structure {
		label, isCharset := strings.CutPrefix(trait, "charset:")
		charset, err := htmlindex.Get(label)
		if !isCharset || err != nil {
			continue
		}
		// UTF-16 would take the headers with it.
		if encoded, err := charset.NewEncoder().String(pasted); err == nil && !strings.Contains(encoded, "\x00") {
			return encoded
		}
	}
	return pasted
}
