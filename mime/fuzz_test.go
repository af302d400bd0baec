package mime

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// checkDocument asserts what holds for every document. Decoding refuses
// strings that are not UTF-8, so the round trip checks that too.
func checkDocument(t failer, d *Document) {
	t.Helper()
	encoded, _ := d.MarshalBinary()
	if len(encoded) > maxWholeText+72<<10 || len(d.Text)+len(d.Tail) > maxWholeText || len(d.Text) > maxText || len(d.Hidden) > maxHidden {
		t.Fatalf("the document takes %d bytes, with %d of text and %d hidden", len(encoded), len(d.Text), len(d.Hidden))
	}
	decoded := new(Document)
	equal(t, "decoding", decoded.UnmarshalBinary(encoded), nil)
	equal(t, "round trip", decoded, d)
}

func checkMessage(t failer, message string, chunk int) {
	t.Helper()
	want := read(message)
	checkDocument(t, want)
	p := NewParser(Options{})
	for b := range slices.Chunk([]byte(crlf(message)), chunk) {
		_, _ = p.Write(b)
	}
	equal(t, "in chunks, with CRLF", p.Document(), want)
}

func TestChunksAndLineEndingsDoNotMatter(t *testing.T) {
	all := mails(t)
	pieces := rapid.SampledFrom([]string{
		"\n", "\n\n", "\r", " ", "=", "=\n", "--b\n", "--b--\n", ">From ", "\xff", "中", "<!--", "<p hidden>",
		asMixed, asChoice, asBase64, asQuoted, htmlPart, "Content-Type: message/rfc822\n",
		strings.Repeat("x", wrapWidth), strings.Repeat("y", pieceSize-1), strings.Repeat("some words\n", chunkSize/12), "--b-\n",
	})
	rapid.Check(t, func(t *rapid.T) {
		message := rapid.SampledFrom(all).Draw(t, "message")
		for _, piece := range rapid.SliceOfN(pieces, 0, 12).Draw(t, "pieces") {
			at := rapid.IntRange(0, len(message)).Draw(t, "at")
			message = message[:at] + piece + message[at:]
		}
		checkMessage(t, message, rapid.IntRange(1, 5000).Draw(t, "chunk"))
	})
}

func TestDamagedOrNewerEncodingIsRefused(t *testing.T) {
	d := read(samples(t)["newsletter"])
	encoded, _ := d.MarshalBinary()
	for n := range encoded {
		if d.UnmarshalBinary(encoded[:n]) == nil {
			t.Fatalf("the first %d of %d bytes were accepted", n, len(encoded))
		}
	}
	encoded[0]++
	if err := d.UnmarshalBinary(encoded); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("a newer format gave %v", err)
	}
	equal(t, "document after the refusals", d, read(samples(t)["newsletter"]))
}

func FuzzMIME(f *testing.F) {
	for _, message := range mails(f) {
		f.Add(message, uint8(6))
	}
	f.Fuzz(func(t *testing.T, message string, chunk uint8) {
		checkMessage(t, message, int(chunk)+1)
		docs, _ := ParseAttached(strings.NewReader(message), Options{})
		for _, d := range docs {
			checkDocument(t, d)
		}
	})
}

func FuzzUnmarshal(f *testing.F) {
	for _, message := range samples(f) {
		encoded, _ := read(message).MarshalBinary()
		f.Add(encoded)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if d := new(Document); len(data) <= maxHidden && d.UnmarshalBinary(data) == nil {
			checkDocument(t, d)
		}
	})
}
