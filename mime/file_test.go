package mime

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func asFile(name, mediaType, data string) string {
	return asMixed + "--b\nContent-Type: " + mediaType + `; name="` + name + "\"\nContent-Transfer-Encoding: base64\n\n" + wrapped(b64(data))
}

func wrapped(s string) string {
	var b strings.Builder
	for line := range slices.Chunk([]byte(s), 76) {
		b.WriteString(string(line) + "\n")
	}
	return b.String()
}

func zipOf(names ...string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, name := range names {
		if f, _ := w.Create(name); !strings.HasSuffix(name, "/") {
			_, _ = f.Write([]byte("data"))
		}
	}
	_ = w.Close()
	return b.String()
}

func le32(numbers ...int) string {
	var b []byte
	for _, n := range numbers {
		b = binary.LittleEndian.AppendUint32(b, uint32(n))
	}
	return string(b)
}

func tnef(attributes ...string) string {
	return "\x78\x9f\x3e\x22\x00\x00" + strings.Join(attributes, "")
}

func attribute(id int, data string) string { return "\x01" + le32(id, len(data)) + data + "\x00\x00" }

func property(tag int, data string) string {
	return le32(tag, 1, len(data)) + data + "\x00\x00\x00"[:-len(data)&3]
}

func rtfProperty(packed string) string {
	return attribute(0x69003, le32(1)+property(0x10090102, packed))
}

func attachmentNames(d *Document) (names []string) {
	for _, a := range d.Attachments {
		names = append(names, a.Name)
	}
	return names
}

func TestWhatAClientShowsIsRead(t *testing.T) {
	for name, want := range map[string]string{
		"utf7-body": "free voucher now", "utf7-unicode-1-1": "verzögert, später", "latin1-unlabelled": "Gebühr ist fällig",
		"charset-cp949": "대출", "charset-iso-2022-kr": "대출", "charset-cp932": "です",
		"calendar-folded-lines":                  "voucher now, guaranteed lowest price.\nRefund desk: https://billing.prize-desk.example/pay",
		"calendar-description-behind-short-html": "You are invited.\n\nPayment due\nYour mailbox is suspended",
		"attached-svg":                           "voucher", "attached-shtml-octet": "voucher", "related-start-parameter": "voucher",
		"smime-opaque-signed": "voucher", "smime-streamed": "first. voucher", "smime-encrypted": "", "tnef-body": "voucher",
	} {
		raw, err := os.ReadFile("../testdata/mime/shown/" + name + ".eml")
		equal(t, name, err, nil)
		if d := read(string(raw)); !strings.Contains(d.Text, want) || want == "" && d.Text != "" {
			t.Errorf("%s reads as %.300q, without %q", name, d.Text, want)
		}
		checkMessage(t, string(raw), 7)
	}
}

func TestFilesAreToldByNameTypeOrContent(t *testing.T) {
	const (
		binary     = "application/octet-stream"
		invitation = "begin:vcalendar\nUID:1\nSUMMARY;ALTREP=\"cid:a\":free\\, \n\tfor you\nno property\nX-ALT-DESC;FMTTYPE=text/html:<b>watches</b>"
	)
	// The first example of [MS-OXRTFCP] section 3.1.
	const packed = "\x2d\x00\x00\x00\x2b\x00\x00\x00LZFu\xf1\xc5\xc7\xa7\x03\x00\x0a\x00rcpg125B2\x0a\xf3 hel\x09\x00 bw\x05\xb0ld}\x0a\x80\x0f\xa0"
	named := le32(0x8001001f) + strings.Repeat("g", 16) + le32(1, 2) + "a\x00\x00\x00" + le32(1, 2) + "b\x00\x00\x00"
	for name, c := range map[string]struct{ message, text string }{
		"page by content":          {asFile("a.pdf", binary, "\n<!-- x --><html>watches"), "watches"},
		"page by name":             {asFile("a.XHTML", binary, "sign <b>in</b>"), "sign in"},
		"page called text":         {asFile("a.shtml", "text/plain", "sign <b>in</b>"), "sign in"},
		"markup in a text file":    {asFile("a.txt", "text/plain", "<html>a"), "<html>a"},
		"drawing by content":       {asFile("a", binary, `<?xml version="1.0"?><svg><text>watches</text></svg>`), "watches"},
		"picture":                  {asFile("a.png", "image/png", "\x89PNG<html>watches"), ""},
		"invitation by content":    {asFile("a.dat", binary, invitation), "free, for you\n\nwatches"},
		"invitation as a file":     {asFile("a.ics", "application/ics", invitation), "free, for you\n\nwatches"},
		"fold in a character":      {asFile("a.ics", binary, "BEGIN:VCALENDAR\r\nSUMMARY:\xe5\x8f\r\n \x91票"), "发票"},
		"page in UTF-16":           {asFile("a", binary, "\xff\xfe"+encoded("utf-16le", "<html>watches")), "watches"},
		"containers in each other": {asFile("a.eml", binary, asFile("b.eml", binary, asFile("c", binary, tnef(attribute(0x2800c, "watches"))))), "Hello\n\nHello\n\nwatches"},
		"message as a file":        {asFile("a.eml", binary, asHTML+"<i>watches</i>"), "Hello\n\nwatches"},
		"TNEF in a code page":      {asFile("a", binary, tnef(attribute(0x69007, le32(936, 0)), attribute(0x2800c, gb("发票")+"\x00"))), "发票"},
		"TNEF with HTML": {asFile("a", binary, tnef(attribute(0x2800c, "agenda"),
			attribute(0x69003, le32(3, 0x00390040, 0, 0)+named+property(0x10130102, "<b>watches</b>")))), "watches"},
		"TNEF with packed RTF": {asFile("a", binary, tnef(rtfProperty(packed))), "hello world"},
		"TNEF with plain RTF": {asFile("a", binary, tnef(rtfProperty(le32(0, 0)+"MELA"+le32(0)+
			`{\rtf1\ansicpg1251{\fonttbl{\f0 Arial;}}\'e4\'e0\par \u20813?{\*\x no}{\field{\*\fldinst HYPERLINK "http://a.example/"}{\fldrslt here}}}`))),
			"да\n免 http://a.example/\" here"},
		"TNEF cut short": {asFile("a", binary, tnef("\x01"+le32(0x2800c, 1<<30)+"watches")), "watches"},
	} {
		equal(t, name, read(c.message).Text, c.text)
	}
}

func TestPageThatAsksForAPasswordIsMarked(t *testing.T) {
	const page = "<form><input type=password></form>"
	wrapped := tnef(attribute(0x69002, ""), attribute(0x18010, "A~1.HTM\x00"), attribute(0x6800f, page),
		attribute(0x69005, le32(1)+property(0x3707001f, "a\x00.\x00h\x00t\x00m\x00l\x00\x00\x00")), attribute(0x69002, ""), attribute(0x18010, "b.exe\x00"))
	equal(t, "page", read(asFile("a.html", "text/html", page)).Attachments, []Attachment{{Name: "a.html", Type: "text/html", PasswordForm: true}})
	equal(t, "other page", read(asFile("a.html", "text/html", "<input>")).Attachments[0].PasswordForm, false)
	equal(t, "in TNEF", read(asFile("winmail.dat", "a/b", wrapped)).Attachments,
		[]Attachment{{Name: "winmail.dat", Type: "a/b"}, {Name: "a.html", PasswordForm: true}, {Name: "b.exe"}})
	behindPadding := strings.Replace(asFile("a.html", "text/html", page), "--b\n", "--b\nContent-Type: text/plain; name=a.txt\n\n"+fill("word ", 99_000)+"\n--b\n", 1)
	equal(t, "behind padding", read(behindPadding).Attachments[1].PasswordForm, true)
}

func TestNamesInsideAZipAreAttachments(t *testing.T) {
	d := read(asFile("a.zip", "application/octet-stream", zipOf("docs/", "docs/notes.docx.scr", gb("发票.exe"), "a\u202efdp.exe")))
	equal(t, "names", attachmentNames(d), []string{"a.zip", "notes.docx.scr", "发票.exe", "a\u202efdp.exe"})
	equal(t, "archived", []bool{d.Attachments[0].Archived, d.Attachments[1].Archived}, []bool{false, true})
	equal(t, "defects", d.Defects, []string{"multipart-unclosed"})
	equal(t, "called otherwise", attachmentNames(read(asFile("a.rar", "a/b", zipOf("b.exe")))), []string{"a.rar", "b.exe"})
	equal(t, "document", attachmentNames(read(asFile("a.docx", "a/b", zipOf("word/document.xml")))), []string{"a.docx"})

	var many []string
	for i := range 3000 {
		many = append(many, fmt.Sprint("photo", i, ".jpg"))
	}
	names := attachmentNames(read(asFile("a.zip", "application/zip", zipOf(append(many, "run.exe")...))))
	equal(t, "count and last", fmt.Sprint(len(names), names[0], names[len(names)-1]), fmt.Sprint(maxAttachments+2, "a.zip", "run.exe"))
}

func TestReturnedMailIsNamed(t *testing.T) {
	const header = "Message-ID:\n <1@example.org>\nSubject: Lunch\n"
	for name, message := range map[string]string{
		"message": asMixed + plainPart + "Message-Id: <0@example.org>\n--b\nContent-Type: message/rfc822\n\n" + header + "\ntext",
		"header":  asMixed + "--b\nContent-Type: text/rfc822-headers\n\n" + header,
		"UTF-8":   asMixed + "--b\nContent-Type: message/global-headers\n\n" + header,
		"quoted":  envelope + "Message-ID: <2@example.org>\n\nNo such user.\n\n" + header,
	} {
		equal(t, name, read(message).ReturnedID, "1@example.org")
	}
	equal(t, "own ID", read(header+"\ntext").ReturnedID, "")
}

func TestForwardOfAnOutlookFileIsRefused(t *testing.T) {
	_, err := ParseAttached(strings.NewReader(asFile("Spam.MSG", "application/octet-stream", "\xd0\xcf\x11\xe0")), Options{})
	equal(t, "refusal", errors.Is(err, ErrOutlookAttached), true)
}

func FuzzFile(f *testing.F) {
	for _, data := range []string{
		zipOf("a.exe"), tnef(attribute(0x2800c, "a"), rtfProperty(le32(0, 0)+"LZFu"+le32(0)+"\x01\x00\x0a\\u12 a")),
		"BEGIN:VCALENDAR\nSUMMARY:a", "\x30\x80\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x01\xa0\x80\x04\x02\na",
	} {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data string) { checkDocument(t, read(asFile("", "application/pkcs7-mime", data))) })
}
