package mime

import (
	"os"
	"testing"
)

// The fixture is the body that the first release stored in lessons.db for
// chinese.eml.
func TestFormat1StillDecodes(t *testing.T) {
	stored, err := os.ReadFile("../testdata/mime/chinese.format1")
	equal(t, "reading", err, nil)
	equal(t, "format", stored[0], 1)
	d := new(Document)
	equal(t, "decoding", d.UnmarshalBinary(stored), nil)
	equal(t, "document", d, read(samples(t)["chinese"]))
}

func TestEncodingKeepsAllButTheDelivery(t *testing.T) {
	want := Document{
		Text: "start", Tail: "end", ReturnedID: "1@example.org", AuthservID: "mx", Unsigned: true, AuthResults: []string{"mx; dkim=pass", ""},
		Attachments: []Attachment{{Name: "a.exe", Archived: true}, {Name: "b.html", Type: "text/html", PasswordForm: true}},
	}
	delivered := want
	delivered.Delivery = Delivery{DeliveredTo: []string{"b@example.test"}, VerdictID: "ab"}
	encoded, _ := delivered.MarshalBinary()
	var got Document
	equal(t, "decoding", got.UnmarshalBinary(encoded), nil)
	equal(t, "document", got, want)
}
