package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"bayesmilter/internal/plain"
)

// An Error is a fault in a config file.
type Error struct {
	File string
	Line int
	Key  string // "" for a fault in the TOML itself
	Err  error  // what is wrong, and the remedy
}

func (e *Error) Error() string {
	place := fmt.Sprintf("%s:%d: ", e.File, e.Line)
	if e.Key != "" {
		place += e.Key + ": "
	}
	return plain.Line(place + e.Err.Error())
}

func (e *Error) Unwrap() error { return e.Err }

// A key is the way to a value through its tables.
type key []string

func needsQuotes(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
}

// String returns the key as TOML spells it.
func (k key) String() string {
	parts := slices.Clone(k)
	for i, part := range parts {
		if part == "" || strings.ContainsFunc(part, needsQuotes) {
			parts[i] = quote(part)
		}
	}
	return strings.Join(parts, ".")
}

func (k key) with(name string) key { return append(slices.Clip(k), name) }

// A table is decoded TOML, whose types the file's writer chose.
type table = map[string]any

// A file is a TOML document that knows the line of each of its keys.
type file struct {
	name  string
	root  table
	lines map[string]int   // by key
	items map[string][]int // the lines of an array's elements, by key
}

// maxFile is far above any real config, and stops a wrong path early.
const maxFile = 16 << 20

func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFile+1))
	if len(data) > maxFile {
		return nil, fmt.Errorf("%s is larger than %d MiB; is it the right file?", path, maxFile>>20)
	}
	return data, err
}

func parseFile(name string, data []byte) (*file, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	f := &file{name: name, lines: map[string]int{}, items: map[string][]int{}}
	if err := toml.Unmarshal(data, &f.root); err != nil {
		return nil, syntaxError(name, data, err)
	}
	f.index(data)
	return f, nil
}

// index records lines, which the decoder does not give out.
func (f *file) index(data []byte) {
	line, counted := 1, 0
	lineOf := func(n *unstable.Node) int {
		if offset := int(n.Raw.Offset); offset > counted {
			line += bytes.Count(data[counted:offset], []byte("\n"))
			counted = offset
		}
		return line
	}
	enter := func(k key, n *unstable.Node) key {
		for parts := n.Key(); parts.Next(); {
			k = k.with(string(parts.Node().Data))
			if at := lineOf(parts.Node()); f.lines[k.String()] == 0 {
				f.lines[k.String()] = at
			}
		}
		return k
	}
	var assign func(key, *unstable.Node)
	assign = func(k key, pair *unstable.Node) {
		k = enter(k, pair)
		name := k.String()
		for children := pair.Value().Children(); children.Next(); {
			if child := children.Node(); child.Kind == unstable.KeyValue {
				assign(k, child)
			} else {
				f.items[name] = append(f.items[name], lineOf(child))
			}
		}
	}

	var parser unstable.Parser
	var current key
	for parser.Reset(data); parser.NextExpression(); {
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			assign(current, n)
		} else {
			current = enter(nil, n)
		}
	}
}

// get returns the value of a key, or nil.
func (f *file) get(k key) any {
	var value any = f.root
	for _, name := range k {
		t, _ := value.(table)
		value = t[name]
	}
	return value
}

// names returns the keys of a table in the order of their lines.
func (f *file) names(k key) []string {
	t, _ := f.get(k).(table)
	lines := make(map[string]int, len(t))
	for name := range t {
		lines[name] = f.line(k.with(name))
	}
	names := slices.Sorted(maps.Keys(t))
	slices.SortStableFunc(names, func(a, b string) int { return lines[a] - lines[b] })
	return names
}

func (f *file) line(k key) int { return f.lines[k.String()] }

// An itemError is a fault in one element of an array.
type itemError struct {
	index int
	error
}

func (f *file) errorAt(k key, err error) error {
	e := &Error{File: f.name, Line: f.line(k), Key: k.String(), Err: err}
	if item, ok := errors.AsType[itemError](err); ok && item.index < len(f.items[e.Key]) {
		e.Line, e.Err = f.items[e.Key][item.index], item.error
	}
	return e
}

// quote writes a TOML string, which has fewer escapes than Go's.
func quote(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case !strconv.IsPrint(r):
			fmt.Fprintf(&b, `\U%08X`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}
