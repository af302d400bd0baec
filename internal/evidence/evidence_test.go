package evidence

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bayesmilter/classify"
	"bayesmilter/internal/signals"
	"bayesmilter/internal/testenv"
	"bayesmilter/mime"
)

func TestPhrases(t *testing.T) {
	for name, want := range map[string]string{
		"prize":                  "the word “prize”",
		"cheap pills":            "the words “cheap pills”",
		"subject :":              "the words “subject :”",
		"subject:100%s":          "“100%s” in the subject",
		"subject-form:starts 字":  "the subject starts with a Chinese character",
		"subject-form:Aa!":       "the subject has a capitalized word right before “!”",
		"subject-form:AA...":     "the subject has a word in capitals right before “...”",
		"line:starts >> a":       "a line starts with “>>” and a word in lower case",
		"from:pattern Aa <a@a>":  "the From header has the form Aa <a@a>",
		"header:to after from":   "the header to comes after from",
		"link:.example":          "a link to a domain in .example",
		"defect:charset-missing": "its text names no charset",
	} {
		if got := English.Phrase(classify.Evidence{Name: name}, nil); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	found := []signals.Signal{{Name: signals.Program, Arg: "a.exe"}, {Name: signals.LookAlike, Arg: "harbourline.example"}}
	e := classify.Evidence{Adjustment: classify.Adjustment(signalPrefix + signals.LookAlike)}
	if got := English.Phrase(e, found); got != "looks like harbourline.example, which you know" || KindOf(e) != Signals {
		t.Errorf("a signal is %q, of the kind %s", got, KindOf(e))
	}
}

func TestEveryFormatTakesWhatItsPatternGives(t *testing.T) {
	for name, f := range families {
		for _, p := range f.phrases {
			if given := patterns()[p.pattern].NumSubexp() + min(1, len(f.header)); strings.Count(p.format, "%s") != given {
				t.Errorf("%s:%s gives %d arguments to %q", name, p.pattern, given, p.format)
			}
		}
	}
}

// literals returns the first group of each match in the source of some packages.
func literals(t *testing.T, pattern string, folders ...string) (found []string) {
	for _, folder := range folders {
		for _, name := range testenv.Must(filepath.Glob(filepath.Join("../..", folder, "*.go"))) {
			for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(testenv.Must(os.ReadFile(name)), -1) {
				if !strings.HasSuffix(name, "_test.go") {
					found = append(found, string(match[1]))
				}
			}
		}
	}
	if len(found) == 0 {
		t.Errorf("nothing in %v matches %s", folders, pattern)
	}
	return found
}

// These names are strings, so the compiler misses a new one.
func TestEveryFamilyDefectAndLimitInTheSourceHasAPhrase(t *testing.T) {
	plainWords := []string{"words", "pairs", "han-pairs"} // can be ignored as families, but are not named so
	for _, name := range slices.Concat(
		literals(t, `\bfamily\("([^"]+)"\)`, "classify"),
		literals(t, `(?:structure\.add\(|feature: |Form = )"([a-z-]+):`, "mime", "mime/htmltext"),
	) {
		if _, known := families[name]; !known && !slices.Contains(plainWords, name) {
			t.Errorf("the family %s has no phrases", name)
		}
	}
	for _, name := range literals(t, `(?:defects\.add\(|\bdefect[A-Z]\w* += )"([^"]+)"`, "mime") {
		if English.Defect(name) == name {
			t.Errorf("the defect %s has no phrase", name)
		}
	}
	for _, name := range literals(t, `\blimit[A-Z]\w* += "([^"]+)"`, "mime") {
		if English.Limit(name) == name {
			t.Errorf("the limit %s has no phrase", name)
		}
	}
}

func TestEveryFeatureOfRealMailHasAPhraseAndTheSumsAddUp(t *testing.T) {
	c := testenv.Must(classify.New(classify.DefaultSettings()))
	mails := testenv.Must(filepath.Glob("../../testdata/*/*.eml"))
	if len(mails) == 0 {
		t.Fatal("there is no mail")
	}
	for _, path := range mails {
		doc := testenv.Must(mime.Parse(strings.NewReader(string(testenv.Must(os.ReadFile(path)))), mime.Options{}))
		var all []classify.Evidence
		for _, term := range c.Terms(doc) {
			e := classify.Evidence{Name: term.Name, Section: term.Section, Weight: 1}
			_, member, inFamily := familyOf(e.Name)
			isWord := e.Section == classify.Subject || e.Section == classify.Text || e.Section == classify.NoSection
			if inFamily && English.Phrase(e, nil) == member || !inFamily && !isWord {
				t.Errorf("%s has no phrase", e.Name)
			}
			all = append(all, e)
		}
		total := 0.0
		for _, sum := range Sums(all) {
			total += sum.Weight
		}
		if math.Round(total) != float64(len(all)) {
			t.Errorf("%s: %d weights of 1 sum to %v", path, len(all), total)
		}
	}
}
