package console

import (
	"net/url"
	"strings"
)

const (
	languageCookie = "bayesmilter-language"
	themeCookie    = "bayesmilter-theme"
	preferenceLife = 365 * 24 * 60 * 60 // seconds
)

func (v *visit) setPreferences() error {
	for field, name := range map[string]string{"language": languageCookie, "theme": themeCookie} {
		if value := v.field(field); value != "" {
			v.setCookie("/", name, url.QueryEscape(value), preferenceLife)
		}
	}
	return v.redirect(localPath(v.field("back")))
}

// localPath keeps a redirect within the console.
func localPath(s string) string {
	u, err := url.Parse(s)
	if err != nil {
		return "/"
	}
	return (&url.URL{Path: "/" + strings.TrimLeft(u.Path, "/"), RawQuery: u.RawQuery}).String()
}
