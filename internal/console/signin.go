package console

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net/http"
)

// maxForm bounds a request's body. A pasted mail is the largest.
const maxForm = 10 << 20

const (
	sessionCookie = "bayesmilter-session"

	// browserCookie ties a browser's sessions together, so that signing out ends
	// them all. It opens nothing.
	browserCookie = "bayesmilter-browser"
)

func keyOf(r *http.Request) key {
	if r.PathValue("root") == "" {
		return key{}
	}
	return key{rootPrefix + r.PathValue("root"), cookie(r, sessionCookie)}
}

func cookie(r *http.Request, name string) string {
	c, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	return c.Value
}

func (v *visit) setCookie(path, name, value string, seconds int) {
	http.SetCookie(v.w, &http.Cookie{Name: name, Value: value, MaxAge: seconds, Path: path, HttpOnly: true, SameSite: http.SameSiteLaxMode})
}

type signInPage struct {
	frame
	Stale bool // a link was tried, in vain
}

// signIn always redirects from an address with a token, so that no page has one
// to pass on as a Referer.
func (c *Console) signIn(w http.ResponseWriter, r *http.Request) {
	v, query := c.newVisit(w, r), r.URL.Query()
	if r.Method == http.MethodHead || r.Header.Get("Sec-Purpose") != "" {
		// A preview or a browser's guess must not use the link up.
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	browser := cmp.Or(cookie(r, browserCookie), rand.Text())
	switch k, ok := c.sessions.begin(query.Get("token"), browser); {
	case ok:
		v.setCookie("/signin", browserCookie, browser, 0)
		v.root = k.root
		v.setCookie(v.root, sessionCookie, k.secret, 0)
		c.log.Info("signed in to the console")
		v.finish(v.redirect("/"))
	case query.Has("token"):
		v.finish(v.redirect("/signin?stale"))
	default:
		v.finish(v.askToSignIn(query.Has("stale")))
	}
}

func (v *visit) askToSignIn(stale bool) error {
	v.status = http.StatusUnauthorized
	return render(v, "signin", signInPage{v.frame(v.T("Sign in")), stale})
}

func (v *visit) signOut() error {
	v.sessions.end(v.session.browser)
	v.setCookie(v.root, sessionCookie, "", -1)
	return v.redirect("/")
}

// signedIn serves a page to a session, and takes a form only from that session's own pages.
func (c *Console) signedIn(page func(*visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := c.newVisit(w, r)
		if v.session == nil {
			v.finish(v.askToSignIn(false))
			return
		}
		v.running = c.jobs.look(v.session)
		err := v.readForm()
		if err == nil {
			err = page(v)
		}
		v.finish(err)
	}
}

func (v *visit) readForm() error {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxForm)
	// With that much memory, an upload is never written to disk.
	err := errors.Join(v.r.ParseForm(), ignore(v.r.ParseMultipartForm(maxForm), http.ErrNotMultipart))
	if err != nil {
		return errors.Join(errBadForm, err)
	}
	if v.changes() && subtle.ConstantTimeCompare([]byte(v.r.PostForm.Get("csrf")), []byte(v.session.formToken)) != 1 {
		return errForeignForm
	}
	return nil
}

func ignore(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}
