package htmltext

import (
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/css"
	"pgregory.net/rapid"
)

var selectorPieces = rapid.SliceOfN(rapid.SampledFrom(strings.Split(`a|U|url|td|é|1|-|_|.|.|#|+|>|*|\\| |:|,|(|)|[|]|{|;|"`, "|")), 1, 6)

func TestPlainTokensAreTheLexers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(selectorPieces.Draw(t, "pieces"), "")
		if kind, size := plainToken(source); size > 0 {
			wantKind, want := css.NewLexer(parse.NewInputString(source)).Next()
			equal(t, "kind in "+source, kind, wantKind)
			equal(t, "token of "+source, source[:size], string(want))
		}
	})
}

func TestSpecificityOfPlainStepsIsCascadias(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := selectorReader{keys: new(keyTable)}
		p.keys.reset()
		p.reset(strings.Join(selectorPieces.Draw(t, "pieces"), ""))
		p.readSelector()
		for _, st := range p.steps {
			if st.isPlain() && !p.widened {
				tests, err := cascadia.Parse(st.text)
				equal(t, "error in "+st.text, err, nil)
				equal(t, "specificity of "+st.text, st.names, tests.Specificity())
			}
		}
	})
}
