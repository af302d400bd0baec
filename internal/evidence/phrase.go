package evidence

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bayesmilter/classify"
	"bayesmilter/internal/signals"
)

// A Language translates one of the [Formats].
type Language func(format string) string

// English is the language that the formats are written in.
var English Language = func(format string) string { return format }

// signalPrefix and a signal's name make its [classify.Adjustment].
const signalPrefix = "signal:"

// Phrase says what a piece of evidence is. The result may hold text from the mail.
func (l Language) Phrase(e classify.Evidence, found []signals.Signal) string {
	if name, ok := strings.CutPrefix(string(e.Adjustment), signalPrefix); ok {
		s := signals.Signal{Name: signals.Name(name)}
		if i := slices.IndexFunc(found, func(f signals.Signal) bool { return f.Name == s.Name }); i >= 0 {
			s = found[i]
		}
		return l.Signal(s)
	}
	if e.Adjustment != "" {
		return l(e.Name)
	}
	f, member, ok := familyOf(e.Name)
	if !ok {
		f, member = words, e.Name
	}
	return l.member(f, member)
}

// HasRawName reports whether the name of some evidence is technical, and so
// worth showing along with its phrase. That of a word is just the word.
func HasRawName(e classify.Evidence) bool {
	_, _, inFamily := familyOf(e.Name)
	return e.Adjustment == "" && inFamily
}

// Signal returns a signal's sentence. History keeps no argument.
func (l Language) Signal(s signals.Signal) string {
	if s.Arg == "" {
		s.Arg = "…"
	}
	return strings.Replace(l(s.Name.Kind().Sentence), "%s", s.Arg, 1)
}

// Defect says how a message breaks the rules.
func (l Language) Defect(name string) string { return l.member(families["defect"], name) }

// Limit says of what a message had more than was read.
func (l Language) Limit(name string) string { return l.member(limits, name) }

func familyOf(feature string) (f family, member string, ok bool) {
	name, member, _ := strings.Cut(feature, ":")
	f, ok = families[name]
	return f, member, ok && member != ""
}

func (l Language) member(f family, member string) string {
	for _, p := range f.phrases {
		pattern := patterns()[p.pattern]
		match := pattern.FindStringSubmatch(member)
		if match == nil {
			continue
		}
		var args []any
		if f.header != "" {
			args = append(args, f.header)
		}
		for i, arg := range match[1:] {
			switch pattern.SubexpNames()[i+1] {
			case "shape":
				arg = l.member(shapes, arg)
			case "trait":
				arg = l.member(f, arg)
			}
			args = append(args, arg)
		}
		return fmt.Sprintf(l(p.format), args...)
	}
	return member
}

func allPhrases() (all []phrase) {
	for _, f := range append(slices.Collect(maps.Values(families)), words, shapes, limits) {
		all = append(all, f.phrases...)
	}
	return all
}

var patterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	placeholders := strings.NewReplacer(`\{\}`, `(.*)`, `\{n\}`, `(\d+\+?)`, `\{trait\}`, `(?P<trait>[^,]+)`, `\{shape\}`, `(?P<shape>AA|Aa|\[armor]|[a#字]|[^\sAa字]+)`)
	compiled := map[string]*regexp.Regexp{}
	for _, p := range allPhrases() {
		compiled[p.pattern] = regexp.MustCompile(`(?s)^` + placeholders.Replace(regexp.QuoteMeta(p.pattern)) + `$`)
	}
	return compiled
})

// Formats returns all that a [Language] must translate.
func Formats() []string {
	formats := slices.Concat(slices.Collect(maps.Values(ownReports)), classify.AdjustmentNames())
	for _, kind := range Kinds() {
		formats = append(formats, string(kind))
	}
	for _, p := range allPhrases() {
		formats = append(formats, p.format)
	}
	for _, signal := range append(signals.Table(), signals.HamCanceled.Kind(), signals.SpamCanceled.Kind()) {
		formats = append(formats, signal.Sentence)
	}
	slices.Sort(formats)
	return slices.Compact(formats)
}
