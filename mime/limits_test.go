package mime

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"bayesmilter/mime/internal/textbuf"
)

// fill repeats a pattern up to a size, with a serial number for each "#".
func fill(pattern string, size int) string {
	if !strings.Contains(pattern, "#") {
		return strings.Repeat(pattern, size/len(pattern))
	}
	var b strings.Builder
	for i := 0; b.Len() < size; i++ {
		b.WriteString(strings.ReplaceAll(pattern, "#", fmt.Sprint(i)))
	}
	return b.String()
}

const nested = "Content-Type: multipart/mixed; boundary=n#\n\n--n#\n"

// costlyMails are a head and a pattern that fills the rest.
var costlyMails = []struct{ name, head, pattern string }{
	{"one line", envelope + "\n", "word "},
	{"blank lines", envelope + "\n", "\n"},
	{"carriage returns", envelope + "\n", "\r\r\r\r\r\r\r\r\rx"},
	{"attachment", envelope + "Content-Type: image/png\nContent-Transfer-Encoding: base64\n\n", strings.Repeat("QUJD", 19) + "\r\n"},
	{"base64 junk", asBase64, "Q! \n"},
	{"quoted-printable", asQuoted, "=41=\n"},
	{"headers", "", "X-#: a\n"},
	{"Received headers", "", "Received: a\n"},
	{"tag-only subjects", "", "Subject: [SPAM] [SPAM] [SPAM] [SPAM]\n"},
	{"one header", "Subject:", " =?gbk?B?zbY=?=\n"},
	{"parts", asMixed, "--b\n\nx\n"},
	{"parts with large headers", asMixed, "--b\nContent-Type: a/b" + fill("; p#=1", 4000) + "\nContent-Disposition: a" + fill("; q#=1", 4000) + "\n\n"},
	{"subjects of inner messages", envelope, "Content-Type: message/rfc822\n\nSubject: " + fill("=?gbk?B?zbY=?= =?big5?B?zbY=?=", 7000) + "\n"},
	{"spilled headers", asMixed, "--b\nx\n" + fill("A#: b\n", 16_000) + "Subject: x\n\n"},
	{"near delimiters", asMixed + plainPart, "--b-\n"},
	{"long plain parts", asMixed, plainPart + fill("word# ", 120_000) + "\n"},
	{"unlabelled parts", asMixed, plainPart + gb("本公司有发票") + "\xfe\n"},
	{"zip names", asFile("a.zip", "application/zip", "") + b64("PK\x03\x04xx") + "\n", b64("PK\x01\x02"+strings.Repeat("\x00", 24)+"\x02"+strings.Repeat("\x00", 17)+"ab") + "\n"},
	{"packed RTF", asMixed, "--b\nContent-Type: a/b\nContent-Transfer-Encoding: base64\n\n" + b64(tnef(rtfProperty("\x00\x00\x00\x00\x00\x00\x00\x00LZFu\x00\x00\x00\x00"+fill("\xff"+fill("\x05\x6f", 16), 17_000)))) + "\n"},
	{"invitations", asMixed, "--b\nContent-Type: text/calendar\n\nBEGIN:VCALENDAR\n" + fill("X-ALT-DESC:<b id=#><p>\n", 20_000)},
	{"nesting", envelope, nested},
	{"dashes deep inside", envelope + fill(nested, 2000) + "\n", "--n99\n"},
	{"nested messages", envelope, "Content-Type: message/rfc822\n\n"},
	{"encoded messages", envelope, "Content-Type: message/rfc822\nContent-Transfer-Encoding: quoted-printable\n\n"},
	{"unclosed formatting", asHTML, "<b id=#><p>"},
	{"body attributes", asHTML, "<body a#=1>"},
	{"stray end tags", asMixed, htmlPart + fill("<i>", 800) + fill("</x>", 120_000) + "\n"},
	{"links", asMixed, htmlPart + fill("<a href=#>x", 100_000) + "\n"},
	{"formatting opened again", asMixed, htmlPart + "<p>" + fill("<b id=#>", 200) + fill("<p>x", 16_000) + "\n"},
	{"formatting inside a drawing", asHTML + "<svg><style>", "<b id=#><p>"},
	{"deep searches", asMixed, htmlPart + fill("<div>", 2500) + fill("</p>", 16_000) + "\n"},
	{"misnested formatting", asMixed, htmlPart + fill("<b id=#>", 200) + fill("<div>", 2300) + fill("</b>", 4000) + "\n"},
	{"text astray in tables", asMixed, htmlPart + "<table>" + fill("x<i>y</i>", 120_000) + "\n"},
	{"thousands of attributes", asMixed, htmlPart + "</b" + fill(" a#", 50_000) + "><b" + fill(" a#", 30_000) + ">" + fill("<br a>", 40_000) + "\n"},
	{"comments between tags", asHTML, "<a b c d e f g h><!--" + fill("x", 100) + "-->"},
	{"comments", asHTML, "<!-->"},
	{"titles", asHTML, "<title></a>"},
	{"selectors", asMixed, htmlPart + "<style>" + fill("x b b b b b b,x~b~b,*,[a],b:nth-child(#){display:none}", 20_000) + "</style>" + fill("<b>", 100_000) + "\n"},
	{"reopened attributes", asMixed, htmlPart + "<style>.z{display:none}</style><p><a href='" + fill("&lt;", 30_000) + "' class='" + fill("a ", 30_000) + "'>" + fill("<p>x", 60_000) + "\n"},
	{"alternatives", asChoice + htmlPart + fill("aaaa", maxText) + "\n", plainPart + "aaaabaaaabaaaabaaaab\n"},
	{"tiny pages", asMixed, htmlPart + "<style>p[a]{display:none}</style><p a>x</p><a href=#>y\n"},
	{"positions", asHTML + "<style>" + fill("i:nth-last-child(#){display:none}", 10_000) + "</style>", "<i></i>"},
	{"matches", asHTML + "<style>" + fill("*{display:none}", 10_000) + "</style>", "<br>"},
	{"long classes", asHTML + "<style>" + fill(".z .a,.y i{display:none}", 10_000) + "</style>", `<i class="` + fill("a ", 900) + `">`},
}

func feed(p *Parser, message []byte) {
	for chunk := range slices.Chunk(message, 65_535) {
		_, _ = p.Write(chunk)
	}
}

func liveBytes() int {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func TestCostlyMailLeavesParserAndDocumentSmall(t *testing.T) {
	for _, c := range costlyMails {
		t.Run(c.name, func(t *testing.T) {
			message := []byte(c.head + fill(c.pattern, 384<<10))
			before := liveBytes()
			p := NewParser(Options{})
			feed(p, message)
			most := 320<<10 + len(p.walker.open)*(maxSpill+pieceSize) // each level has its buffers
			if held := liveBytes() - before; held > most {
				t.Errorf("the parser holds %d bytes", held)
			}
			checkDocument(t, p.Document())
			runtime.KeepAlive(message)
		})
	}
}

func TestManyAlternativesDoNotEachCopyTheShownText(t *testing.T) {
	message := asChoice + htmlPart + fill("word ", 80_000) + "\n" + strings.Repeat(plainPart+"other\n", 5000)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	read(message)
	runtime.ReadMemStats(&after)
	// A copy for each would be 450 MB. The rest is room for the race detector, which empties pools.
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 250<<20 {
		t.Errorf("%d bytes of mail allocated %d", len(message), allocated)
	}
}

func TestStalledParserHoldsLittleMoreThanItsPart(t *testing.T) {
	const parsers = 20
	for _, head := range []string{envelope + "\n", asMixed + plainPart, asHTML} {
		message := []byte(head + fill("some words\n", 2*maxPartBytes))
		before := liveBytes()
		var stalled [parsers]*Parser
		for i := range stalled {
			stalled[i] = NewParser(Options{})
			feed(stalled[i], message)
		}
		if held := (liveBytes() - before) / parsers; held > maxPartBytes+chunkSize+3*maxSpill {
			t.Errorf("after %q a parser holds %d bytes", head, held)
		}
		runtime.KeepAlive(stalled)
		runtime.KeepAlive(message)
	}
}

func TestCharacterCutByALimitIsNoDefect(t *testing.T) {
	for _, shift := range []string{"", "a", "aa"} {
		d := read(asBase64 + b64(shift+strings.Repeat("中", maxPartBytes)))
		equal(t, "defects", d.Defects, nil)
	}
}

func TestTextAfterAHugeAttachmentIsRead(t *testing.T) {
	for _, header := range []string{"Content-Type: image/png\nContent-Transfer-Encoding: base64", "Content-Type: text/csv; name=a.csv"} {
		p := NewParser(Options{})
		feed(p, []byte(asMixed+"--b\n"+header+"\n\n"))
		megabyte := []byte(fill(strings.Repeat("QUJD", 19)+"\n", 1<<20))
		for range 30 {
			feed(p, megabyte)
		}
		feed(p, []byte(plainPart+"after\n--b--\n"))
		equal(t, header, strings.HasPrefix(p.Document().Text, "after"), true)
	}
}

func TestMailPastALimitIsReadAndSaysSo(t *testing.T) {
	for _, c := range []struct{ limit, message string }{
		{limitText, envelope + "\nstart " + fill("word ", 2*maxWholeText)},
		{limitMarkup, asHTML + "start" + fill("<b id=#><p>", 2*maxPartBytes)},
		{limitMarkup, asHTML + "<style>" + fill("b~i{display:none}", 1000) + "</style>start<b></b>" + fill("<i></i>", 10_000)},
		{limitLinks, asHTML + "start" + fill("<img src=#>", 4000)},
		{limitAttachments, asMixed + fill("--b\nContent-Type: a/b\n\n", 2000) + plainPart + "start"},
		{limitHeaders, fill("X-#: a\n", 4000) + asBase64 + b64("start")},
		{limitParts, asMixed + plainPart + "start\n" + strings.Repeat("--b\n", maxParts)},
		{limitDepth, envelope + fill(nested, 4000*len(nested)) + "\nstart"},
		{limitLines, envelope + "\nstart" + strings.Repeat("\n", maxLines+9)},
	} {
		d := read(c.message)
		equal(t, "limits", d.Limits, []string{c.limit})
		equal(t, c.limit+": subject", d.Subject, "Hello")
		equal(t, c.limit+": text", textbuf.Clip(d.Text, 5), "start")
	}
}

func TestLastPartIsReadPastTheBudget(t *testing.T) {
	d := read(asMixed + fill(htmlPart+fill("<!-- nothing -->\n", 100_000), maxTextCost/markupCost+300_000) + htmlPart + "watches")
	equal(t, "text", d.Text, "watches")
	equal(t, "limit", slices.Contains(d.Limits, limitText), true)
}

func TestPaddingWordsCannotPushTextOut(t *testing.T) {
	d := read(asHTML + strings.Repeat("<p>paragraph</p>", 1000) + "<div hidden>" + fill("salad ", 100_000) + "</div>watches")
	equal(t, "last word read", strings.HasSuffix(d.Text, "watches"), true)
}

// BenchmarkCostly reads 50 MB of each shape, and reports the time after the
// last byte too.
func BenchmarkCostly(b *testing.B) {
	for _, c := range costlyMails {
		b.Run(c.name, func(b *testing.B) {
			message := []byte(c.head + fill(c.pattern, 50<<20))
			var atEnd time.Duration
			b.ReportAllocs()
			for b.Loop() {
				p := NewParser(Options{})
				feed(p, message)
				start := time.Now()
				p.Document()
				atEnd = max(atEnd, time.Since(start))
			}
			b.ReportMetric(atEnd.Seconds()*1000, "ms-at-end")
		})
	}
}

func BenchmarkSamples(b *testing.B) {
	for name, message := range samples(b) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(message)))
			b.ReportAllocs()
			for b.Loop() {
				read(message)
			}
		})
	}
}

func TestTextBehindTooManyPartsOrLinesIsRead(t *testing.T) {
	const encodedPart = "--b\nContent-Type: text/html\nContent-Transfer-Encoding: base64\n\n"
	spam := b64("cheap <b>wat</b>ches") + "\n"
	inner := "--b\nContent-Type: multipart/mixed; boundary=c\n\n"
	parts, lines := strings.Repeat("--b\n\n", 4*maxParts), strings.Repeat("\n", maxLines+200_000)
	for name, message := range map[string]string{
		"empty parts":         asMixed + parts + encodedPart + spam,
		"just too many parts": asMixed + strings.Repeat("--b\n\n", maxParts) + encodedPart + spam,
		"parts on both sides": asMixed + parts + encodedPart + spam + parts,
		"inner parts":         asMixed + inner + strings.Repeat("--c\n\nx\n", 2*maxParts) + "--c--\n" + encodedPart + spam,
		"lines":               envelope + "\n" + lines + "cheap watches",
		"lines in the part":   asMixed + encodedPart + lines + spam,
		"lines in a part":     asMixed + plainPart + lines + encodedPart + spam,
		"lines in a preamble": asMixed + lines + encodedPart + spam,
	} {
		d := read(message)
		equal(t, name, strings.Contains(d.WholeText(), "cheap watches"), true)
	}
}
