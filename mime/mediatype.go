package mime

import (
	stdmime "mime"
	"net/url"
	"strconv"
	"strings"

	"bayesmilter/mime/internal/textbuf"
)

// A mediaType is a Content-Type or Content-Disposition value.
type mediaType struct {
	name      string            // in lower case
	params    map[string]string // undecoded
	malformed bool
}

func parseMediaType(value string) mediaType {
	if value == "" {
		return mediaType{}
	}
	// The standard library, which go-message calls too, loses encoded parameters
	// in charsets that it does not know.
	encoded := strings.Contains(value, "=?") || strings.Contains(value, "*")
	if !encoded {
		if name, params, err := stdmime.ParseMediaType(value); err == nil {
			return mediaType{name: name, params: params}
		}
	}
	t := looseMediaType(value)
	t.malformed = !encoded
	return t
}

// looseMediaType reads what the library refuses: values that lack their quotes,
// 8-bit bytes, missing semicolons and repeated parameters.
func looseMediaType(value string) mediaType {
	name, rest := textbuf.CutAny(strings.TrimLeft(value, `" `), "; \t\",(")
	t := mediaType{name: strings.ToLower(name), params: map[string]string{}}
	for len(t.params) < 64 {
		before, after, ok := strings.Cut(rest, "=")
		if !ok {
			break
		}
		before = textbuf.TrimRight(before)
		param := strings.ToLower(before[strings.LastIndexAny(before, "; \t\",")+1:])
		switch after = textbuf.TrimLeft(after); {
		case strings.HasPrefix(after, `"`):
			value, rest, _ = strings.Cut(after[1:], `"`)
		case strings.HasSuffix(param, "name"):
			value, rest = textbuf.CutAny(after, ";")
		default:
			value, rest = textbuf.CutAny(after, "; \t")
		}
		if _, repeated := t.params[param]; !repeated {
			t.params[param] = value
		}
	}
	return t
}

// param returns a parameter's bytes, joined from its sections (RFC 2231), and
// their charset if one is given. go-message would drop a value in GBK.
func (t mediaType) param(name string) (value, label string) {
	if value, ok := t.params[name]; ok || len(t.params) == 0 {
		return value, ""
	}
	for i := 0; ; i++ {
		section := name + "*" + strconv.Itoa(i)
		if plain, ok := t.params[section]; ok {
			value += plain
			continue
		}
		escaped, ok := t.params[section+"*"]
		if !ok && i == 0 {
			escaped, ok = t.params[name+"*"]
		}
		if !ok {
			return value, label
		}
		if parts := strings.SplitN(escaped, "'", 3); i == 0 && len(parts) == 3 {
			label, escaped = strings.ToLower(parts[0]), parts[2]
		}
		if plain, err := url.PathUnescape(escaped); err == nil {
			escaped = plain
		}
		value += escaped
	}
}

// token makes a label from a header fit to be part of a name.
func token(s string) string {
	for i := range len(s) {
		if s[i] <= ' ' || s[i] > '~' || i == maxLabel {
			s = s[:i]
			break
		}
	}
	return strings.ToLower(strings.Trim(s, `"';`))
}
