package console

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"bayesmilter/internal/milterclient"
	"bayesmilter/internal/testenv"
)

// search types into a page's search box, and returns the subjects that it finds.
func (b browser) search(t *testing.T, path, text string) string {
	t.Helper()
	b.visit(path)
	b.Do(chromedp.SetValue(chromedp.CSS("[name=find]"), text), chromedp.Focus(chromedp.CSS("[name=find]")))
	if status := b.Load(chromedp.KeyEvent(kb.Enter)); status != http.StatusOK {
		t.Errorf("the search for %q has the status %d", text, status)
	}
	return strings.ReplaceAll(b.Text(".what a"), "\n", ", ")
}

func TestOneSearchBoxTakesANameAnAddressASubjectOrAnID(t *testing.T) {
	s := startSite(t, "")
	for _, mail := range []string{
		"From: Alice Wong <aw@acme.example>\nSubject: Invoice\n\none\n",
		"From: =?utf-8?B?5byg5Lyf?= <zw@example.cn>\nSubject: Minutes\n\ntwo\n",
	} {
		testenv.Must(milterclient.Send(s.Address, testenv.Patience, milterclient.Envelope{QueueID: "4AB12CD"}, milterclient.NewMail([]byte(mail))))
	}
	b := s.signIn()
	b.visit("/history")
	for text, want := range map[string]string{
		"alice wong": "Invoice", "张伟": "Minutes", "acme.example": "Invoice", "minutes": "Minutes",
		"4AB12CD": "Minutes, Invoice", "4AB12CX": "", b.Eval(`document.querySelector("tbody tr").id`): "Minutes",
	} {
		if got := b.search(t, "/history", text); got != want {
			t.Errorf("%q finds %q, not %q", text, got, want)
		}
	}
	b.visit("/history/4AB12CD")
	wantIn(t, b.Text("tbody"), "Alice Wong", "张伟")
}
