package mime

import (
	"bytes"
	"fmt"
	"testing"
)

func TestNothingPointsIntoAPartsBufferOnceItIsRead(t *testing.T) {
	bodies := samples(t)
	bodies["page"] = `<html><meta charset="koi8-r"><style>.a{display:none}</style><p class=a>hidden</p><x-y>odd</x-y>` +
		`<a href="https://a.example/">link</a><a href="https://b.example/"></a><img src="https://c.example/" alt="picture">`
	bodies["bounce"] = "Message-ID: <1@a.example>\n"
	bodies["calendar"] = "BEGIN:VCALENDAR\nSUMMARY:lunch\nEND:VCALENDAR\n"
	for name, body := range bodies {
		for _, format := range []format{plainText, htmlText, untypedText} {
			w, buffer := NewParser(Options{}).walker, []byte(body)
			w.readText(&heldText{bytes: &buffer}, file{format: format, sharesLabel: true}, &w.content)
			state := func() string { return fmt.Sprint(*w.mailState, w.charsets.body) }
			before := state()
			copy(buffer, bytes.Repeat([]byte("#"), len(buffer)))
			equal(t, name, state(), before)
		}
	}
}
