package mime

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"bayesmilter/mime/internal/textbuf"
)

// mails returns messages of every kind that the tests know.
func mails(t testing.TB) []string {
	all := slices.Sorted(maps.Values(samples(t)))
	for _, c := range bodyCases {
		if len(c.message) < 20_000 && !strings.HasPrefix(c.message, byteOrderMark) {
			all = append(all, c.message)
		}
	}
	return append(all,
		"To: b@example.org\n\nno subject",
		"no header at all",
		"Authentication-Results: mx.example.test;\n\tdkim=pass\nAuthentication-Results: relay; none\n"+envelope+"\nproven",
		fill("Authentication-Results: relay#; none\n", 1500)+envelope+"\nmany results",
		"\nReceived: by example.org\nSubject: in the body\n\ntext",
		"Subject: "+gb("免费发票")+"\nBcc: c@example.org\n\n>From here\nFrom there\n",
		envelope+"X-Spam-Verdict: hops=0\nReceived: by example.org\n\nforged verdict",
		strings.Repeat("Received: by example.org\n", 30)+strings.Repeat("X-Pad: "+strings.Repeat("a", 70)+"\n", 200)+asHTML+"many headers",
		strings.Repeat("X-Relay: a\nReceived: by example.org\n", maxReceived)+envelope+"\nas many hops as are kept",
		strings.Repeat("X-Relay: "+strings.Repeat("a", 250)+"\nReceived: by example.org\n", 19)+envelope+"\nlong route",
		asHTML+strings.Repeat("<b>word</b>", 1000),
		envelope+"\n"+strings.Repeat("a", 1995)+"\n b\n"+strings.Repeat("c", 998)+"\n\n d",
	)
}

// throughPostfix returns a message as the milter sees it, and after delivery.
func throughPostfix(t *rapid.T, message string, o Options) (seen, delivered string) {
	lines := strings.SplitAfter(message, "\n")
	if strings.HasPrefix(lines[0], "From ") {
		lines[0] = "X-Mailbox-Line: " + lines[0]
	}
	var fields []string
	for ; len(lines) > 0 && nameLength([]byte(lines[0])) > 0 || len(fields) > 0 && len(lines) > 0 && strings.IndexAny(lines[0], " \t") == 0; lines = lines[1:] {
		if textbuf.IsSpace(lines[0][0]) {
			fields[len(fields)-1] += lines[0]
		} else {
			fields = append(fields, lines[0])
		}
	}
	body := strings.TrimPrefix(strings.Join(lines, ""), "\n")
	named := func(prefix string) func(string) bool {
		return func(f string) bool { return strings.HasPrefix(f, prefix) }
	}
	fields = slices.DeleteFunc(fields, named("Bcc:"))
	header := strings.Join(fields, "")
	seen = header + "\r\n" + crlf(body)

	fields = slices.DeleteFunc(fields, named(o.HeaderPrefix))
	if rapid.Bool().Draw(t, "tagged") {
		tag := "=?utf-8?B?" + b64(o.SubjectTag+" ") + "?="
		if i := slices.IndexFunc(fields, named("Subject: ")); i >= 0 {
			fields[i] = "Subject: " + tag + " " + fields[i][len("Subject: "):]
		} else {
			fields = slices.Insert(fields, 0, "Subject: "+tag+"\n")
		}
	}
	ours := o.HeaderPrefix + "Score: 7.3\n" +
		fmt.Sprintf("%sVerdict: action=tag; mode=shadow;\n\tmodel=1; hops=%d; id=ab; auth=%d\n", o.HeaderPrefix,
			strings.Count(header, "Received:"), strings.Count(header, "Authentication-Results:")) +
		o.HeaderPrefix + "Flag: YES\n"
	added := []string{
		"Received: by mx.example.test (Postfix)\n",
		"Authentication-Results: mx.example.test; dkim=none\n",
		"DKIM-Signature: v=1; d=example.test\n",
		"ARC-Seal: i=1\n",
	}
	later := strings.Repeat("X-Gateway: "+strings.Repeat("g", 200)+"\n", rapid.IntRange(0, 50).Draw(t, "later headers"))
	switch {
	case rapid.Bool().Draw(t, "ours on top"):
		added = append(added, ours)
	case read(header).Header("from") == "":
		fields = append(fields, ours)
	default:
		fields = append(fields, ours, later)
	}
	delivered = "Return-Path: <a@example.org>\nDelivered-To: b@example.test\nX-Original-To: b@example.test\nReceived: by lmtp.example.test\n" +
		later + strings.Join(rapid.Permutation(added).Draw(t, "added"), "") +
		strings.Join(fields, "") + "Status: RO\nX-UID: 7\nContent-Length: 9\n\n"
	for line := range strings.Lines(body) {
		for len(strings.TrimSuffix(line, "\n")) > wrapWidth {
			delivered += line[:wrapWidth] + "\n"
			line = " " + line[wrapWidth:]
		}
		delivered += line
	}
	if rapid.Bool().Draw(t, "mbox") {
		delivered = "From a@example.org Thu Mar  5 10:00:00 2026\n" + regexp.MustCompile(`(?m)^>*From `).ReplaceAllString(delivered, ">$0") + "\n\n"
	}
	return seen, delivered
}

func TestDeliveredCopyReadsAsTheMilterSawIt(t *testing.T) {
	all := mails(t)
	rapid.Check(t, func(t *rapid.T) {
		o := Options{
			HeaderPrefix: rapid.SampledFrom([]string{"X-Spam-", "X-Bayes-"}).Draw(t, "prefix"),
			SubjectTag:   rapid.SampledFrom([]string{"[SPAM]", "【可疑】"}).Draw(t, "tag"),
		}
		arriving := o
		arriving.Arriving = true
		for _, message := range rapid.SliceOfN(rapid.SampledFrom(all), 4, 8).Draw(t, "mails") {
			seen, delivered := throughPostfix(t, message, o)
			want := readWith(seen, arriving)
			equal(t, "file of "+message, readWith(message, arriving), want)
			got := readWith(delivered, o)
			mailbox := []string{"b@example.test"}
			equal(t, "delivery", got.Delivery, Delivery{DeliveredTo: mailbox, OriginalTo: mailbox, VerdictID: "ab"})
			got.Delivery = Delivery{}
			equal(t, "delivered copy of "+message, got, want)
		}
	})
}

func TestSenderCannotHideHeadersBehindAVerdict(t *testing.T) {
	d := readWith("X-Mailer: bulk\nX-Spam-Verdict: hops=0\nReceived: by example.org\n"+envelope+"\nx", Options{Arriving: true})
	equal(t, "headers", d.Headers, []Header{{"x-mailer", "bulk"}, {"received", "by example.org"}, {"from", "a@example.org"}, {"subject", "Hello"}})
}

func TestVerdictBelowTheAuthorsHeadersKeepsThem(t *testing.T) {
	const message = "Received: by example.org\nX-Mailer: pen\n" + envelope
	equal(t, "document", read("Received: by mx.example.test\n"+message+"X-Spam-Verdict: hops=1\n\nx"), read(message+"\nx"))
}

func TestIdentityTellsMessagesApart(t *testing.T) {
	long := strings.Repeat("word word word\n", 20_000)
	file := asMixed + "--b\nContent-Type: image/png\nContent-Transfer-Encoding: base64\n\n"
	seen := map[[16]byte]int{}
	for i, message := range []string{
		envelope + "\none", envelope + "\ntwo", "From: b@example.org\nSubject: Hello\n\none", "From: a@example.org\nSubject: Bye\n\none",
		envelope + "Message-ID: <1@example.org>\n\none", envelope + "Date: 5 Mar 2026 10:00 +0000\n\none",
		envelope + "\n" + long + "one", envelope + "\n" + long + "two",
		file + b64("one"), file + b64("two"),
		asHTML + "<a href=one>x</a>", asHTML + "<a href=two>x</a>",
		asMixed + strings.Repeat("--b\n", maxParts+1) + "three", asMixed + strings.Repeat("--b\n", maxParts+1) + "four",
	} {
		id := read(message).Identity
		if j, ok := seen[id]; ok {
			t.Errorf("messages %d and %d share an identity", j, i)
		}
		seen[id] = i
	}
}

func TestIdentitySurvivesAnotherTransferEncoding(t *testing.T) {
	want := read(envelope + "\ncafé\nau lait\n").Identity
	equal(t, "base64", read(asBase64+b64("café\r\nau lait")).Identity, want)
	equal(t, "quoted-printable", read(asQuoted+"caf=C3=A9\nau la=\nit").Identity, want)
}

func TestForwardedMessagesReadAsTheyWouldAlone(t *testing.T) {
	const part = "\n--forward\nContent-Type: "
	for _, message := range mails(t) {
		want := read(message)
		if want.Empty() {
			continue
		}
		forward := envelope + "Content-Type: multipart/mixed; boundary=forward\n" +
			part + "text/plain\n\nThis is spam." +
			part + "message/rfc822\n\n" + message +
			part + "application/octet-stream; name=Spam.EML\nContent-Transfer-Encoding: base64\n\n" + b64(crlf(message)) +
			"\n--forward--\n"
		got, err := ParseAttached(strings.NewReader(forward), Options{})
		equal(t, "error", err, nil)
		equal(t, "count", len(got), 2)
		equal(t, message, got[0], want)
		equal(t, message, got[1], want)
	}
}

func TestParseAttachedFindsNoneOrRefusesTooMany(t *testing.T) {
	docs, err := ParseAttached(strings.NewReader(asHTML+"hello"), Options{})
	if len(docs) != 0 || err != nil {
		t.Errorf("got %d documents and error %v from a plain mail", len(docs), err)
	}
	many := asMixed + strings.Repeat("--b\nContent-Type: message/rfc822\n\n"+envelope+"\nx\n", maxForwarded+1)
	if _, err := ParseAttached(strings.NewReader(many), Options{}); err == nil {
		t.Error("some messages were dropped without an error")
	}
}

func TestFileReadsTheSameWithAnyLineEnding(t *testing.T) {
	for name, message := range samples(t) {
		for _, ending := range []string{"\n", "\r\n", "\r"} {
			d, err := Parse(iotest.OneByteReader(strings.NewReader(strings.ReplaceAll(message, "\n", ending))), Options{})
			equal(t, "error", err, nil)
			equal(t, name, d, read(message))
		}
	}
}

func TestReaderErrorsArePassedOn(t *testing.T) {
	failure := errors.New("disk on fire")
	_, err := Parse(iotest.ErrReader(failure), Options{})
	equal(t, "Parse", err, failure)
	_, err = ParseAttached(iotest.ErrReader(failure), Options{})
	equal(t, "ParseAttached", err, failure)
}
