package console

import (
	"fmt"
	"html"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"bayesmilter/internal/testenv"
)

func TestEveryPageNeedsASignIn(t *testing.T) {
	v := newVisitor(t, "")
	id := v.mail(5, "Salaries", "private")
	for pattern := range pages() {
		method, path, ok := strings.Cut(strings.NewReplacer("{$}", "", "{id}", id).Replace(pattern), " ")
		if !ok {
			method, path = http.MethodGet, "/anything"
		}
		for _, root := range []string{"", rootPrefix + "GUESSED"} {
			v.send(httptest.NewRequest(method, origin+root+path, nil)).want(401, "bayesmilter console", "!Salaries")
		}
	}
	v.get("/healthz").want(200, "ok")
	v.get("/assets/base.css").want(200)
}

func TestALinkWorksOnce(t *testing.T) {
	v := newVisitor(t, "")
	link := "/signin?token=" + v.sessions.newToken()
	v.send(httptest.NewRequest(http.MethodHead, origin+link, nil))
	v.get(link).want(200, "Overview")
	for _, c := range v.cookies {
		if !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || strings.Contains(link, c.Value) {
			t.Errorf("the cookie is %v", c)
		}
	}
	clear(v.cookies)
	v.get(link).want(401, "has been used")
	v.get("/signin?token=").want(401, "has been used")
}

func TestASessionTakesBothItsPathAndItsCookie(t *testing.T) {
	v := signedIn(t, "")
	v.get(rootPrefix + "GUESSED/").want(401)
	if plain := v.send(httptest.NewRequest(http.MethodGet, origin+"/", nil)); strings.Contains(fmt.Sprint(plain.Header(), plain.Body), v.root) {
		t.Error("the plain address gives the path away")
	}
	clear(v.cookies)
	v.get("/").want(401)
}

func TestNoTemplateLinksOutOfTheSession(t *testing.T) {
	link := regexp.MustCompile(`(?:href|action)="/[^"]*`)
	for _, name := range testenv.Must(fs.Glob(files, "templates/*")) {
		for _, found := range link.FindAllString(string(testenv.Must(files.ReadFile(name))), -1) {
			if !strings.HasPrefix(found, `href="/assets/`) {
				t.Errorf("%s has %s", name, found)
			}
		}
	}
}

func TestEveryLinkOfEveryPageLeadsToAPage(t *testing.T) {
	v := signedIn(t, "")
	v.mail(4, "Unsure", "text")
	v.mail(6, "Flagged", "other text")
	link, seen := regexp.MustCompile(`<a [^>]*href="([^"#]+)"`), map[string]bool{}
	for queue := []*url.URL{testenv.Must(url.Parse(v.root + "/"))}; len(queue) > 0; queue = queue[1:] {
		page := v.get(queue[0].String())
		if page.Code != http.StatusOK && path.Base(queue[0].Path) != "quarantine" { // there is no Postfix
			t.Errorf("%s has the status %d", queue[0], page.Code)
		}
		for _, match := range link.FindAllStringSubmatch(page.Body.String(), -1) {
			next := testenv.Must(queue[0].Parse(html.UnescapeString(match[1])))
			if !strings.HasPrefix(next.Path, v.root+"/") {
				t.Errorf("%s links out of the session, to %s", queue[0], next)
			} else if !seen[next.Path] {
				seen[next.Path], queue = true, append(queue, next)
			}
		}
	}
	if len(seen) != 10 {
		t.Errorf("reached %v, not eight sections and two messages", seen)
	}
}

func TestLinksAndSessionsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		busy := signedIn(t, "[history]\ndays = false")
		link := func() string { return "/signin?token=" + busy.sessions.newToken() }
		idle := &visitor{Console: busy.Console, t: t, cookies: map[string]*http.Cookie{}}
		inTime, late := link(), link()
		time.Sleep(LinkLife)
		idle.get(inTime).want(200, "Overview")
		time.Sleep(time.Second)
		idle.get(late).want(401, "has expired")

		time.Sleep(time.Hour - LinkLife - time.Second)
		for hour := 1; hour <= 12; hour++ {
			busy.get("/lists").want(200)
			if hour == 3 {
				idle.get("/lists").want(401, "bayesmilter console")
			}
			time.Sleep(time.Hour)
		}
		busy.post("/lists", "list", "block", "entries", "offers.example").want(401)
		busy.get(link()).want(200)
		busy.get("/lists").want(200, "The lists are empty")
	})
}

func TestSigningOutEndsTheSessionOnTheServer(t *testing.T) {
	v := signedIn(t, "")
	kept := v.cookies[sessionCookie]
	v.post("/signout").want(401)
	v.cookies[kept.Name] = kept
	v.get("/").want(401)
}

func TestSigningOutLeavesOtherBrowsersSignedIn(t *testing.T) {
	v := signedIn(t, "")
	other := &visitor{Console: v.Console, t: t, cookies: map[string]*http.Cookie{}}
	other.get("/signin?token=" + v.sessions.newToken()).want(200)
	v.post("/signout").want(401)
	other.get("/").want(200)
}

func TestFormsFromElsewhereChangeNothing(t *testing.T) {
	v := signedIn(t, "")
	for pattern := range pages() {
		if path, ok := strings.CutPrefix(pattern, "POST "); ok {
			v.post(path, "csrf", "").want(403, "not from this session")
		}
	}
	path := "/history/" + v.mail(5, "Hello", "text")
	v.post(path+"?csrf="+v.csrf, "csrf", "", "label", "spam").want(403)
	for header, value := range map[string]string{"Sec-Fetch-Site": "same-site", "Origin": "http://127.0.0.1:3000"} {
		r := v.form(path, "label", "spam")
		r.Header.Set(header, value)
		v.send(r).want(403)
	}
	v.get(path + "?label=spam&csrf=" + v.csrf).want(200)
	v.wantLessons(0, 0)
}

func TestOnlyLoopbackHostsAreAnswered(t *testing.T) {
	v := newVisitor(t, "")
	for host, status := range map[string]int{
		"127.0.0.1:8898": 200, "LOCALHOST:9000": 200, "[::1]:1234": 200, "localhost": 200,
		"mx.example.org:8898": 403, "localhost.example.org": 403, "127.0.0.1.example.org:8898": 403, "192.0.2.1:8898": 403, "": 403,
	} {
		r := httptest.NewRequest(http.MethodGet, "/healthz", nil)
		r.Host = host
		if a := v.send(r); a.Code != status || !strings.HasPrefix(a.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%q: status %d, headers %v", host, a.Code, a.Header())
		}
	}
}

func TestHealthFailsWhileTheDaemonStops(t *testing.T) {
	v, stopping := newVisitor(t, ""), make(chan struct{})
	v.stopping = stopping
	close(stopping)
	v.get("/healthz").want(503, "stopping")
}

func TestPreferencesReturnOnlyToTheConsole(t *testing.T) {
	for back, want := range map[string]string{
		"/history?subject=a+b": "/history?subject=a+b", "": "/", "//example.org/x": "/x", "https://example.org": "/",
		`/\example.org`: "/%5Cexample.org", "///example.org": "/example.org", "/\t/example.org": "/",
	} {
		if got := localPath(back); got != want {
			t.Errorf("%q leads to %q, not %q", back, got, want)
		}
	}
}
