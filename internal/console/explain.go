package console

import (
	"bytes"
	"io"
	"strings"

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
	pasted := v.field("text")
	input := []byte(pasted)
	if file, _, err := v.r.FormFile("file"); err == nil {
		defer file.Close()
		if input, err = io.ReadAll(file); err != nil {
			return err
		}
		pasted = ""
	}
	doc, err := mime.Parse(bytes.NewReader(input), v.site.Config().Reading)
	if err != nil {
		return err
	}
	if doc.Empty() {
		doc = mime.FromText(strings.TrimSpace(string(input)))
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
