package console

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"bayesmilter/internal/config"
	"bayesmilter/internal/history"
	"bayesmilter/internal/policy"
	"bayesmilter/internal/site"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
)

const origin = "http://127.0.0.1:8898"

// A visitor is a browser without scripts, at the console of an empty site
// whose Postfix and helper are missing.
type visitor struct {
	*Console
	t       testing.TB
	cookies map[string]*http.Cookie
	csrf    string
	root    string // of its session
}

func newVisitor(t testing.TB, settings string) *visitor {
	dir, log := testenv.Dir(t), slog.New(slog.DiscardHandler)
	cfg := testenv.Must(config.Load(testenv.WriteFile(t, filepath.Join(dir, "config.toml"),
		fmt.Sprintf("state_dir = \"state\"\n%s\n[postfix]\nconfig_dir = \"missing\"\nhelper_socket = \"missing.sock\"\n", settings))))
	s := testenv.Must(site.Open(t.Context(), cfg, site.Serve, log))
	t.Cleanup(func() { _ = s.Close() })
	c := New(s, http.NotFoundHandler(), nil, log)
	c.jobs.patience = testenv.Patience
	return &visitor{Console: c, t: t, cookies: map[string]*http.Cookie{}}
}

func signedIn(t testing.TB, settings string) *visitor {
	v := newVisitor(t, settings)
	v.csrf = v.get("/signin?token=" + v.sessions.newToken()).find(`name="csrf" value="(\w+)"`)
	return v
}

type answer struct {
	*httptest.ResponseRecorder
	t testing.TB
}

// send follows redirects.
func (v *visitor) send(r *http.Request) answer {
	for _, c := range v.cookies {
		r.AddCookie(c)
	}
	w := httptest.NewRecorder()
	v.ServeHTTP(w, r)
	for _, line := range w.Header().Values("Set-Cookie") {
		c := testenv.Must(http.ParseSetCookie(line))
		if v.cookies[c.Name] = c; c.Name == sessionCookie {
			v.root = c.Path
		}
	}
	if w.Code == http.StatusSeeOther {
		return v.get(w.Header().Get("Location"))
	}
	return answer{w, v.t}
}

// url takes a link of a page, or a path without the session's root.
func (v *visitor) url(path string) string {
	if strings.HasPrefix(path, rootPrefix) || strings.HasPrefix(path, "/signin") {
		return origin + path
	}
	return origin + v.root + path
}

func (v *visitor) get(path string) answer {
	return v.send(httptest.NewRequest(http.MethodGet, v.url(path), nil))
}

func (v *visitor) form(path string, fields ...string) *http.Request {
	form := url.Values{"csrf": {v.csrf}}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	r := httptest.NewRequest(http.MethodPost, v.url(path), strings.NewReader(form.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return r
}

func (v *visitor) post(path string, fields ...string) answer { return v.send(v.form(path, fields...)) }

// upload posts a form with a file.
func (v *visitor) upload(path, content string, fields ...string) answer {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	fields = append(fields, "csrf", v.csrf)
	for i := 0; i < len(fields); i += 2 {
		testenv.Check(v.t, form.WriteField(fields[i], fields[i+1]))
	}
	testenv.Must(io.WriteString(testenv.Must(form.CreateFormFile("file", "mail.eml")), content))
	testenv.Check(v.t, form.Close())
	r := httptest.NewRequest(http.MethodPost, v.url(path), &body)
	r.Header.Set("Content-Type", form.FormDataContentType())
	return v.send(r)
}

// record puts a verdict into history, as the milter would have at that score.
func (v *visitor) record(at time.Time, score float64, doc *mime.Document) string {
	e := history.Record{
		ID: history.NewID(at), Sender: "sender@example.org", Recipients: []string{"user@example.test"},
		Verdict: v.site.Policy().Decide(policy.Input{Score: score, Ready: true}), Features: 100, Unknown: 10,
	}
	v.site.History().Record(e, doc)
	return e.ID.String()
}

func (v *visitor) mail(score float64, subject, text string) string {
	return v.record(time.Now(), score, testenv.Must(mime.Parse(strings.NewReader("From: ann@example.org\nSubject: "+subject+"\n\n"+text), mime.Options{})))
}

func (v *visitor) wantLessons(spam, ham int64) {
	v.t.Helper()
	if got := testenv.Must(v.site.Status(v.t.Context(), site.None{})).Lessons; got != (site.PerClass{Spam: spam, Ham: ham}) {
		v.t.Fatalf("the lessons are %+v, not %d spam and %d ham", got, spam, ham)
	}
}

var markup = regexp.MustCompile(`<[^>]*>`)

func (a answer) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(markup.ReplaceAllString(a.Body.String(), ""))), " ")
}

// want checks the status and the text, which must lack the parts that start with "!".
func (a answer) want(status int, parts ...string) answer {
	a.t.Helper()
	text := a.text()
	if a.Code != status {
		a.t.Fatalf("status %d, not %d: %s", a.Code, status, text)
	}
	for _, part := range parts {
		if words, absent := strings.CutPrefix(part, "!"); strings.Contains(text, words) == absent {
			a.t.Fatalf("want %q in: %s", part, text)
		}
	}
	return a
}

// value returns that of a form's field.
func (a answer) value(name string) string {
	a.t.Helper()
	return a.find(`name="` + name + `" value="([^"]*)"`)
}

// find returns the first group of a pattern in the markup.
func (a answer) find(pattern string) string {
	a.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(a.Body.String())
	if match == nil {
		a.t.Fatalf("no %s in: %s", pattern, a.Body)
	}
	return html.UnescapeString(match[1])
}
