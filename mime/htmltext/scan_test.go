package htmltext

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

// checkTokens asserts that the scanner and x/net/html find the same tokens.
func checkTokens(t failer, markup string) {
	t.Helper()
	z := html.NewTokenizer(strings.NewReader(markup))
	for s := newScanner(markup); s.next() && !s.inSVG && !s.openTitle; {
		kind := z.Next()
		if kind == html.ErrorToken {
			equal(t, fmt.Sprintf("end of %q", markup), s.kind, kind)
			return
		}
		equal(t, fmt.Sprintf("token of %q", markup), s.raw, string(z.Raw()))
		// They differ on whether `<a b=c/ />` closes itself, which only SVG heeds.
		equal(t, fmt.Sprintf("kind of %q", s.raw), s.kind == kind || s.starts() && (kind == html.StartTagToken || kind == html.SelfClosingTagToken), true)
		if !s.starts() {
			continue
		}
		token := z.Token()
		equal(t, "name", s.name, token.Data)
		for _, a := range token.Attr {
			equal(t, fmt.Sprintf("%q of %q", a.Key, s.raw), s.attributes.get(a.Key), a.Val)
		}
		if s.name == "noscript" {
			z.NextIsNotRawText()
		}
	}
}

func TestScannerAgreesWithTheLibrarysTokenizer(t *testing.T) {
	for _, alphabet := range []string{
		`<a,<B,</a,<,</,>,/,=,",', ,` + "\n" + `,x,Y,<!,<?,<!DOCTYPE`,
		`<!--,-->,--!>,-,!,>,<,x,<script>,</script>,</SCRIPT ,<script,<style>,</style>,</styles>,<title>,</title>,<plaintext>,<noscript>`,
		`<a x=",">,&,&amp,&amp;,&copy,&notin,&semi;,&#,&#x,65,;,=,x, `,
	} {
		pieces := rapid.SliceOfN(rapid.SampledFrom(strings.Split(alphabet, ",")), 1, 14)
		rapid.Check(t, func(t *rapid.T) {
			markup := strings.Join(pieces.Draw(t, "pieces"), "")
			checkTokens(t, markup+" ")
			checkTokens(t, `<a x="`+markup+`">`)
		})
	}
}

func TestRepeatedTagScansAsItDidFirst(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom(strings.Split(
		`<p>,<P a=b>,<a x=">">,<a x=",">,<br/>,<svg>,</svg>,<g>,<text>,<style>,</style>,<title/>,<noscript>,<![CDATA[,]]>, ,x`, ",")), 1, 20)
	rapid.Check(t, func(t *rapid.T) {
		markup := strings.Join(pieces.Draw(t, "pieces"), "")
		o := newOutline("", new(Page), new(Budget))
		plain, s := newScanner(markup), newScanner(markup)
		for s.known = o.byTag; plain.next() && s.next(); {
			equal(t, "token", []any{s.kind, s.raw, s.tag.name, s.inSVG}, []any{plain.kind, plain.raw, plain.tag.name, plain.inSVG})
			if s.starts() {
				equal(t, "element", o.element(s).raw, plain.raw)
			}
		}
	})
}
