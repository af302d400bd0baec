package console

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"bayesmilter/internal/testenv"
)

func TestReviewByKeyboardWithUndo(t *testing.T) {
	// With so low a threshold all mail is flagged, whatever the model makes of it.
	s := startSite(t, "[actions]\ntag = -90")
	s.send(testenv.Sample(1))
	s.send(testenv.Sample(2))
	b := s.signIn()
	b.visit("/review?queue=flagged")
	press := func(key string) { b.Load(chromedp.KeyEvent(key)) }

	first := b.Text(".text")
	press("s")
	s.wantLessons(1, 0)
	if b.Text(".text") == first {
		t.Fatal("the same mail is shown again")
	}
	press("n")
	wantIn(t, b.Text("main"), "Only skipped mail is left")
	press("u")
	press("u")
	s.wantLessons(0, 0)
	wantIn(t, b.Text(".text"), first)
	press("h")
	press("h")
	s.wantLessons(0, 2)
	wantIn(t, b.Text("main"), "Nothing to review")
}

func TestMovingAThresholdCountsAtOnceAndGivesCommandsThatWork(t *testing.T) {
	s := startSite(t, "[actions]\nquarantine = 6")
	s.train(0, 40)
	for n := 40; n < 60; n++ {
		s.send(testenv.Sample(n))
	}
	b := s.signIn()
	figures := func() string { return b.Text(".slider :is(output, dd)") }
	atStart := figures()
	b.Do(chromedp.Focus(chromedp.CSS("#slider-tag")), chromedp.KeyEvent(kb.Home))
	if figures() == atStart {
		t.Fatal("the figures stayed")
	}
	b.Do(chromedp.Click(chromedp.CSS("[type=reset]")))
	wantIn(t, figures(), atStart)

	b.Do(chromedp.Focus(chromedp.CSS("#slider-tag")), chromedp.KeyEvent(strings.Repeat(kb.ArrowRight, 25)))
	moved, commands := figures(), b.Text("#apply code")
	wantIn(t, commands, "actions.tag 7.5", "actions.quarantine 7.6")
	for line := range strings.Lines(commands) {
		s.Run(strings.Fields(line)[1:]...)
	}
	b.visit("/")
	wantIn(t, figures(), moved)
}

const scriptedMail = "From: \"<img src=x onerror=alert(1)>\" <eve@example.org>\n" +
	"Subject: </title><script>document.title='run'</script> \u202egpj.exe\n" +
	"X-Note: <style>body{display:none}</style>\n" +
	"Content-Type: multipart/mixed; boundary=b\n\n" +
	"--b\nContent-Type: text/html; charset=utf-8\n\n" +
	"<script>document.title='run'</script><img src=\"{trap}/picture\" onerror=\"alert(1)\"><a href=\"javascript:alert(1)\">Open</a>\n" +
	"<p>&lt;/div&gt;&lt;iframe src=\"{trap}/frame\"&gt; \u2067pay now {{.FormToken}}</p><p hidden>&lt;svg onload=alert(1)&gt;</p>\n" + testenv.GTUBE +
	"\n--b\nContent-Type: application/octet-stream; name=\"<b>\u202efdp.exe\"\n\nx\n--b--\n"

func wantInert(t *testing.T, b browser) {
	t.Helper()
	wantIn(t, b.Text("main"), "<script>document.title='run'</script>")
	live := b.Eval(`[...document.querySelectorAll("main :is(script, style, img, iframe, [onload], [onerror], a[href])")].filter(e => !e.matches("a") || !e.href.startsWith(origin + "/s/")).map(e => e.outerHTML)`)
	shown := b.Eval(`document.title + [...document.querySelectorAll("main > :not(.paste)")].map(e => e.outerHTML)`)
	if live != "" || strings.HasPrefix(shown, "run") || strings.ContainsAny(shown, "\u202e\u2067") {
		t.Errorf("%s has live markup %q, or reorders text:\n%s", b.Eval("location"), live, shown)
	}
}

func TestAMailFullOfScriptIsOnlyText(t *testing.T) {
	s, postfix, _ := startHoldingSite(t)
	mail := strings.ReplaceAll(scriptedMail, "{trap}", s.url("/trap"))
	postfix.Send(testenv.Envelope{From: `"<script>"@example.org`}, mail)
	b := s.signIn()
	for _, list := range []string{"/history", "/quarantine"} {
		b.visit(list)
		wantInert(t, b)
		b.Follow(".what a")
		wantInert(t, b)
		wantIn(t, b.Text(".text"), `</div><iframe src=`, "{{.FormToken}}")
	}
	b.Follow("button.spam")
	wantInert(t, b)

	b.visit("/explain")
	b.Do(chromedp.SetValue(chromedp.CSS("textarea"), mail+"</textarea><img>"))
	b.Follow("button.primary")
	wantInert(t, b)
	b.visit("/explain")
	b.Do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{testenv.WriteFile(t, filepath.Join(s.Dir, "mail.eml"), mail)}))
	b.Follow("button.primary")
	wantInert(t, b)

	for _, r := range b.Requests() {
		if !strings.HasPrefix(r.URL, s.url("/")) || strings.Contains(r.URL, "trap") {
			t.Errorf("the browser fetched %s", r.URL)
		}
	}
}

func TestEveryPageFitsAPhoneInBothLanguagesAndThemes(t *testing.T) {
	s, postfix, _ := startHoldingSite(t)
	s.train(0, 10)
	s.Run("model", "retrain", "--candidate")
	long := strings.Repeat("unbroken", 7)
	s.Run("lists", "add", "block", long+"."+long+".example")
	s.Pipe(testenv.Sample(12), "learn", "spam", "--user", long)
	s.send(testenv.Sample(11))
	id := postfix.Send(testenv.Envelope{From: long + "@example.org"}, fmt.Sprintf("Subject: %s\n\n%s\n%s\n", long+long, long+long, testenv.GTUBE)).QueueID()
	b := s.signIn()
	b.Do(chromedp.EmulateViewport(360, 740))

	backgrounds := map[string]bool{}
	for _, choice := range []struct{ language, theme, history string }{{"zh-Hans", "dark", "历史"}, {"en", "light", "History"}} {
		b.Follow("[name=language][value=" + choice.language + "]")
		b.Follow("[name=theme][value=" + choice.theme + "]")
		for _, path := range []string{"/", "/history", "/history/" + id, "/review?queue=flagged", "/quarantine", "/quarantine/" + id, "/reporters", "/reporters/one?name=" + long, "/lists", "/model", "/explain"} {
			status := b.visit(path)
			if wider := b.Eval("document.documentElement.scrollWidth - document.documentElement.clientWidth"); status != http.StatusOK || wider != "0" {
				t.Errorf("%s in %s: status %d, %s pixels too wide", path, choice.language, status, wider)
			}
			wantIn(t, b.Text("nav"), choice.history)
			backgrounds[b.Eval("getComputedStyle(document.body).backgroundColor")] = true
		}
	}
	if len(backgrounds) != 2 {
		t.Errorf("the backgrounds are %v", backgrounds)
	}

	b.visit("/model")
	wantIn(t, b.Text("tbody tr"), "Training on 10 messages", time.Now().Format("2006-"))
	b.visit("/quarantine")
	if small := b.Eval(`[...document.querySelectorAll("[type=checkbox]")].some(e => e.offsetWidth < 24) || document.querySelector(".box label").offsetHeight < 44`); small != "false" {
		t.Error("a tick box is too small for a finger")
	}
	b.Do(chromedp.Click(chromedp.CSS(".box label")))
	b.Follow("button.spam")
	if cut := b.Eval(`[...document.querySelectorAll(".question li")].some(e => e.scrollWidth > e.clientWidth)`); cut != "false" {
		t.Error("the question cuts off the subject")
	}
}
