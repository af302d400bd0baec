package console

import (
	"crypto/subtle"
	"errors"
	"net/http"
)

// maxForm bounds a request's body. A pasted mail is the largest.
const maxForm = 10 << 20

// Cookies do not tell ports apart, so without the port in its name, signing in
// to one node's tunnel would sign out of another's.
func sessionCookie(r *http.Request) string { return "bayesmilter-session-" + hostOf(r).Port() }

func cookie(r *http.Request, name string) string {
	c, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	return c.Value
}

func (v *visit) setCookie(name, value string, seconds int) {
	http.SetCookie(v.w, &http.Cookie{Name: name, Value: value, MaxAge: seconds, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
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
	switch secret, ok := c.sessions.begin(query.Get("token")); {
	case ok:
		c.sessions.end(cookie(r, sessionCookie(r)))
		v.setCookie(sessionCookie(r), secret, 0)
		c.log.Info("signed in to the console")
		v.finish(v.redirect("/"))
	case v.session != nil:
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
	v.sessions.end(cookie(v.r, sessionCookie(v.r)))
	v.setCookie(sessionCookie(v.r), "", -1)
	return v.redirect("/signin")
}

// signedIn serves a page to a session, and takes a form only from that session's own pages.
func (c *Console) signedIn(page func(*visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := c.newVisit(w, r)
		if v.session == nil {
			v.finish(v.askToSignIn(false))
			return
		}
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
	if v.r.Method != http.MethodGet && v.r.Method != http.MethodHead &&
		subtle.ConstantTimeCompare([]byte(v.r.PostForm.Get("csrf")), []byte(v.session.formToken)) != 1 {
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
