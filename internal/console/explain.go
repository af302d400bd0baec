package console

import (
	"crypto/rand"
	"net/url"
	"slices"
	"sync"

	"bayesmilter/internal/corpus"
	"bayesmilter/internal/policy"
	"bayesmilter/mime"
	"bayesmilter/model"
)

// keptSamples is how many samples a session holds on to.
const keptSamples = 6

// A sample is what a visitor gave to be explained. The session keeps it, so that
// its page can be loaded again, and it can be taught without a second upload.
type sample struct {
	ID        string
	Pasted    string
	Document  *mime.Document
	Forwarded string // the ID of the sample that is attached to it, if any
}

type samples struct {
	mu   sync.Mutex
	kept []sample // oldest first
}

func (s *samples) add(one sample) (id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	one.ID = rand.Text()
	s.kept = append(slices.Delete(s.kept, 0, max(0, len(s.kept)+1-keptSamples)), one)
	return one.ID
}

func (s *samples) find(id string) (sample, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.kept, func(one sample) bool { return one.ID == id }); i >= 0 {
		return s.kept[i], nil
	}
	return sample{}, errNoSample
}

type explainPage struct {
	frame
	Sample    sample
	Recipient string
	Reading   *reading

	KeepsLittle bool // history does not keep the text of all mail
}

func (v *visit) explain() (err error) {
	page := explainPage{Recipient: v.field("recipient"), KeepsLittle: v.site.Config().History.KeepText != "all"}
	if id := v.field("sample"); id != "" {
		if page.Sample, err = v.session.samples.find(id); err != nil {
			return err
		}
		recipients, err := policy.SplitEntries(page.Recipient)
		if err != nil {
			v.complain(v.T("The recipient was left out."), err)
		}
		if page.Reading, err = v.read(page.Sample.Document, recipients); err != nil {
			return err
		}
	}
	page.frame = v.frame(v.T("Explain"))
	return render(v, "explain", page)
}

// submit takes a chosen file before what was pasted. It records and teaches nothing.
func (v *visit) submit() error {
	u, err := v.uploaded()
	if err != nil {
		return err
	}
	if u != nil {
		return v.showUpload(u, "")
	}
	text := v.field("text")
	if text == "" && v.field("sample") != "" { // a file, for another recipient
		return v.showSample(v.field("sample"))
	}
	if text == "" {
		v.session.notify(notice{Text: v.T("Paste something first, or choose a file."), Bad: true})
		return v.redirect("/explain")
	}
	if u, err = v.pasted(text); err != nil {
		return v.done("/explain", "", err)
	}
	if u == nil {
		return v.showSample(v.session.samples.add(sample{Pasted: text, Document: mime.FromText(text)}))
	}
	return v.showUpload(u, text)
}

func (v *visit) showUpload(u *upload, pasted string) error {
	doc, err := corpus.Only(u.messages())
	if err == nil && doc.Empty() && doc.Text == "" {
		err = corpus.ErrNoMessage
	}
	if err != nil {
		return v.done("/explain", "", err)
	}
	s := sample{Pasted: pasted, Document: doc}
	for item, err := range u.attached() {
		if err == nil && item.Document != nil {
			s.Forwarded = v.session.samples.add(sample{Document: item.Document})
			break
		}
	}
	return v.showSample(v.session.samples.add(s))
}

func (v *visit) showSample(id string) error {
	return v.redirect("/explain?" + url.Values{"sample": {id}, "recipient": {v.field("recipient")}}.Encode())
}

func (v *visit) teachSample() error {
	s, err := v.session.samples.find(v.field("sample"))
	if err != nil {
		return err
	}
	label, err := model.ParseLabel(v.field("label"))
	if err != nil || s.Document.Empty() {
		return errBadForm
	}
	if s.Forwarded != "" && !v.confirmed() {
		return v.ask(v.T("Teach the forward itself?"),
			v.T("This mail has another attached to it. If someone forwarded that to you, the lesson would be about them, and not about the attached mail."),
			v.T("Teach the forward"), s.Document.Header("from")+" — "+s.Document.Subject)
	}
	return v.correct(v.here(), label, s.Document)
}
