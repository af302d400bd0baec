// Package console tests the daemon's console in Chromium, and its metrics.
package console

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"bayesmilter/internal/milterclient"
	"bayesmilter/internal/testenv"
)

// A site is a daemon with its console on.
type site struct {
	*testenv.Daemon
	console string // HOST:PORT
	t       *testing.T
}

func newSite(t *testing.T) site {
	return site{testenv.NewDaemon(t, ""), testenv.FreeAddress(t), t}
}

// start starts the daemon. Unless postfixDir names one, it has no Postfix.
func (s site) start(settings, postfixDir string) site {
	s.configure(settings, postfixDir)
	s.Start()
	return s
}

func (s site) configure(settings, postfixDir string) {
	s.Configure(fmt.Sprintf("%s\n[console]\nlisten = %q\n[postfix]\nconfig_dir = %q\nhelper_socket = \"helper.sock\"\n", settings, s.console, postfixDir))
}

func startSite(t *testing.T, settings string) site { return newSite(t).start(settings, "no-postfix") }

func (s site) url(path string) string { return "http://" + s.console + path }

func (s site) link() string { return strings.TrimSpace(s.Run("console")) }

// A browser is signed in.
type browser struct {
	*testenv.Browser
	root string // the address of its session
}

func (s site) signIn() browser {
	b := browser{Browser: testenv.StartBrowser(s.t)}
	b.enter(s)
	return b
}

// enter opens a new link of a site.
func (b *browser) enter(s site) {
	b.Open(s.link())
	b.root = strings.TrimSuffix(b.Eval("location"), "/")
}

func (b browser) count(selector string) string {
	return b.Eval(fmt.Sprintf("document.querySelectorAll(%q).length", selector))
}

// settle waits for the page to show the result of its job.
func (b browser) settle(t *testing.T, parts ...string) {
	t.Helper()
	b.Await(`document.readyState === "complete" && !document.querySelector("[data-job]")`)
	wantIn(t, b.Text("main"), parts...)
}

func (b browser) visit(path string) int { return b.Open(b.root + path) }

// send returns the message's score.
func (s site) send(message string) string {
	s.t.Helper()
	result, err := milterclient.Send(s.Address, testenv.Patience, milterclient.Envelope{}, milterclient.NewMail([]byte(message)))
	if err != nil {
		s.t.Fatal(err)
	}
	return result.Header("X-Spam-Score")
}

func (s site) fetch(path string) string {
	s.t.Helper()
	response, err := (&http.Client{Timeout: testenv.Patience}).Get(s.url(path))
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		s.t.Fatalf("%s: %s, %v: %s", path, response.Status, err, body)
	}
	return string(body)
}

func (s site) wantLessons(spam, ham int) {
	s.t.Helper()
	wantIn(s.t, s.Run("status", "--json"), fmt.Sprintf(`"lessons":{"spam":%d,"ham":%d}`, spam, ham))
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	if !holdsAll(text, parts) {
		t.Fatalf("want %q in:\n%s", parts, text)
	}
}

func holdsAll(text string, parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}
