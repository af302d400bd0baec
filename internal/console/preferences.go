package console

import "net/url"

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
	return v.redirect(v.hereOr("/"))
}
