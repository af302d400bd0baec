package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const manual = "../../docs/configuration.md"

func TestManualListsEveryKeyWithItsDefault(t *testing.T) {
	heading := regexp.MustCompile("^## (?:`\\[(\\w+)\\]`)?")
	row := regexp.MustCompile("^\\| `(\\w+)`( †)? \\| `(.*?)` \\|")
	var got, want []string
	var in key
	for line := range strings.Lines(read(t, manual)) {
		if m := heading.FindStringSubmatch(line); m != nil {
			in = strings.Fields(m[1])
		}
		if m := row.FindStringSubmatch(line); m != nil {
			got = append(got, fmt.Sprintf("%s = %s, restart: %t", in.with(m[1]), m[3], m[2] != ""))
		}
	}
	for _, s := range Default().settings() {
		want = append(want, fmt.Sprintf("%s = %s, restart: %t", s.key, s.show(), s.restart))
	}
	if !slices.Equal(got, want) {
		t.Errorf("the manual has\n%s\n\nthe code has\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestManualExamplesLoad(t *testing.T) {
	examples := regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(read(t, manual), -1)
	if len(examples) == 0 {
		t.Fatal("no examples found")
	}
	for _, example := range examples {
		parse(t, example[1])
	}
}
