package config

import (
	"fmt"
	"strings"
	"testing"
)

func TestErrorsNameFileLineAndRemedy(t *testing.T) {
	for _, paragraph := range strings.Split(read(t, "testdata/errors.txt"), "\n\n")[1:] {
		text, want, _ := strings.Cut(strings.TrimSpace(paragraph), "\n=> ")
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			if _, err := Parse("/b.toml", []byte(saved)); fmt.Sprint(err) != want {
				t.Errorf("%q:\n got %v\nwant %s", saved, err, want)
			}
		}
	}
}

func TestOtherEncodingsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"shadow = true\n# \xc0\xac\xbb\xf8\n": "b.toml:2: this is not UTF-8 text; save the file as UTF-8",
		"# ours\rshadow = true\r":             "b.toml:1: lines end in CR alone; save the file with LF or CRLF line ends",
		"\xff\xfe#\x00\n\x00":                 "b.toml:1: this is not UTF-8 text; save the file as UTF-8",
	} {
		if _, err := Parse("b.toml", []byte(text)); fmt.Sprint(err) != want {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestFaultInAWordListNamesBothFiles(t *testing.T) {
	dir := t.TempDir()
	words := write(t, dir, "words.txt", "云盘 5\n网盘 -3\n")
	path := write(t, dir, "b.toml", "[features]\ndictionary = 'words.txt'")
	_, err := Load(path)
	if want := path + ":2: features.dictionary: " + words + ": line 2"; !strings.HasPrefix(fmt.Sprint(err), want) {
		t.Errorf("got %v", err)
	}
}

func TestEveryExampleInAnErrorIsAGoodValue(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "words.txt", "云盘\n")
	write(t, dir, "stop.txt", "cheers\n")
	for _, s := range Default().settings() {
		text := fmt.Sprintf("%s = %s\n", s.key, s.example)
		if s.key[0] == listsTable {
			text += "authserv_id = 'mx'"
		}
		if s.name() == "keep_days" {
			text += "quarantine.digest_from = 'postmaster@example.org'"
		}
		if _, err := Parse(dir+"/b.toml", []byte(text)); err != nil {
			t.Error(err)
		}
	}
}

func TestCheckLooksForWhatTheDaemonNeedsOfTheHost(t *testing.T) {
	for text, want := range map[string]string{
		"listen = 'unix:/run/s'\nsocket_group = 'no-such-group'":         ":2: socket_group: there is no group no-such-group",
		"[learning]\nreport_socket = '/run/s'\nreport_group = 'no-such'": ":3: learning.report_group: there is no group",
		"[cluster]\nurl = 'redis://localhost'\npassword_file = 'none'":   ":3: cluster.password_file: ",
		"state_dir = 'b.toml'":                       "b.toml is a file; name a folder",
		"socket_group = 'no-such-group'":             "<nil>", // not used with TCP
		"listen = 'unix:/run/s'\nsocket_group = '0'": "<nil>",
	} {
		path := write(t, t.TempDir(), "b.toml", text)
		if _, err := Load(path); err != nil {
			t.Errorf("%q does not load: %v", text, err)
		}
		if _, err := Check(path); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestCheckRefusesCredentialsThatTheDaemonWould(t *testing.T) {
	for _, c := range []struct{ key, content, want string }{
		{"password_file", "secret\n", ""},
		{"password_file", "", "must hold the password alone, on one line"},
		{"password_file", "user\nsecret\n", "must hold the password alone, on one line"},
		{"ca_file", "secret\n", "holds no certificate in PEM form"},
	} {
		dir := t.TempDir()
		file := write(t, dir, "file", c.content)
		path := write(t, dir, "b.toml", "[cluster]\nurl = 'rediss://localhost'\n"+c.key+" = 'file'")
		want := "<nil>"
		if c.want != "" {
			want = fmt.Sprintf("%s:3: cluster.%s: %s %s", path, c.key, file, c.want)
		}
		if _, err := Check(path); fmt.Sprint(err) != want {
			t.Errorf("%s with %q:\n got %v\nwant %s", c.key, c.content, err, want)
		}
	}
}
