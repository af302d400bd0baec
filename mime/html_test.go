package mime

import (
	"strings"
	"testing"
)

func TestBulkThatIsNotSeenCannotPushTextOut(t *testing.T) {
	bulk := strings.Repeat(strings.Repeat("A", 70)+"\n", 15_000)
	for name, markup := range map[string]string{
		"comment": "<!--" + bulk + "-->",
		"script":  "<script>" + bulk + "</script>",
		"picture": `<img src="data:image/png;base64,` + bulk + `">`,
		"spaces":  strings.Repeat(" ", 1<<20),
	} {
		d := read(asHTML + "one " + markup + " two")
		equal(t, name, d.Text, "one two")
		equal(t, name, d.Limits, nil)
	}
}

func TestPartsShareTheBudgetForTrees(t *testing.T) {
	part := htmlPart + strings.Repeat("<br>", 20_000) + "a<p hidden>x\n"
	d := read(asMixed + part + part + "--b--")
	equal(t, "text", d.Text, "a\n\na\nx")
	equal(t, "limits", d.Limits, []string{limitMarkup})
}
