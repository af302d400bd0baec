package console

import (
	"bytes"
	"context"
	"net/http"
	"os"
	"strings"
	"time"

	"bayesmilter/internal/site"
)

// A visit is one request and its answer.
type visit struct {
	*Console
	*language
	ctx     context.Context
	w       http.ResponseWriter
	r       *http.Request
	session *session // nil before sign-in
	root    string   // of the session; the paths in our code leave it out
	running []jobState
	status  int
}

func (c *Console) newVisit(w http.ResponseWriter, r *http.Request) *visit {
	k := keyOf(r)
	return &visit{
		Console: c, language: chooseLanguage(c.languages(), r), ctx: r.Context(), w: w, r: r,
		session: c.sessions.find(k), root: k.root, status: http.StatusOK,
	}
}

func (v *visit) path() string { return strings.TrimPrefix(v.r.URL.Path, v.root) }

// changes reports whether the request may change something, as a form does.
func (v *visit) changes() bool { return v.r.Method != http.MethodGet && v.r.Method != http.MethodHead }

// field returns a value of the form or the query.
func (v *visit) field(name string) string { return strings.TrimSpace(v.r.Form.Get(name)) }

// A frame is what the layout shows around every page.
type frame struct {
	Title   string
	Section string

	Here, Back string // see places.go

	Language, Theme string
	Languages       []*language

	// These are empty before sign-in.
	Root       string
	FormToken  string
	Host, Zone string
	Status     site.Status
	Notices    []notice
	Jobs       []jobState
}

func (v *visit) frame(title string) frame {
	f := frame{Title: title, Language: v.Tag, Languages: v.languages(), Theme: cookie(v.r, themeCookie)}
	if v.session == nil {
		return f
	}
	f.Section, f.Here, f.Back, f.Jobs = v.section(), v.here(), v.back(), v.running
	f.Root, f.FormToken, f.Notices = v.root, v.session.formToken, v.session.takeNotices()
	f.Host, _ = os.Hostname()
	f.Zone = time.Now().Format("UTC-07:00")
	f.Status, _ = v.site.Status(v.ctx, site.None{}) // it fails only over a socket
	return f
}

// render sends nothing unless the whole page could be made.
func render[Page any](v *visit, name string, page Page) error {
	var b bytes.Buffer
	if err := v.templates().ExecuteTemplate(&b, name+".html", &page); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(v.status)
	_, _ = b.WriteTo(v.w) // the browser has gone
	return nil
}

func (v *visit) redirect(path string) error {
	http.Redirect(v.w, v.r, v.root+path, http.StatusSeeOther)
	return nil
}

// done goes on to a page that says what came of a form.
func (v *visit) done(path, success string, err error) error {
	v.session.notify(v.outcome(success, err))
	return v.redirect(path)
}

func (l *language) outcome(success string, err error) notice {
	if err != nil {
		return l.complaint(l.T("That could not be done."), err)
	}
	return notice{Text: success}
}

// A question is asked before a step that is hard to take back. Saying yes sends
// the same form again.
type question struct {
	frame
	Consequence string
	Items       []string
	Yes         string
	Action      string
	Fields      map[string][]string
}

func (v *visit) confirmed() bool { return v.field("confirmed") != "" }

func (v *visit) ask(title, consequence, yes string, items ...string) error {
	return render(v, "confirm", question{v.frame(title), consequence, items, yes, v.path(), v.r.PostForm})
}
