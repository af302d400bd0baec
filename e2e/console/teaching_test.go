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
	s.train(0, 20)
	b, mail := s.signIn(), testenv.Sample(101)
	for _, file := range []struct{ name, content string }{ // a mail comes last, as a bare text cannot be taught
		{"gbk.txt", testenv.Must(simplifiedchinese.GBK.NewEncoder().String("本公司有优惠发票可以代开，欢迎来电洽谈。\n"))},
		{"utf16.eml", testenv.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(mail))},
		{"one.mbox", "From sender@example.org Mon Jan  4 09:00:00 2027\n" + mail + ">From the winner\n"},
		{"mac.eml", strings.ReplaceAll(mail, "\n", "\r")},
	} {
		path := testenv.WriteFile(t, filepath.Join(s.Dir, file.name), file.content)
		b.visit("/explain")
		b.choose(path)
		b.Follow("button.primary")
		if got, want := b.Text(".big"), strings.Fields(s.Run("scan", path))[0]; got != want || strings.ContainsRune(b.Text(".text"), '\ufffd') {
			t.Errorf("%s scores %s, and %s with scan, and reads: %s", file.name, got, want, b.Text(".text"))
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

func TestForgettingACorrectionBringsBackWhatWasTaughtBefore(t *testing.T) {
	s := startSite(t, "[history]\nkeep_text = \"all\"")
	s.train(0, 20)
	s.Pipe(testenv.Sample(21), "learn", "spam", "--user", "ann@example.test")
	b := s.signIn()
	for n, earlier := range map[int]string{1: "from training", 21: "reported by ann@example.test"} {
		s.send(testenv.Sample(n))
		b.visit("/history")
		b.Follow(".what a")
		before := b.Text(".sum")
		b.Follow("button.ham")
		wantIn(t, b.Text(".lesson"), "Ham, corrected by an administrator")
		b.Follow("[value=forget]")
		wantIn(t, b.Text("main"), "counts again", "Spam, "+earlier)
		if after := b.Text(".sum"); after != before {
			t.Errorf("with the lesson %s, the score was %q and is %q", earlier, before, after)
		}
	}
}

func TestAStalePageTakesBackNoLaterLesson(t *testing.T) {
	s := startSite(t, "[actions]\ntag = -90")
	s.send(testenv.Sample(1))
	b := s.signIn()
	b.visit("/review?queue=flagged")
	b.Follow("button.spam")
	s.Pipe(testenv.Sample(1), "learn", "ham")
	b.Follow("[data-key=u]")
	wantIn(t, b.Text("main"), "out of date")
	s.wantLessons(0, 1)

	b.visit("/history")
	b.Follow(".what a")
	s.Pipe(testenv.Sample(1), "learn", "spam")
	b.Follow("[value=forget]")
	wantIn(t, b.Text("main"), "out of date")
	s.wantLessons(1, 0)

	s.send("Subject: Test\n\n" + testenv.GTUBE + "\n")
	b.visit("/history")
	b.Follow(".what a")
	b.Follow("button.ham")
	wantIn(t, b.Text(".notice"), "Learned as ham", "the verdict stays")
}

func TestEvidenceIsInPhrasesAndItsKindsAddUpToTheScore(t *testing.T) {
	s := startSite(t, "")
	s.train(0, 20)
	b := s.signIn()
	b.visit("/explain")
	b.Do(chromedp.SetValue(chromedp.CSS("textarea"), "From: sender1@example.org\nSubject: 优惠发票\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\n发票优惠 http://casino.example.org/\n"))
	b.Follow("button.primary")
	wantIn(t, b.Text(".kinds"), "Words", "Headers", "Sender")
	gap := `Math.abs([...document.querySelectorAll(".kinds .number")].reduce((sum, e) => sum + Number(e.textContent), 0) - document.querySelector(".sum b").textContent)`
	if b.Eval(gap+" < 0.005") != "true" {
		t.Errorf("the kinds do not add up:\n%s", b.Text(".kinds, .sum"))
	}
	b.Follow("[name=language][value=zh-Hans]")
	b.Eval(`document.querySelectorAll("details").forEach(e => e.open = true)`)
	wantIn(t, b.Text("main"), "最后一部分没有结束标记", "词语“发票”", "带有邮件头 from", "header:from")
	if english := b.Eval(`[...document.querySelectorAll(".weights td > bdi")].map(e => e.textContent).filter(phrase => !/\p{Script=Han}/u.test(phrase))`); english != "" {
		t.Errorf("not in Chinese: %s", english)
	}
}
