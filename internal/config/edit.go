package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"

	"bayesmilter/internal/policy"
)

// Set changes one key in a config file, which it makes if need be, and keeps
// every other line. A list takes one value for each item. The file is left as
// it was unless the result is a good config.
func Set(path, name string, values []string) error {
	k, known := parseKey(name), Default().settings()
	if k[0] == recipientsTable {
		if len(k) < 3 {
			return fmt.Errorf(`%s: name a recipient and a key, like 'recipients."example.org".shadow'`, name)
		}
		known = Default().ruleSettings(k[1], new(policy.Rule))
	}
	i := slices.IndexFunc(known, func(s setting) bool { return slices.Equal(s.key, k) })
	if i < 0 {
		return fmt.Errorf("%s: %w", name, unknown(k, known))
	}
	literal, err := known[i].literal(values)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	before, err := readFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f, err := parseFile(path, before)
	if err != nil {
		return err
	}
	after := f.with(before, known[i].key, literal)
	if !f.differsOnlyAt(known[i].key, after) {
		return fmt.Errorf("%s is written in a way that this command cannot change; edit %s", name, path)
	}
	if _, err := Parse(path, after); err != nil {
		return fmt.Errorf("nothing was changed, because the result would be wrong: %w", err)
	}
	return replaceFile(path, after)
}

// parseKey reads a key from a command line. A recipient's name may have lost its
// quotes to the shell, so it is all between the first dot and the last.
func parseKey(name string) key {
	k := key(strings.Split(name, "."))
	if last := len(k) - 1; k[0] == recipientsTable && last >= 2 {
		return key{k[0], strings.Trim(strings.Join(k[1:last], "."), `"'`), k[last]}
	}
	return k
}

// literal spells words from a command line as the kind of value that s takes.
func (s setting) literal(words []string) (string, error) {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	switch {
	case s.example[0] == '[':
		return "[" + strings.Join(quoted, ", ") + "]", nil
	case len(words) != 1:
		return "", errors.New("give exactly one value")
	case s.example[0] != '"' && !strings.ContainsAny(words[0], "\r\n#") && isTOML("key = "+words[0]):
		return words[0], nil
	}
	return quoted[0], nil
}

func isTOML(text string) bool { return toml.Unmarshal([]byte(text), new(table)) == nil }

// with returns the file's text with k set: in its place if it is set already,
// or else in that of its commented-out default, or else first in its table.
func (f *file) with(data []byte, k key, literal string) []byte {
	text, hadBOM := strings.CutPrefix(string(data), "\ufeff")
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	lines := slices.Collect(strings.Lines(text))
	section, name := k[:len(k)-1], k[len(k)-1]
	line := name + " = " + literal + newline

	switch start := f.line(section); {
	case f.line(k) > 0:
		from := f.line(k) - 1
		to := from + 1
		for to < len(lines) && !isTOML(strings.Join(lines[from:to], "")) {
			to++ // the value goes on
		}
		written, _, _ := strings.Cut(lines[from], "=")
		lines = slices.Replace(lines, from, to, written+"= "+literal+newline)
	case len(section) > 0 && start == 0:
		lines = append(lines, newline, "["+section.String()+"]"+newline, line)
	default:
		commented := regexp.MustCompile(`^(#` + name + ` =|\s*\[)`)
		if i := slices.IndexFunc(lines[start:], commented.MatchString); i >= 0 && lines[start+i][0] == '#' {
			lines[start+i] = line
		} else {
			lines = slices.Insert(lines, start, line)
		}
	}
	if hadBOM {
		lines = slices.Insert(lines, 0, "\ufeff")
	}
	return []byte(strings.Join(lines, ""))
}

// differsOnlyAt guards against layouts, such as inline tables, in which a key
// does not have its lines to itself.
func (f *file) differsOnlyAt(k key, data []byte) bool {
	edited, err := parseFile(f.name, data)
	if err != nil || edited.get(k) == nil {
		return false
	}
	rest := func(g *file) table {
		for last := len(k) - 1; last >= 0; last-- {
			t, _ := g.get(k[:last]).(table)
			if delete(t, k[last]); len(t) > 0 {
				break
			}
		}
		return g.root
	}
	a, b := rest(f), rest(edited)
	return len(a)+len(b) == 0 || reflect.DeepEqual(a, b)
}

// replaceFile swaps in a whole file, with the mode and owner of the old one.
func replaceFile(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	mode := fs.FileMode(0o644)
	if old, statErr := os.Stat(path); statErr == nil {
		owner := old.Sys().(*syscall.Stat_t)
		mode, err = old.Mode(), temp.Chown(int(owner.Uid), int(owner.Gid))
	}
	_, writeErr := temp.Write(data)
	if err := errors.Join(err, writeErr, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
