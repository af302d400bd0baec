package config

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func parse(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse("/etc/b/b.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

const shipped = "../../configs/bayesmilter.toml"

func uncommented(text string) string {
	return regexp.MustCompile(`(?m)^#([a-z_]+ = )`).ReplaceAllString(text, "$1")
}

func TestShippedConfigHoldsTheDefaults(t *testing.T) {
	for name, text := range map[string]string{"as shipped": read(t, shipped), "uncommented": uncommented(read(t, shipped)), "empty": ""} {
		got := parse(t, text)
		got.Path = ""
		if !reflect.DeepEqual(got, Default()) {
			t.Errorf("%s gives\n%#v\nwant\n%#v", name, *got, *Default())
		}
	}
}

func TestShippedConfigHasEveryKey(t *testing.T) {
	f, err := parseFile(shipped, []byte(uncommented(read(t, shipped))))
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range Default().settings() {
		if f.get(s.key) == nil {
			t.Errorf("%s is missing", s.key)
		}
	}
}

func TestShippedRecipientExampleWorks(t *testing.T) {
	text := read(t, shipped)
	at := strings.Index(text, `# [recipients."`)
	c := parse(t, text[:at]+strings.ReplaceAll(text[at:], "#", ""))
	if got, want := c.Policy.Rollout(), "shadow; enforce for example.org"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
