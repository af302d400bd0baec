package console

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

// list adds to a list, and returns what the next page says of it.
func (b browser) list(list, entries, recipient string) string {
	b.visit("/lists")
	b.Do(chromedp.SetValue(chromedp.CSS("[name=list]"), list), chromedp.SetValue(chromedp.CSS("[name=entries]"), entries))
	if recipient != "" {
		b.Do(chromedp.SetValue(chromedp.CSS("[name=recipient]"), recipient))
	}
	b.Follow("button.primary")
	return b.Text(".notice, .question")
}

func TestAPastedSenderBlocksThatAddressAndNothingElse(t *testing.T) {
	b := startSite(t, "").signIn()
	for _, pasted := range []string{"Online Shop <deals@bad.example>", "Amazon.com <scam@bad.example>", "mailto:z@z.example", "a@bad.example, A@bad.example\na@bad.example"} {
		wantIn(t, b.list("block", pasted, ""), "Added: 1.", "still delivered")
	}
	wantIn(t, b.list("block", "spammer .com", ""), "Nothing was added", "not an address")
	wantIn(t, b.list("block", "z@z.example", ""), "Listed already: 1.")
	wantIn(t, b.list("block", "com", ""), "every sender whose address ends in .com")
	b.Follow(".question a")
	if got := strings.Fields(b.Text(".entries bdi")); strings.Join(got, " ") != "a@bad.example deals@bad.example scam@bad.example z@z.example" {
		t.Errorf("the entries are %q", got)
	}

	b.Follow("[name=language][value=zh-Hans]")
	wantIn(t, b.list("block", "bad*.example", ""), "不支持通配符")
	wantIn(t, b.list("block", "top", ""), "以 .top 结尾")
	b.Follow(".question button")
	wantIn(t, b.Text(".entries"), "top")
}

func TestAnEntrySaysWhatItReplacesAndCanBelongToOneMailbox(t *testing.T) {
	s := startSite(t, "shadow = false")
	b := s.signIn()
	b.list("allow", "192.0.2.7", "")
	said := b.list("block", "192.0.2.7", "")
	if wantIn(t, said, "replaced", "192.0.2.7/32 (Allow)"); strings.Contains(said, "shadow") {
		t.Errorf("while enforcing: %s", said)
	}
	b.list("block", "offers.example", "")
	b.list("block", "offers.example", "Ann@example.org")
	b.visit("/lists?find=ann")
	wantIn(t, b.Text(".entries"), "offers.example for ann@example.org")
	b.Follow("[name=entry]")
	wantIn(t, b.Text("main"), "Removed offers.example", "Nothing matches")
	if left := s.Run("lists"); !strings.Contains(left, "offers.example") || strings.Contains(left, "ann@") {
		t.Errorf("left are:\n%s", left)
	}
}
