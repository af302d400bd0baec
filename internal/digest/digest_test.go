package digest

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/emersion/go-message/mail"

	"bayesmilter/internal/config"
	"bayesmilter/internal/postfix"
	"bayesmilter/internal/quarantine"
	"bayesmilter/internal/testenv"
)

const ann, bob = "ann@example.test", "bob@example.test"

func heldFor(id string, mailboxes ...string) quarantine.Mail {
	m := quarantine.Mail{ID: id, VerdictID: "verdict" + id, Mailboxes: map[string][]string{}}
	for _, mailbox := range mailboxes {
		m.Mailboxes[mailbox] = []string{mailbox}
	}
	return m
}

func TestDefangLeavesOrdinaryTextReadable(t *testing.T) {
	for text, want := range map[string]string{
		"Re: your order, $3.50 at 10:30.":        "Re: your order, $3.50 at 10:30.",
		"会议通知：明天。请回复。":                           "会议通知：明天。请回复。",
		"Ann <ann@example.org>":                  "Ann <ann[@]example[.]org>",
		"see https://prize.example/a":            "see https[:]//prize[.]example/a",
		"tel:+1 192.0.2.7":                       "tel[:]+1 192[.]0[.]2[.]7",
		"prize。example prize.\u200bexample":      "prize[。]example prize[.]example",
		"prize.\u034fexample a\ufe0f。com x.❤.ws": "prize[.]example a[。]com x[.]❤[.]ws",
		`\\host\share`:                           `[\][\]host[\]share`,
		"one\r\nRelease: \x1b[2J\u202e":          "one Release: \ufffd[2J",
		"call 555-0100":                          "call 5\u200c5\u200c5\u200c-0\u200c1\u200c0\u200c0\u200c",
		strings.Repeat("长", 500):                 strings.Repeat("长", maxQuote) + "…",
	} {
		if got := defang(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestNothingThatAClientWouldLinkSurvivesDefang(t *testing.T) {
	linked := regexp.MustCompile(`[\pL\pN]\.\pL|\d\.\d+\.\d|[a-z]:\S|@[\pL\pN]|\\\\|\d{7}|\n`)
	pieces := []string{"http", ":", "//", "www", ".", "example", "@", "中国", " ", "\u200b", "\u00ad", "1", "2345", `\`, "mailto", "\n", "(", "$"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var text string
		for range 12 {
			text += pieces[random.IntN(len(pieces))]
		}
		if got := defang(text); linked.MatchString(got) {
			t.Fatalf("%q became %q, which has %q", text, got, linked.FindString(got))
		}
	}
}

func TestADigestHasBothPartsInItsLanguageAndLinksOnlyToTheDesk(t *testing.T) {
	m := heldFor("4dQm1x0Zk9z5Wq", ann)
	m.From, m.Subject, m.Score = strings.Repeat("Bank ", 50)+"<x@bad.example>", `<a href="http://bad.example">发票</a><img src=x>`, 12.34
	for language, word := range map[string]string{"en": "Release", "zh": "放行"} {
		r := run{key: make(key, keySize), settings: config.Quarantine{DigestFrom: "a&b@example.test", DigestLanguage: language, KeepDays: 14}}
		var raw bytes.Buffer
		testenv.Check(t, r.compose(&raw, r.messageID(ann), ann, []quarantine.Mail{m}))
		reader := testenv.Must(mail.CreateReader(&raw))
		text := string(testenv.Must(io.ReadAll(testenv.Must(reader.NextPart()).Body)))
		html := testenv.Must(goquery.NewDocumentFromReader(testenv.Must(reader.NextPart()).Body))

		link := "mailto:a%26b@example.test?subject=release%20" + r.key.releaseToken(m, ann).String()
		if links := html.Find("[href], [src]"); links.Length() != 1 || links.AttrOr("href", "") != link || !strings.Contains(text, link) {
			t.Errorf("want one link, to %s, in:\n%s\n%s", link, text, testenv.Must(html.Html()))
		}
		for _, part := range []string{text, html.Text()} {
			testenv.WantText(t, part, word, "x[@]bad[.]example", "发票", "12.3", "14", ann)
			if strings.Contains(part, "bad.example") || strings.Contains(part, "%!") {
				t.Errorf("the digest says:\n%s", part)
			}
		}
	}
}

func TestATokenIsForOneMailMailboxPurposeAndHost(t *testing.T) {
	k, other := testenv.Must(readOrMakeKey(t.TempDir())), testenv.Must(readOrMakeKey(t.TempDir()))
	m, now := heldFor("1234567890123"), time.UnixMilli(1234567890123)
	later := m
	later.VerdictID = "another mail under a reused queue ID"
	good := k.releaseToken(m, ann)
	for _, bad := range []token{k.releaseToken(m, bob), k.releaseToken(later, ann), other.releaseToken(m, ann), k.digestToken(now, ann)} {
		if bad.Signature == good.Signature {
			t.Errorf("%s has the signature of %s", bad, good)
		}
	}
	if found, ok := findToken("[EXTERNAL] Re: release " + good.String() + " please"); !ok || !found.equal(good) {
		t.Errorf("found %s, want %s", found, good)
	}
	pass := k.digestToken(now, ann)
	if !k.isDigestToken(pass, ann, now.Add(day)) || k.isDigestToken(pass, bob, now) || k.isDigestToken(pass, ann, now.Add(digestLife)) || k.isDigestToken(good, ann, now) {
		t.Error("a digest's token must hold for its own mailbox and week alone")
	}
}

func TestOnlyWhatEveryMailboxWasShownKeepDaysAgoExpires(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	held := []quarantine.Mail{heldFor("listed", ann), heldFor("unlisted", ann), heldFor("half", ann, bob), heldFor("late", ann, bob)}
	for i, step := range []struct {
		wait time.Duration
		want []string
	}{
		{0, nil},
		{3650 * day, nil}, // a clock that jumps counts as two days
		{-3650 * day, nil},
		{day - time.Second, nil},
		{time.Second, []string{"listed"}},
		{2 * day, []string{"listed", "late"}},
	} {
		now = now.Add(step.wait)
		book := testenv.Must(openLedger(dir, now))
		switch i {
		case 0:
			book.note([]quarantine.Mail{held[0], held[2], held[3]}, ann, "1")
		case 1:
			book.note(held[3:], bob, "2")
		}
		if got := book.expired(held, 3); !slices.Equal(got, step.want) || book.expired(held, 0) != nil {
			t.Errorf("at step %d, %v expire, want %v", i, got, step.want)
		}
		testenv.Check(t, book.save())
		book.close()
	}
}

func TestADigestThatIsNotKnownToHaveArrivedListsNothingForGood(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	held := []quarantine.Mail{heldFor("arrives late", ann), heldFor("never heard of", ann)}
	for days := range 8 {
		book := testenv.Must(openLedger(dir, now.Add(time.Duration(days)*day)))
		if days == 0 {
			book.note(held[:1], ann, "late")
			book.note(held[1:], ann, "lost")
		}
		fates := map[string]postfix.Fate{}
		if days == 4 {
			fates["late"] = postfix.Delivered
		}
		book.settle(fates, true)
		if got := book.expired(held, 3); (len(got) > 0) != (days >= 6) || slices.Contains(got, held[1].ID) || book.has(held[1], ann) != (days < 7) {
			t.Errorf("on day %d, %v expire, and the ledger has %v", days, got, book.Ages)
		}
		testenv.Check(t, book.save())
		book.close()
	}
}

func TestADamagedLedgerOrKeyIsNamedWithItsRemedy(t *testing.T) {
	for _, file := range []string{ledgerFile, keyFile} {
		cfg := config.Default()
		cfg.StateDir = t.TempDir()
		testenv.WriteFile(t, filepath.Join(cfg.StateDir, file), `{"ages":null}`)
		if _, err := Send(t.Context(), cfg, time.Now()); err == nil || !strings.Contains(err.Error(), file+" is damaged; delete it") {
			t.Errorf("with a damaged %s: %v", file, err)
		}
	}
}

// BenchmarkDigestsOf20000HeldMails runs against a real Postfix, with 300 mailboxes.
func BenchmarkDigestsOf20000HeldMails(b *testing.B) {
	const mails, mailboxes = 20_000, 300
	d := testenv.StartDaemon(b, "shadow = false\n[actions]\nquarantine = 10")
	p := testenv.StartPostfix(b, testenv.PostfixOptions{Milter: d.Address})
	for i := range mailboxes {
		id := p.Send(testenv.Envelope{To: []string{fmt.Sprintf("user%d@example.test", i)}}, testenv.Sample(i)+testenv.GTUBE+"\n").QueueID()
		path := filepath.Join(p.QueueDir, "hold", id)
		for n := i + mailboxes; n < mails; n += mailboxes {
			testenv.Check(b, os.WriteFile(fmt.Sprint(path, n), testenv.Must(os.ReadFile(path)), 0o700))
		}
	}
	cfg := config.Default()
	cfg.Postfix.ConfigDir, cfg.Quarantine.DigestFrom = p.ConfigDir, "postmaster@example.test"
	b.Run("list", func(b *testing.B) {
		for b.Loop() {
			if all, err := quarantine.New(cfg).List(b.Context()); err != nil || len(all) != mails {
				b.Fatal(len(all), err)
			}
		}
	})
	b.Run("digest", func(b *testing.B) {
		for b.Loop() {
			cfg.StateDir = b.TempDir()
			if r, err := Send(b.Context(), cfg, time.Now()); err != nil || r != (Result{Digests: mailboxes, Listed: mails}) {
				b.Fatal(r, err)
			}
		}
	})
}
