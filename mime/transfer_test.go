package mime

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// decodeBody returns a body's text, identity and count of lines, when it may be
// decoded so many bytes at a time.
func decodeBody(encoded string, encoding transferEncoding, room int) (text string, id [16]byte, lines int) {
	w := &walker{mailState: new(mailState), identity: newIdentity()}
	withLines(strings.NewReader(encoded), func(r *lineReader) {
		b := body{source: r, walker: w, transfer: newTransfer(encoding), format: plainText}
		defer b.transfer.release()
		for more, ok := b.next(room); ok; more, ok = b.next(room) {
			text += string(more)
		}
		text += string(b.prose)
	})
	return text, w.identity.sum(identifying{}), w.budget.lines
}

func TestLinesDecodeTogetherAsTheyDoAlone(t *testing.T) {
	full := b64(strings.Repeat("fifty-seven bytes. ", 3)) + "\n"
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		full, full, strings.Repeat(full, 60), "QUJD", "QQ", "\n", "\n", "=", "=\n", "= \n", "=41", "=4", " ", "\r", "\xff",
		">From ", "a footer: bye\n", strings.Repeat("x", pieceSize-2),
	}), 0, 16)
	rapid.Check(t, func(t *rapid.T) {
		encoded := strings.Join(pieces.Draw(t, "pieces"), "") + "\n"
		for _, encoding := range []transferEncoding{unencoded, quotedPrintable, base64Encoded} {
			wantText, wantID, wantLines := decodeBody(encoded, encoding, 0)
			text, id, lines := decodeBody(encoded, encoding, pieceSize)
			equal(t, "text", text, wantText)
			equal(t, "identity", id, wantID)
			equal(t, "lines", lines, wantLines)
		}
	})
}

func TestVectorDecoderTakesNothingButDigits(t *testing.T) {
	for at := range 128 {
		for c := range 256 {
			digits := bytes.Repeat([]byte("A"), 128)
			digits[at] = byte(c)
			var d base64Decoder
			if _, ok := d.decodeDigits(nil, digits); ok != (base64Values[c] != notDigit) {
				t.Fatalf("with %q at %d it reports %v", byte(c), at, ok)
			}
		}
	}
}
