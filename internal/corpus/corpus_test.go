package corpus

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
)

const fromLine = "From ann@example.org Mon Jan  1 09:30:00 2024\n"

func message(subject string) string {
	return "From: ann@example.org\nSubject: " + subject + "\n\nabout " + subject + "\n"
}

// enter makes a new current folder that holds the files.
func enter(t testing.TB, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range files {
		testenv.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		testenv.Check(t, os.WriteFile(path, []byte(content), 0o600))
	}
}

func collect(items iter.Seq2[Item, error]) ([]Item, error) {
	var all []Item
	for item, err := range items {
		if err != nil {
			return all, err
		}
		all = append(all, item)
	}
	return all, nil
}

func read(sources Sources) ([]Item, error) {
	c, err := Open(sources, mime.Options{})
	if err != nil {
		return nil, err
	}
	return collect(c.Items(context.Background()))
}

// expect compares items with lines of "name label subject" or "name label (why skipped)".
func expect(t *testing.T, items []Item, want ...string) {
	t.Helper()
	var got []string
	for _, item := range items {
		label, what := "-", "("+item.Skip+")"
		if item.Labelled {
			label = item.Label.String()
		}
		if item.Document != nil {
			what = item.Document.Subject
		}
		got = append(got, strings.TrimSpace(item.Name+" "+label+" "+what))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("error %v does not say %q", err, part)
		}
	}
}

func TestMaildirIsReadWithItsFoldersButNotItsBookkeeping(t *testing.T) {
	enter(t, map[string]string{
		"Maildir/cur/1:2,S":               message("seen"),
		"Maildir/cur/2:2,ST":              message("moved away"),
		"Maildir/new/3":                   fromLine + message("fresh") + "\n" + fromLine + message("quoted"),
		"Maildir/tmp/4":                   message("half written"),
		"Maildir/dovecot.index.log":       "\x01\x02",
		"Maildir/dovecot-uidlist":         "3 V1 N4",
		"Maildir/.Lists.go/cur/5:2,":      message("list"),
		"Maildir/.Lists.go/maildirfolder": "",
	})
	items, err := read(Sources{Ham: []string{"Maildir"}})
	testenv.Check(t, err)
	expect(t, items,
		"Maildir/.Lists.go/cur/5:2, ham list",
		"Maildir/cur/1:2,S ham seen",
		"Maildir/cur/2:2,ST ham (marked as deleted)",
		"Maildir/new/3 ham fresh")
}

func TestFoldersThatContradictTheLabelAreSkipped(t *testing.T) {
	for _, test := range []struct{ folder, asHam, asSpam string }{
		{".Junk", skipJunk, ""},
		{".INBOX.spam", skipJunk, ""},
		{".Junk.2023", skipJunk, ""},
		{".Junk E-mail", skipJunk, ""},
		{"caughtspam", skipJunk, ""},
		{".Spamverdacht", skipJunk, ""},
		{".Ind&AOk-sirables", skipJunk, ""},
		{".Gel&APY-schte Elemente", skipTrash, ""},
		{"spam_2", skipJunk, ""},
		{".&V4NXPpCuTvY-", skipJunk, ""},
		{"垃圾邮件", skipJunk, ""},
		{".Trash", skipTrash, ""},
		{".Deleted Items", skipTrash, ""},
		{".&XfJSIJZk-", skipTrash, ""},
		{".Not Spam", "", skipHam},
		{"easy_ham", "", skipHam},
		{".spamassassin-users", "", ""},
		{".Birmingham", "", ""},
	} {
		t.Run(test.folder, func(t *testing.T) {
			enter(t, map[string]string{"m/" + test.folder + "/cur/1": message("one"), "b/" + test.folder: fromLine + message("one")})
			items, err := read(Sources{Ham: []string{"m", "b"}})
			testenv.Check(t, err)
			asSpam, err := read(Sources{Spam: []string{"m", "b"}})
			testenv.Check(t, err)
			var got []string
			for _, item := range append(items, asSpam...) {
				got = append(got, item.Skip)
			}
			if want := []string{test.asHam, test.asHam, test.asSpam, test.asSpam}; !slices.Equal(got, want) {
				t.Errorf("skips %q, want %q", got, want)
			}
		})
	}
}

func TestASourceInsideAnotherIsReadOnceWithItsOwnLabel(t *testing.T) {
	enter(t, map[string]string{
		"m/cur/1": message("good"), "m/.Rubbish/cur/2": message("bad"), "m/.Trash/cur/3": message("old"), "m/spam.eml": message("on spam"),
	})
	testenv.Check(t, os.Symlink("m/.Rubbish", "link"))
	items, err := read(Sources{Spam: []string{"link"}, Ham: []string{"m", "m/.Trash/", "./m"}})
	testenv.Check(t, err)
	expect(t, items, "link/cur/2 spam bad", "m/cur/1 ham good", "m/spam.eml ham on spam", "m/.Trash/cur/3 ham old")

	_, err = read(Sources{Spam: []string{"link"}, Ham: []string{"m/.Rubbish"}})
	expectError(t, err, "both --spam and --ham")
}

func TestEverySkippedFileHasAReason(t *testing.T) {
	enter(t, map[string]string{
		"d/a/b/deep.eml": message("deep"), "d/bom.eml": "\ufeff" + message("bom"),
		"d/empty.eml": "", "d/notes.txt": "From here on, notes.\n\nSubject: none\n", "d/photo.jpg": "\xff\xd8\xff\xe0\x00\x10JFIF",
	})
	testenv.Check(t, os.Symlink("gone", "d/dangling"))
	testenv.Check(t, os.Symlink("..", "d/a/loop"))
	testenv.Check(t, syscall.Mkfifo("d/pipe", 0o600))
	items, err := read(Sources{Spam: []string{"d"}})
	testenv.Check(t, err)
	expect(t, items,
		"d/a/b/deep.eml spam deep",
		"d/bom.eml spam bom",
		"d/dangling spam (unreadable: no such file or directory)",
		"d/empty.eml spam (empty)",
		"d/notes.txt spam (not a mail)",
		"d/photo.jpg spam (binary data, not a mail)",
		"d/pipe spam (not a mail)")
}

func TestOpenRefusesBadSources(t *testing.T) {
	enter(t, map[string]string{"d/1": message("one"), "bad": "spam d/1\n\nmaybe d/1\n", "bare": "d/1\n", "lost": "spam elsewhere/1\n"})
	for want, sources := range map[string]Sources{
		"give --spam":                  {},
		"--ham: stat nowhere":          {Ham: []string{"nowhere"}},
		"d is a folder":                {CSV: []string{"d"}},
		`--encoding "klingon"`:         {Ham: []string{"d"}, Encoding: "klingon"},
		`bad:3: "maybe" is not a`:      {Index: []string{"bad"}},
		"bare:1:":                      {Index: []string{"bare"}},
		"paths are relative to the in": {Index: []string{"lost"}},
	} {
		_, err := Open(sources, mime.Options{})
		expectError(t, err, want)
	}
}

func TestIndexKeepsEveryRowInOrder(t *testing.T) {
	enter(t, map[string]string{
		"full/index": "\ufeffSPAM ../data/2\r\n\r\n# a remark\r\nham\t../data/my mail \r\nham ../data/gone\rspam ../data/2\r\nspam ../data/blank",
		"data/2":     fromLine + message("two") + "\n" + fromLine + message("quoted"), "data/my mail": message("one"), "data/blank": "",
	})
	items, err := read(Sources{Index: []string{"full/index"}})
	testenv.Check(t, err)
	expect(t, items,
		"full/../data/2 spam two",
		"full/../data/my mail ham one",
		"full/../data/gone ham (unreadable: no such file or directory)",
		"full/../data/2 spam two",
		"full/../data/blank spam")
}

func TestANamedMessageIsReadHoweverBroken(t *testing.T) {
	enter(t, map[string]string{"words": "only words", "empty": "", "box": fromLine + message("a") + "\n" + fromLine + message("b")})
	items, err := collect(Messages(t.Context(), []string{"words", "empty", "-", "box", "gone"}, strings.NewReader("\x00\x01"), mime.Options{}))
	expectError(t, err, "gone")
	expect(t, items, "words -", "empty -", "stdin -", "box#1 - a", "box#2 - b")

	items, err = collect(Messages(t.Context(), nil, strings.NewReader(fromLine+message("piped")), mime.Options{}))
	testenv.Check(t, err)
	expect(t, items, "stdin - piped")

	_, err = collect(Messages(t.Context(), nil, iotest.ErrReader(errors.New("broken pipe")), mime.Options{}))
	expectError(t, err, "broken pipe")
}

func TestAMessageTooLargeToHoldIsReadToItsEnd(t *testing.T) {
	large := "Subject: large\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: image/png\n\n" +
		strings.Repeat("QUJDREVG\n", holdBytes/8) + "--b\n\nthe last words\n--b--\n"
	enter(t, map[string]string{"box": fromLine + large + "\n" + fromLine + message("small")})
	items, err := read(Sources{Ham: []string{"box"}})
	testenv.Check(t, err)
	expect(t, items, "box#1 ham large", "box#2 ham small")
	if text := items[0].Document.Text; !strings.Contains(text, "the last words") {
		t.Errorf("text is %q", text)
	}
}

func manyMessages(n int) string {
	var box strings.Builder
	for i := range n {
		box.WriteString(fromLine + message(fmt.Sprint(i)) + "\n")
	}
	return box.String()
}

func TestItemsKeepTheirOrderAndProgressReachesTheTotal(t *testing.T) {
	box := manyMessages(3000)
	enter(t, map[string]string{"box": box})
	c, err := Open(Sources{Ham: []string{"box"}}, mime.Options{})
	testenv.Check(t, err)
	n := 0
	for item, err := range c.Items(t.Context()) {
		testenv.Check(t, err)
		if item.Document.Subject != fmt.Sprint(n) {
			t.Fatalf("item %d is %q", n, item.Document.Subject)
		}
		if done, total := c.Progress(); n == 1000 && (done < total/4 || done > 3*total/4) {
			t.Errorf("a third of the way, progress is %d of %d", done, total)
		}
		n++
	}
	if done, total := c.Progress(); n != 3000 || done != total || total != int64(len(box)) {
		t.Errorf("%d items, progress %d of %d", n, done, total)
	}
}

func TestMaildirsAndMboxesKeepTheirOrderAmongEachOther(t *testing.T) {
	files := map[string]string{}
	var sources Sources
	var want []string
	for i, size := range []int{1, batchMessages - 1, batchMessages, 3, 2*batchMessages + 1} {
		box, maildir := fmt.Sprint("box", i), fmt.Sprint("maildir", i)
		sources.Ham = append(sources.Ham, box, maildir)
		for n := range 2 * size {
			subject := fmt.Sprint(len(want))
			if want = append(want, subject); n < size {
				files[box] += fromLine + message(subject) + "\n"
			} else {
				files[fmt.Sprintf("%s/cur/%04d", maildir, n)] = message(subject)
			}
		}
	}
	enter(t, files)
	var got []string
	for _, item := range testenv.Must(read(sources)) {
		got = append(got, item.Document.Subject)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestCancellingIsAnErrorAndNotAShortCorpus(t *testing.T) {
	enter(t, map[string]string{"box": manyMessages(1000)})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range Messages(ctx, []string{"box"}, nil, mime.Options{}) {
		cancel()
	}
	if !errors.Is(last, context.Canceled) {
		t.Errorf("the sequence ended with %v", last)
	}
}

func TestRawGivesTheStoredBytes(t *testing.T) {
	enter(t, map[string]string{"d/1.eml": message("one"), "d/box": fromLine + message("two") + ">From me\n\n", "d/empty": "", "t.csv": "hi,ham"})
	c, err := Open(Sources{Spam: []string{"d"}, CSV: []string{"t.csv"}}, mime.Options{})
	testenv.Check(t, err)
	var got []string
	for raw, err := range c.Raw(t.Context()) {
		testenv.Check(t, err)
		got = append(got, string(raw.Data))
	}
	if want := []string{message("one"), message("two") + "From me\n"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkItems(b *testing.B) {
	files := map[string]string{}
	for i := range 1000 {
		files[fmt.Sprintf("m/cur/%d:2,S", i)] = message("minutes") + strings.Repeat("The meeting agreed on the budget for next year.\n", 80)
	}
	enter(b, files)
	for b.Loop() {
		_, err := read(Sources{Ham: []string{"m"}})
		testenv.Check(b, err)
	}
	b.ReportMetric(float64(b.N*len(files))/b.Elapsed().Seconds(), "messages/s")
}
