package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSetChangesOneKeyAndKeepsTheRest(t *testing.T) {
	for _, c := range []struct{ name, before, set, after string }{
		{"in place", "# a\nshadow = true\n# b\n", "shadow false", "# a\nshadow = false\n# b\n"},
		{"not the console's", "[console]\nlisten = \"\"\n", "listen unix:/a", "listen = \"unix:/a\"\n[console]\nlisten = \"\"\n"},
		{"the commented default", "# why\n#socket_mode = \"0660\"\n", "socket_mode 0666", "# why\nsocket_mode = \"0666\"\n"},
		{"not another table's comment", "[learning]\n[history]\n#max_size = 1\n", "learning.max_size 5GB", "[learning]\nmax_size = \"5GB\"\n[history]\n#max_size = 1\n"},
		{"a list over lines", "trusted_networks = [\n \"::1\", # a ] b\n]\nshadow = true", "trusted_networks 192.0.2.0/24 ::2", "trusted_networks = [\"192.0.2.0/24\", \"::2\"]\nshadow = true\n"},
		{"a new table", "shadow = true\n", "actions.reject 15", "shadow = true\n\n[actions]\nreject = 15\n"},
		{"a dotted key", "actions.tag = 5\n", "actions.tag false", "actions.tag = false\n"},
		{"saved on Windows", "\ufeffshadow = true\r\n", "header_prefix X-B-", "\ufeffheader_prefix = \"X-B-\"\r\nshadow = true\r\n"},
		{"an empty file", "", "shadow false", "shadow = false\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got, err := edited(t, c.before, c.set); err != nil || got != c.after {
				t.Errorf("got %q, %v; want %q", got, err, c.after)
			}
		})
	}
}

func TestSetLeavesTheFileAloneIfTheResultIsWrong(t *testing.T) {
	for _, c := range []struct{ before, set, want string }{
		{"", "shadwo false", "shadow"},
		{"", "shadow maybe", "true or false"},
		{"", "shadow true false", "one value"},
		{"", "actions.reject 3", "nothing was changed"},
		{"actions = {tag = 5, reject = 15}\n", "actions.tag 6", "cannot change"},
		{"shadow = \n", "shadow true", ":1:"},
	} {
		if got, err := edited(t, c.before, c.set); err == nil || !strings.Contains(err.Error(), c.want) || got != c.before {
			t.Errorf("set %s: got %q, %v; want no change and an error with %q", c.set, got, err, c.want)
		}
	}
}

func edited(t *testing.T, before, set string) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "bayesmilter.toml")
	if err := os.WriteFile(path, []byte(before), 0o600); err != nil {
		t.Fatal(err)
	}
	words := strings.Fields(set)
	setErr := Set(path, words[0], words[1:])
	after, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
		t.Errorf("the file's mode is not kept: %v, %v", info, err)
	}
	return string(after), setErr
}

func TestSetReachesARecipientsTable(t *testing.T) {
	path := filepath.Join(t.TempDir(), "b.toml")
	for _, words := range [][]string{{"shadow", "false"}, {`recipients."a.example".shadow`, "true"}, {"recipients.a.example.block", "b.example"}, {"recipients.ann@c.example.tag", "7"}} {
		if err := Set(path, words[0], words[1:]); err != nil {
			t.Fatal(err)
		}
	}
	p := parse(t, parse(t, read(t, path)).Effective()).Policy
	if p.Shadow || !p.RuleFor("x@a.example").Shadow || p.RuleFor("ann@c.example").Thresholds.Tag.Score != 7 || len(p.Lists.EntriesFor("a.example")) != 1 {
		t.Errorf("the file is now\n%s", read(t, path))
	}
	for name, want := range map[string]string{"recipients.a.example.subject_tag": "whole site", "recipients.shadow": "name a recipient", "no.such.key": "unknown key"} {
		if err := Set(path, name, []string{"true"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}
