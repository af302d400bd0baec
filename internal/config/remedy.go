package config

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
)

const notTOML = "this is not valid TOML"

// syntaxError adds a remedy to the decoder's complaint. It never repeats the
// line, which may hold a password.
func syntaxError(name string, data []byte, err error) error {
	e := &Error{File: name, Line: 1}
	if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
		e.Line, _ = decodeErr.Position()
	}
	lines := bytes.Split(data, []byte("\n"))
	line := string(lines[min(e.Line, len(lines))-1])
	problem := strings.TrimPrefix(err.Error(), "toml: ")

	remedy := `write [table] or key = value on each line, with text in "quotes" and commas between a list's items`
	written, _, _ := strings.Cut(strings.Replace(line, ":", "=", 1), "=")
	switch known := sameName(strings.TrimSpace(written)); {
	case !utf8.ValidString(line) || strings.Contains(line, "\x00"):
		problem, remedy = "this is not UTF-8 text", "save the file as UTF-8"
	case strings.Contains(strings.TrimSpace(line), "\r"):
		problem, remedy = "lines end in CR alone", "save the file with LF or CRLF line ends"
	case strings.Contains(problem, "already"):
		remedy = "keep one of the two"
	case strings.ContainsAny(line, "“”‘’＝，［］\u00a0\u3000"):
		problem, remedy = notTOML, "replace the curly quotes, full-width signs or special spaces by plain ASCII ones"
	case len(known) > 0:
		// The decoder's guess, such as "inf" for an unquoted inet:…, would mislead.
		problem, remedy = notTOML, known[0].hint()
		for _, s := range known[1:] {
			remedy += fmt.Sprintf(", or under [%s] like %s", s.key[0], s.example)
		}
	}
	e.Err = fmt.Errorf("%s; %s", problem, remedy)
	return e
}

// sameName returns the settings, in any table, that have this name.
func sameName(name string) []setting {
	return slices.DeleteFunc(Default().settings(), func(s setting) bool { return s.name() != name })
}

// unknown says what was probably meant by a key that is none of known.
func unknown(k key, known []setting) error {
	name, parent := k[len(k)-1], k[:len(k)-1]
	var siblings []string
	for _, s := range known {
		if len(s.key) >= len(k) && slices.Equal(s.key[:len(parent)], parent) {
			siblings = append(siblings, s.key[len(parent)])
		}
	}
	if len(parent) == 0 {
		siblings = append(siblings, recipientsTable)
	}
	siblings = slices.Compact(siblings)
	if len(siblings) == 0 {
		return unknown(parent, known)
	}

	var homes []string
	for _, s := range sameName(name) {
		if len(s.key) == 1 {
			homes = append(homes, "above the first [table] of the file")
		} else {
			homes = append(homes, "under ["+s.key[0]+"]")
		}
	}
	if len(homes) > 0 && k[0] == recipientsTable {
		return errors.New("this key holds for the whole site, and cannot be set for one recipient")
	} else if len(homes) > 0 {
		return errors.New("unknown key here; move it " + strings.Join(homes, " or "))
	}
	lower := strings.ToLower(name)
	closest := slices.MinFunc(siblings, func(a, b string) int { return distance(lower, a) - distance(lower, b) })
	if distance(lower, closest) <= min(2, len(closest)/2) {
		return fmt.Errorf("unknown key; did you mean %s?", closest)
	}
	return errors.New("unknown key; remove it, or use one of " + strings.Join(siblings, ", "))
}

// distance counts the bytes to add, drop or change between two names.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
