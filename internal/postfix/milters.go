package postfix

import (
	"regexp"
	"slices"
	"strings"
)

// A Milter is one entry of smtpd_milters or non_smtpd_milters.
type Milter struct {
	Address  string   // such as "inet:127.0.0.1:8891"
	Settings []string // those of its own, such as "default_action=accept"
}

var spacedEquals = regexp.MustCompile(`\s*=\s*`)

// ParseMilters reads a list of milters whose $names are expanded.
func ParseMilters(value string) []Milter {
	var milters []Milter
	for _, item := range SplitList(value) {
		if inner, braced := strings.CutPrefix(item, "{"); braced {
			item = strings.TrimSuffix(inner, "}")
		}
		words := SplitList(item)
		if len(words) == 0 {
			continue
		}
		m := Milter{Address: words[0]}
		for _, setting := range words[1:] {
			// A setting in braces of its own may have spaces around the "=".
			m.Settings = append(m.Settings, spacedEquals.ReplaceAllString(strings.Trim(setting, "{} \t"), "="))
		}
		milters = append(milters, m)
	}
	return milters
}

// FormatMilters is the inverse of [ParseMilters]. It writes no spaces, so that
// the result is good for master.cf too.
func FormatMilters(milters []Milter) string {
	items := make([]string, len(milters))
	for i, m := range milters {
		items[i] = m.Address
		if len(m.Settings) > 0 {
			items[i] = "{" + m.Address + "," + strings.Join(m.Settings, ",") + "}"
		}
	}
	return strings.Join(items, ",")
}

// Setting returns one of the milter's own settings, or "".
func (m Milter) Setting(name string) string {
	for _, setting := range slices.Backward(m.Settings) {
		if value, ok := strings.CutPrefix(setting, name+"="); ok {
			return value
		}
	}
	return ""
}

// With returns a copy of the milter with one setting changed.
func (m Milter) With(name, value string) Milter {
	others := slices.DeleteFunc(slices.Clone(m.Settings), func(s string) bool { return strings.HasPrefix(s, name+"=") })
	return Milter{m.Address, append(others, name+"="+value)}
}
