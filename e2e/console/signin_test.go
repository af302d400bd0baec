package console

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"bayesmilter/internal/testenv"
)

func TestALinkSignsInOnceAndItsTokenGoesNowhereElse(t *testing.T) {
	s, b := startSite(t, ""), testenv.StartBrowser(t)
	if status := b.Open(s.url("/history")); status != http.StatusUnauthorized {
		t.Fatalf("status %d without a sign-in", status)
	}
	link := s.link()
	_, token, _ := strings.Cut(link, "token=")
	b.Open(link)
	wantIn(t, b.Text("h1"), "Overview")
	b.Follow(`form[action$="/signout"] button`)
	b.Open(link)
	wantIn(t, b.Text("main"), "has been used")

	for _, r := range b.Requests() {
		if r.URL != link && strings.Contains(fmt.Sprint(r.URL, r.Headers), token) {
			t.Errorf("the token went along to %s", r.URL)
		}
	}
	if len(token) < 26 || strings.Contains(s.Log(), token) {
		t.Errorf("the token %q is short, or in the log", token)
	}
}

func TestSigningOutEndsEverySessionOfTheBrowser(t *testing.T) {
	s := startSite(t, "")
	b := s.signIn()
	first := b.root
	b.enter(s)
	b.Follow(`form[action$="/signout"] button`)
	b.Eval("history.go(-2)")
	b.Await(fmt.Sprintf(`location.href.startsWith(%q) && document.querySelector(".signin")`, first))
	if status := b.Open(first + "/history"); status != http.StatusUnauthorized {
		t.Errorf("the first session answers with %d", status)
	}
}

func TestAPageOnAnotherLocalPortCannotSendForms(t *testing.T) {
	s := startSite(t, "")
	b := s.signIn()
	token := b.Eval(`document.querySelector("[name=csrf]").value`)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><form method="post" action="%s"><input name="csrf" value="%s">
			<input name="list" value="block"><input name="entries" value="example.org"><button>Go</button></form>`, b.root+"/lists", token)
	}))
	defer other.Close()
	b.Open(other.URL)
	if status := b.Follow("button"); status != http.StatusForbidden {
		t.Errorf("status %d", status)
	}
	wantIn(t, s.Run("lists"), "empty")
}

func TestAnotherLocalPortLearnsNothingOfTheSession(t *testing.T) {
	s := startSite(t, "")
	b := s.signIn()
	var heard testenv.Log
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(&heard, r.URL, r.Header)
		fmt.Fprint(w, "<!doctype html>")
	}))
	defer other.Close()
	b.Load(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("void (location = %q)", other.URL)))
	b.Open(other.URL + "/s/")
	if strings.Contains(heard.String(), "bayesmilter-session") || strings.Contains(heard.String(), path.Base(b.root)) {
		t.Errorf("the other server got:\n%s", &heard)
	}

	// A bookmark still leads to the page.
	b.Do(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("void (location = %q)", s.url("/lists"))))
	testenv.Eventually(t, "the session to resume", func() bool {
		return slices.ContainsFunc(b.Requests(), func(r *network.Request) bool { return r.URL == b.root+"/lists" })
	})
}

func TestAClientWithACookieJarReachesTheOverview(t *testing.T) {
	jar, _ := cookiejar.New(nil)
	response, err := (&http.Client{Jar: jar}).Get(startSite(t, "").link())
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	wantIn(t, string(page), "<title>Overview")
}

func TestATakenPortStopsNoMailAndIsTriedAgain(t *testing.T) {
	s := newSite(t)
	taken, err := net.Listen("tcp", s.console)
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	s.start("", "no-postfix")
	if s.send(testenv.Sample(1)) == "" {
		t.Error("the mail was not scored")
	}
	refused := s.Try("", "console")
	if wantIn(t, refused.Stderr, "cannot open its port"); refused.Exit == 0 || refused.Stdout != "" {
		t.Errorf("a link to another program: %+v", refused)
	}
	taken.Close()
	s.WaitLog("the console is up")
	wantIn(t, s.fetch("/healthz"), "ok")
	s.Stop()
}

func TestTheCommandSaysWhyThereIsNoConsole(t *testing.T) {
	d := testenv.NewDaemon(t, "")
	wantIn(t, d.Try("", "console").Stderr, "is not running")
	d.Start()
	wantIn(t, d.Try("", "console").Stderr, "the console is off")
}
