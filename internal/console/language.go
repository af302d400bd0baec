package console

import (
	"cmp"
	"fmt"
	"html/template"
	"net/http"
	"sync"

	"github.com/pelletier/go-toml/v2"
	tags "golang.org/x/text/language"
)

// A language has the console's words, and the templates that use them.
type language struct {
	Tag, Name    string
	translations map[string]string // by their English
	phrases      map[string]string // likewise, for package evidence
	objections   map[string]string // and for a [policy.Objection]
	templates    func() *template.Template
}

// loadLanguages panics at a fault in an embedded file, which no test gets past.
func loadLanguages() []*language {
	all := []*language{{Tag: "en", Name: "English"}, {Tag: "zh-Hans", Name: "中文"}}
	for _, l := range all[1:] {
		l.translations, l.phrases = readTranslations(l.Tag+".toml"), readTranslations(l.Tag+".evidence.toml")
		l.objections = readTranslations(l.Tag + ".lists.toml")
	}
	for _, l := range all {
		l.templates = sync.OnceValue(func() *template.Template {
			return template.Must(template.New("").Funcs(l.functions()).ParseFS(files, "templates/*.html"))
		})
	}
	return all
}

func readTranslations(name string) (translations map[string]string) {
	data, err := files.ReadFile("translations/" + name)
	if err == nil {
		err = toml.Unmarshal(data, &translations)
	}
	if err != nil {
		panic(err)
	}
	return translations
}

// chooseLanguage goes by the visitor's choice, and else by the browser's.
func chooseLanguage(all []*language, r *http.Request) *language {
	wanted, _, _ := tags.ParseAcceptLanguage(r.Header.Get("Accept-Language"))
	for _, tag := range append([]tags.Tag{tags.Make(cookie(r, languageCookie))}, wanted...) {
		base, _, _ := tag.Raw()
		for _, l := range all {
			if own, _, _ := tags.Make(l.Tag).Raw(); own == base {
				return l
			}
		}
	}
	return all[0]
}

// T translates a format, and fills it in as [fmt.Sprintf] does.
func (l *language) T(english string, args ...any) string {
	if translated, ok := l.translations[english]; ok {
		english = translated
	}
	return fmt.Sprintf(english, args...)
}

// phrase is the language as an [evidence.Language].
func (l *language) phrase(english string) string { return cmp.Or(l.phrases[english], english) }
