package mime

import (
	"fmt"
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

func TestMarkupInFrontCannotHideTheEnd(t *testing.T) {
	for _, size := range []int{20_000, 140_000, 1_000_000} {
		for name, pad := range map[string]string{
			"paragraphs":   fill(`<p class="n#" title='a "b'>`+padding+"</p>", size),
			"empty cells":  "<table>" + fill(`<tr><td width="#"></td></tr>`, size) + "</table>",
			"hidden text":  fill(padding, 30_000) + "<div class=h>" + fill(padding, size) + "</div>" + fill(padding, 30_000),
			"hidden parts": fill("<div class=h>"+fill(padding, 3000)+"</div>", size),
			"open tags":    fill(`<p title="#">x`, size),
			"one value":    `<p title="` + fill(padding, size) + `">`,
			"attributes":   "<p" + fill(` a#="b"`, size) + ">",
			"style sheet":  "<style>" + fill(".c#{color:red}\n", size) + "</style>",
			"title":        "<title>" + fill(padding, size) + "</title>",
		} {
			d := read(asHTML + "<style>.h{display:none}</style>Hello" + pad + "<p>" + offer)
			text := d.Text + d.Tail
			equal(t, fmt.Sprint(name, " ", size), strings.HasSuffix(text, offer), true)
			equal(t, fmt.Sprint(name, " ", size, ": markup as text"), strings.ContainsAny(text, `<>"{`), false)
			equal(t, fmt.Sprint(name, " ", size, ": hidden text shown"), name == "hidden parts" && strings.Contains(text, "minutes"), false)
		}
	}
}

func TestPartsShareTheBudgetForTrees(t *testing.T) {
	part := htmlPart + strings.Repeat("<br>", 20_000) + "a<p hidden>x\n"
	d := read(asMixed + part + part + "--b--")
	equal(t, "text", d.Text, "a\n\na\nx")
	equal(t, "limits", d.Limits, []string{limitMarkup})
}
