package console

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"bayesmilter/internal/testenv"
)

func (b browser) choose(path string) {
	b.Do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{path}))
}

func TestExplainScoresAFileAsScanDoes(t *testing.T) {
	s := startSite(t, "")
	s.Run(append([]string{"train"}, testenv.SampleFolders(t, 0, 20)...)...)
	b, mail := s.signIn(), testenv.Sample(101)
	for name, content := range map[string]string{
		"gbk.txt":   testenv.Must(simplifiedchinese.GBK.NewEncoder().String("本公司有优惠发票可以代开，欢迎来电洽谈。\n")),
		"utf16.eml": testenv.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(mail)),
		"one.mbox":  "From sender@example.org Mon Jan  4 09:00:00 2027\n" + mail + ">From the winner\n",
		"mac.eml":   strings.ReplaceAll(mail, "\n", "\r"),
	} {
		path := testenv.WriteFile(t, filepath.Join(s.Dir, name), content)
		b.visit("/explain")
		b.choose(path)
		b.Follow("button.primary")
		if got, want := b.Text(".big"), strings.Fields(s.Run("scan", path))[0]; got != want || strings.ContainsRune(b.Text(".text"), '\ufffd') {
			t.Errorf("%s scores %s, and %s with scan, and reads: %s", name, got, want, b.Text(".text"))
		}
	}
	b.Follow(".verdict button.spam")
	wantIn(t, b.Text("main"), "Learned as spam", "history.keep_text")
}

func TestAMissWithoutKeptTextIsCorrectedFromItsFileAndTheSearchIsKept(t *testing.T) {
	s := startSite(t, "[actions]\ntag = 90")
	for n := range 60 {
		s.send(testenv.Sample(n))
	}
	b := s.signIn()
	b.visit("/history?action=none")
	b.Follow("[rel=next]")
	place := b.Eval("location.search")
	b.Follow("tbody tr:last-child .what a")
	wantIn(t, b.Text("main"), "was not kept", "history.keep_text")
	b.choose(testenv.WriteFile(t, filepath.Join(s.Dir, "missed.eml"), testenv.Sample(0)))
	b.Follow("button.spam")
	wantIn(t, b.Text("main"), "Learned as spam", "corrected by an administrator")
	s.wantLessons(1, 0)
	if b.Follow(".back"); b.Eval("location.search") != place {
		t.Errorf("History is at %s, and was at %s", b.Eval("location.search"), place)
	}
}
